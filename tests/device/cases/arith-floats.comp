// Floats and halves that are undefined. A driver makes of one what it likes: arith reports a
// finite result, and nan any other.
// build: --target-env vulkan1.1 -g -DT=float -DT2=vec2
// build half: --target-env vulkan1.1 -g -DT=float16_t -DT2=f16vec2
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(set = 0, binding = 0) buffer Dst { float v[2]; } dst;
layout(push_constant) uniform Args { uint mode; float a; float b; uint keeps; } args;

void main() {
    T a = T(args.a), b = T(args.b);
    T2 r;
    if (args.mode == 0u)
        r = T2(pow(vec2(1, a), vec2(b))); // lavapipe crashes on a power of halves
    else if (args.mode == 1u)
        r = atan(T2(0, a), T2(1, b));
    else
        r = mod(T2(3, a), T2(2, b));
    dst.v[0] = round(abs(float(r.x)));
    dst.v[1] = round(abs(float(args.keeps != 0u ? r.y : T(7))));
}
