// Translators compute a read, a shift or a conversion that is undefined, and then select it away.
// build: --target-env vulkan1.1 -g
// build optimised: -Os --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint i; uint split; uint shift; uint width; float real; float most; uint last; } args;

void main() {
    uint low[3] = { 1u, 2u, args.split }, high[2] = { 4u, args.split };
    uint first = low[args.i], second = high[args.i - 3u];
    dst.v[0] = mix(second, first, args.i < args.split);

    uvec2 shifted = uvec2(8u) >> uvec2(args.shift, 99u * args.shift);
    dst.v[1] = shifted.x & (args.shift < args.width ? ~0u : 0u);

    uint whole = uint(args.real);
    if (args.real < args.most) dst.v[2] = whole + 1u;

    // More reads than keep their indices in registers.
    uint sum = 0u;
#define ADD(k) sum += mix(0u, low[args.last + k], args.last + k < 3u || k == args.last);
    ADD(0u) ADD(1u) ADD(2u) ADD(3u) ADD(4u) ADD(5u) ADD(6u) ADD(7u)
    dst.v[3] = sum;
}
