#version 460
// build: --target-env vulkan1.2
// Radix sort, step 1: a histogram of one byte for each block of keys.
layout(local_size_x = 256) in;
layout(push_constant) uniform P { uint n, shift, groups, rounds; };
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 4) writeonly buffer Hist { uint hist[]; };
shared uint bins[256];

void main()
{
    uint t = gl_LocalInvocationID.x, g = gl_WorkGroupID.x;
    bins[t] = 0;
    barrier();
    for (uint r = 0; r < rounds; r++) {
        uint i = (g * rounds + r) * 256 + t;
        if (i < n)
            atomicAdd(bins[keys[i] >> shift & 255], 1);
    }
    barrier();
    hist[t * groups + g] = bins[t];
}
