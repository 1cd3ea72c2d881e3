// Two bad formats, of which only one is reached.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;

void main() {
    debugPrintfEXT("%u", 1u, 2u);
    if (gl_GlobalInvocationID.x == 9u) debugPrintfEXT("%f", 1u);
}
