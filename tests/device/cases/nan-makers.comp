// Each kind of instruction that makes a NaN or an infinity is blamed, and no harmless one before it.
// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(set = 0, binding = 1, rgba16f) uniform writeonly image2D halves;
layout(push_constant) uniform Args { uint mode; float a; float b; float c; } args;

struct Pair { float kept; float dropped; };

float scaled(float x, inout float total) {
    total += x;
    return x * args.c;
}

void main() {
    float quotient = args.a / args.b;
    if (args.mode == 0u) {
        dst.v[0] = quotient + 1.0;
    } else if (args.mode == 1u) {
        float product = quotient * args.c;
        dst.v[0] = abs(product) + 1.0;
    } else if (args.mode == 2u) {
        float cache[4];
        for (uint i = 0u; i < 4u; i++) cache[i] = args.a / (args.b + float(i));
        dst.v[0] = cache[uint(args.c)];
    } else if (args.mode == 3u) {
        float total = 0.0;
        scaled(quotient, total);
        dst.v[0] = total;
    } else if (args.mode == 4u) {
        vec2 direction = normalize(vec2(args.b, args.c));
        dst.v[0] = (mat2(1.0, 2.0, 3.0, 4.0) * direction).y;
    } else if (args.mode == 5u) {
        dst.v[0] = uintBitsToFloat(floatBitsToUint(quotient));
    } else if (args.mode == 6u) {
        Pair pair = Pair(args.c, quotient);
        vec3 three = vec3(pair.kept, pair.dropped, 2.0) * 2.0;
        dst.v[0] = three.x + three.z;
    } else if (args.mode == 7u) {
        dst.v[0] = min(quotient, 8.0) + 1.0 / quotient + mix(0.0, quotient, args.b != 0.0);
    } else if (args.mode == 8u) {
        dst.v[0] = args.c * 2.0 + min(quotient, 1.0);
    } else {
        imageStore(halves, ivec2(0), vec4(args.c));
    }
}
