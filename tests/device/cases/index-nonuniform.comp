// Neighbouring invocations use different descriptors, and one instruction meets every kind of fault
// at once. The holes in the arrays are really unwritten.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 6) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } sources[];
layout(set = 1, binding = 0) uniform usampler2D pictures[];
layout(push_constant) uniform Args { uint mask; } args;

void main() {
    uint me = gl_GlobalInvocationID.x, k = me & args.mask;
    dst.v[me] = sources[nonuniformEXT(k)].v[1] +
                textureLod(pictures[nonuniformEXT(k)], vec2(0.5), 0.0).r;
}
