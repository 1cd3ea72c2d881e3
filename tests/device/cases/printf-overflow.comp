// 4,096 invocations print at once. Every message either arrives whole or is counted.
// build: --target-env vulkan1.1
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Args { uint n; } args;

void main() {
    debugPrintfEXT("%u and %u", args.n, args.n + 1u);
}
