// 65,536 invocations fail at one instruction, and need one slot.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint scale; } args;

void main() {
    if (src.v[args.scale * (gl_GlobalInvocationID.x + 4u)] == 99u) dst.v[0] = 1u;
}
