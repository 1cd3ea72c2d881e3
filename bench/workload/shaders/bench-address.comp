#version 460
// build: --target-env vulkan1.2
// Each turn of the loop reads through a device address.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 2) buffer C { float c[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float values[]; };
layout(push_constant) uniform Push { uint n; uint64_t address; } push;

void main()
{
    uint n = push.n, x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    float sum = 0;
    for (uint k = 0; k < n / 16; k++)
        sum += Floats(push.address).values[k * n + x];
    c[y * n + x] = sum;
}
