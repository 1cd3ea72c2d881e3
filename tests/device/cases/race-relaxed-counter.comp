// A counter without fences hands nothing over, and one that is set plainly races with its atomics.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 2) in;
layout(set = 0, binding = 0) coherent buffer Data { uint arrived; uint total; uint partial[2]; };
layout(push_constant) uniform Args { uint mode; } args;

void main() {
    uint i = gl_LocalInvocationIndex;
    if (args.mode == 1u) partial[i] = 5u;
    if (args.mode == 2u && i == 0u) arrived = 0u;
    if (atomicAdd(arrived, 1u) == 1u)
        total = args.mode == 1u ? partial[1u - i] : 0u;
    if (args.mode == 3u && i == 1u) atomicMax(partial[0], arrived / 3u);
}
