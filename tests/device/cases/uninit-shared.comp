// Shared memory starts undefined. A word that equals the check's own filling is a value like any other.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x_id = 0) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint mode; uint n; uint value; } args;

struct Slot { bool is_taken; uvec2 pair; };
shared Slot slots[2][gl_WorkGroupSize.x + 3u];
shared uint sums[4];
shared uint counter;

void main() {
    uint i = gl_LocalInvocationIndex;
    if (i < args.n) slots[1][i + 3u].pair.y = args.value;
    if (i == 0u && args.n == 4u) counter = 0u;
    barrier();
    uint own = slots[1][i + 3u].pair.y;
    sums[i] = own + 1u;
    if (args.mode == 2u && i == 0u) atomicAdd(counter, 1u);
    barrier();
    if (args.mode == 0u && i == 0u) dst.v[0] = 2u * slots[1][6].pair.y;
    if (args.mode == 1u && i == 0u) dst.v[0] = sums[0] + sums[3];
    if (args.mode == 3u && i == 0u) dst.v[0] = sums[0] + sums[1];
}
