// Each invocation searches a tree of tables for an address of its own. Ranges of 8 bytes lie 12
// apart, and a long one may reach over several tables.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 9) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint v[]; };
layout(push_constant) uniform Args { Words words; uint step; } args;

void main() {
    uint i = gl_GlobalInvocationID.x;
    uvec2 bits = uvec2(args.words);
    uint carry, low = uaddCarry(bits.x, 4u * i * args.step, carry);
    dst.v[i] = Words(uvec2(low, bits.y + carry)).v[0];
}
