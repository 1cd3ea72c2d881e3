// What looks like order, and is none.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x_id = 0) in;
layout(set = 0, binding = 0) coherent buffer Data { uint arrived; uint first[32]; uint second[32]; };
layout(push_constant) uniform Args { uint mode; } args;
shared uint pad[gl_WorkGroupSize.x], tile[2][gl_WorkGroupSize.x];

void wait_for_buffers() { memoryBarrierBuffer(); barrier(); }

void main() {
    uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x, other = i ^ (args.mode == 3u ? 16u : 1u);
    pad[lane] = lane;
    tile[1][lane] = lane;
    first[i] = i;
    if (args.mode == 1u) barrier();
    else if (args.mode == 2u) { memoryBarrierImage(); barrier(); }
    else wait_for_buffers();
    uint got = first[other];
    tile[0][lane] = pad[lane ^ 1u] + tile[1][lane ^ 2u];
    second[i] = got;
}
