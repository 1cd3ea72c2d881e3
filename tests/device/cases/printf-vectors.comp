// Vector arguments fill several words each, and width and precision apply to every component. The
// scalar after a vector must not shift.
// build: --target-env vulkan1.1
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(push_constant) uniform Args { uint talk; int n; } args;

void main() {
    int n = args.n;
    if (args.talk != 0u) {
        debugPrintfEXT("steps %v3d end %u", ivec3(n, -n, 0), 7u);
        debugPrintfEXT("at %1.2v2f scale %f", vec2(0.5 * float(n), -0.25), float(n));
        debugPrintfEXT("mask %02v4x", uvec4(n, 10 * n, 255, 0));
    }
    dst.v[0] = n + 1;
}
