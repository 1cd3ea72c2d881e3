#version 460
// build: --target-env vulkan1.2
// Radix sort, step 3: a stable scatter of keys and values, ranked with bit masks in shared memory.
layout(local_size_x = 256) in;
layout(push_constant) uniform P { uint n, shift, groups, rounds; };
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer KeysOut { uint keysOut[]; };
layout(binding = 2) readonly buffer Values { uint values[]; };
layout(binding = 3) writeonly buffer ValuesOut { uint valuesOut[]; };
layout(binding = 4) readonly buffer Hist { uint hist[]; };
layout(binding = 5) readonly buffer Totals { uint totals[]; };
shared uint offsets[256], flags[8][256];

void main()
{
    uint t = gl_LocalInvocationID.x, g = gl_WorkGroupID.x, v = totals[t];
    offsets[t] = v;
    barrier();
    for (uint d = 1; d < 256; d <<= 1) {
        uint x = t >= d ? offsets[t - d] : 0;
        barrier();
        offsets[t] += x;
        barrier();
    }
    offsets[t] += hist[t * groups + g] - v;
    for (uint r = 0; r < rounds; r++) {
        uint i = (g * rounds + r) * 256 + t, key = 0, bin = 0, at = 0, rank = 0, count = 0;
        for (int w = 0; w < 8; w++)
            flags[w][t] = 0;
        barrier();
        if (i < n) {
            key = keys[i];
            bin = key >> shift & 255;
            at = offsets[bin];
            atomicOr(flags[t >> 5][bin], 1u << (t & 31));
        }
        barrier();
        if (i < n) {
            for (uint w = 0; w < 8; w++) {
                uint bits = flags[w][bin];
                count += bitCount(bits);
                rank += w < t >> 5    ? bitCount(bits)
                        : w == t >> 5 ? bitCount(bits & ((1u << (t & 31)) - 1))
                                      : 0;
            }
            keysOut[at + rank] = key;
            valuesOut[at + rank] = values[i];
            if (rank == count - 1)
                offsets[bin] += count;
        }
        barrier();
    }
}
