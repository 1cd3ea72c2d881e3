// The length is a specialization constant, so a constant index may be out of range too. One
// invocation fails, and all must reach the barrier.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(constant_id = 0) const uint LENGTH = 4u;
shared uint tile[LENGTH];

void main() {
    uint id = gl_LocalInvocationIndex;
    tile[id] = id + 10u;
    barrier();
    dst.v[id] = tile[id == 0u ? 1u : 0u];
    if (id == 0u) dst.v[4] = tile[3];
}
