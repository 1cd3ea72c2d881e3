#version 450
// Each invocation adds up the words that a list of pointers leads to, from a place of its own.
// build: --target-env vulkan1.2 -g
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, buffer_reference_align = 8) readonly buffer List { Word pointers[]; };
layout(buffer_reference, buffer_reference_align = 4) writeonly buffer Sums { uint sums[]; };

layout(push_constant) uniform Push {
    List list;
    Sums result;
    uint count;
    uint steps;
};

void main()
{
    uint sum = 0;
    for (uint i = 0; i < steps; i++)
        sum += list.pointers[(gl_GlobalInvocationID.x + i) % count].value;
    result.sums[gl_GlobalInvocationID.x] = sum;
}
