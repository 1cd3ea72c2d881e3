// Each of many reads that may be dropped keeps its own bad index, and its own fate. Reads 10, 42
// and 74 lie 32 apart, and all end in one sum. Two indices of one read count as two.
// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint used; uint dropped; uint kept; uint row; } args;

#define READ(k) sum += mix(0u, low[(k) == 10u ? args.used : (k) == 74u || (k) == 42u ? args.dropped : args.kept], ((k) != 74u && (k) != 42u) || args.kept == ((k) == 74u ? 1u : 2u));
#define FOUR(k) READ(k) READ(k + 1u) READ(k + 2u) READ(k + 3u)
#define TWENTY(k) FOUR(k) FOUR(k + 4u) FOUR(k + 8u) FOUR(k + 12u) FOUR(k + 16u)
#define CELL(k) cells += mix(0u, grid[args.row][args.row], args.kept == (k));
#define FIVE_CELLS(k) CELL(k) CELL(k + 1u) CELL(k + 2u) CELL(k + 3u) CELL(k + 4u)

void main() {
    uint low[3] = { 1u, 2u, args.kept }, sum = 0u;
    TWENTY(0u) TWENTY(20u) TWENTY(40u) TWENTY(60u)
    uint grid[2][3] = { { 0u, 0u, args.kept }, { 0u, 0u, 0u } }, cells = 0u;
    FIVE_CELLS(100u) FIVE_CELLS(105u) FIVE_CELLS(110u) FIVE_CELLS(115u) CELL(2u)
    dst.v[0] = sum + cells;
}
