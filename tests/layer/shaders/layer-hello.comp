#version 450
// Needs a root, and no set or push constant of the program's.
// build: --target-env vulkan1.3
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;

void main()
{
    debugPrintfEXT("hello");
}
