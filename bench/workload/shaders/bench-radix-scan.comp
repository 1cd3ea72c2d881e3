#version 460
// build: --target-env vulkan1.2
// Radix sort, step 2: one workgroup a digit scans its row of the histogram through shared memory.
layout(local_size_x = 256) in;
layout(push_constant) uniform P { uint n, shift, groups, rounds; };
layout(binding = 4) buffer Hist { uint hist[]; };
layout(binding = 5) writeonly buffer Totals { uint totals[]; };
shared uint s[256];

void main()
{
    uint t = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * groups, carry = 0;
    for (uint base = 0; base < groups; base += 256) {
        uint v = base + t < groups ? hist[row + base + t] : 0;
        s[t] = v;
        barrier();
        for (uint d = 1; d < 256; d <<= 1) {
            uint x = t >= d ? s[t - d] : 0;
            barrier();
            s[t] += x;
            barrier();
        }
        if (base + t < groups)
            hist[row + base + t] = carry + s[t] - v;
        carry += s[255];
        barrier();
    }
    if (t == 0)
        totals[gl_WorkGroupID.x] = carry;
}
