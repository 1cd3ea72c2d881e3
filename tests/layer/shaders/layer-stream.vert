#version 450
// Writes what it finds in two sets and two push constants. stream.c changes where those are.
// build: --target-env vulkan1.2
#extension GL_EXT_buffer_reference_uvec2 : require
layout(constant_id = 0) const uint low = 0;
layout(constant_id = 1) const uint high = 0;
layout(buffer_reference, buffer_reference_align = 16) writeonly buffer Found { uvec4 slots[]; };
layout(set = 0, binding = 0) readonly buffer First { uint first[]; };
layout(set = 1, binding = 1) readonly buffer Second { uint second[]; };
layout(push_constant) uniform Push { layout(offset = 100) uint early; uint late; };

void main()
{
    uvec2 address = uvec2(low, high);
    Found(address).slots[gl_InstanceIndex] = uvec4(first[0], second[0], early, late);
    gl_Position = vec4(0, 0, 0, 1);
    gl_PointSize = 1;
}
