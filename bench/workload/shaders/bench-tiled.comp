#version 460
// build: --target-env vulkan1.2
// A matrix product through shared memory: few buffer reads, between barriers.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) buffer B { float b[]; };
layout(binding = 2) buffer C { float c[]; };
layout(push_constant) uniform Push { uint n; } push;

shared float tile_a[16][16], tile_b[16][16];

void main()
{
    uint n = push.n, x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    uint column = gl_LocalInvocationID.x, row = gl_LocalInvocationID.y;
    float sum = 0;
    for (uint t = 0; t < n; t += 16) {
        float u = a[y * n + t + column], v = b[(t + row) * n + x];
        tile_a[row][column] = u;
        tile_b[row][column] = v;
        barrier();
        for (uint k = 0; k < 16; k++)
            sum += tile_a[row][k] * tile_b[k][column];
        barrier();
    }
    c[y * n + x] = sum;
}
