#version 460
// build: --target-env vulkan1.2
// Each turn of the loop reads through another descriptor.
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 2) buffer C { float c[]; };
layout(binding = 3) buffer Many { float values[]; } many[];
layout(push_constant) uniform Push { uint n; } push;

void main()
{
    uint n = push.n, x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    float sum = 0;
    for (uint k = 0; k < n / 16; k++)
        sum += many[nonuniformEXT((gl_WorkGroupID.x + k) & 15u)].values[k * n + x];
    c[y * n + x] = sum;
}
