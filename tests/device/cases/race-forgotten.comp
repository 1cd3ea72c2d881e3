// With too small a history, what is forgotten is counted, and is never taken for a race.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint v[]; };
layout(push_constant) uniform Args { uint stride; uint rounds; uint in_shared; } args;
shared uint tile[64];

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint own = i * args.stride + (i * i * i >> 3) % args.stride;
    tile[gl_LocalInvocationIndex] = 0u;
    for (uint k = 0u; k < args.rounds; k++)
        if (args.in_shared == 0u) v[own] += uint(k > 99u);
        else tile[gl_LocalInvocationIndex] += uint(k > 99u);
}
