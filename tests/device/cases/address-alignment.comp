// Two accesses inside one buffer promise different alignments. Each must be held to its own Aligned
// operand, not to the size of its type.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Strict { uint value; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Loose { uvec2 pair; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint64_t base; uint a; uint b; } args;

void main() {
    dst.v[0] = Strict(args.base + args.a).value;
    uvec2 pair = Loose(args.base + args.b).pair;
    dst.v[1] = pair.x + pair.y;
}
