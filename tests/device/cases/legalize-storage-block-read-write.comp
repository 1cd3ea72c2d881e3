// A read and a write pick storage blocks by run-time indices, one of them itself read from such a
// block. Only the block index must become constant; the index inside the block stays dynamic.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Bin { uint target; uint v[2]; } bins[4];
layout(push_constant) uniform Args { uint from; uint slot; } args;

void main() {
    bins[bins[args.from].target].v[args.slot] = bins[args.from].v[args.slot] + 100u;
}
