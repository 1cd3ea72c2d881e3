#version 460
// build: --target-env vulkan1.2
// A naive matrix product: two reads in a tight loop.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) buffer B { float b[]; };
layout(binding = 2) buffer C { float c[]; };
layout(push_constant) uniform Push { uint n; } push;

void main()
{
    uint n = push.n, x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    float sum = 0;
    for (uint k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}
