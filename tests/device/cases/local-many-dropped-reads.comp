// Each of many reads that may be dropped keeps its own bad index, as reads 10 and 74 show.
// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint used; uint dropped; uint kept; } args;

#define READ(k) sum += mix(0u, low[(k) == 10u ? args.used : (k) == 74u ? args.dropped : args.kept], (k) != 74u || args.kept == 1u);
#define FOUR(k) READ(k) READ(k + 1u) READ(k + 2u) READ(k + 3u)
#define TWENTY(k) FOUR(k) FOUR(k + 4u) FOUR(k + 8u) FOUR(k + 12u) FOUR(k + 16u)

void main() {
    uint low[3] = { 1u, 2u, args.kept }, sum = 0u;
    TWENTY(0u) TWENTY(20u) TWENTY(40u) TWENTY(60u)
    dst.v[0] = sum;
}
