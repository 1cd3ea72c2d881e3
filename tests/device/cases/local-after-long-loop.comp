// Old lavapipe has one round left for each loop after this one, and both faults must arrive.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint rounds; uint read; uint written; uint keep; } args;

void main() {
    uint low[3] = { 1u, 2u, args.keep }, sum = 1u;
    for (uint i = 0u; i < args.rounds; i++)
        sum = sum * 3u + i;
    dst.v[0] = sum;
    dst.v[1] = mix(0u, low[args.read], args.keep == 1u);
    dst.v[args.written] = 5u;
}
