// The report names the global invocation in all three dimensions, though the shader declares only
// other built-ins.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 2, local_size_y = 2) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    bool chosen = gl_WorkGroupID == uvec3(2u, 1u, 3u) && gl_LocalInvocationIndex == 3u;
    atomicAdd(dst.v[0], src.v[chosen ? args.i : 0u]);
}
