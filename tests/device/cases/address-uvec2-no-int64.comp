// The address is built from two 32-bit words in a module without 64-bit integers. The check must
// compare both words and should not need shaderInt64.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uvec2 base; uint low; uint high; } args;

void main() {
    uint carry;
    uint bottom = uaddCarry(args.base.x, args.low, carry);
    dst.v[0] = Word(uvec2(bottom, args.base.y + args.high + carry)).value;
}
