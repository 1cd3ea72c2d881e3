// Drivers differ in which operand min, max and clamp pick if one is a NaN.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(set = 0, binding = 0) buffer Dst { float v; } dst;
layout(set = 0, binding = 1) readonly buffer Src { double d[2]; float f[2]; float16_t h[2]; } src;
layout(push_constant) uniform Args { uint mode; uint at; float b; uint keeps; } args;

void main() {
    float f = src.f[args.at];
    if (args.mode == 0u) {
        vec2 least = min(vec2(src.f[0], src.f[args.at]), vec2(args.b));
        dst.v = args.keeps != 0u ? least.y : least.x;
    } else if (args.mode == 1u) {
        dst.v = float(max(double(args.b), src.d[args.at]));
    } else if (args.mode == 2u) {
        dst.v = float(clamp(src.h[args.at], float16_t(0), float16_t(args.b)));
    } else if (args.mode == 3u) {
        dst.v = max(src.f[args.at], 0.0) + clamp(src.f[args.at], 0.0, 1.0);
    } else if (args.mode == 4u) {
        dst.v = min(f * args.b, src.f[0]);
    } else {
        dst.v = float(mod(3.0lf, double(args.b)));
    }
}
