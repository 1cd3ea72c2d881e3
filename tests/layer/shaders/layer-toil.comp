#version 450
// Each workgroup is short, so a GPU's driver takes no number of them for a hang.
// build: --target-env vulkan1.1 -g
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Results { uint results[]; };

void main()
{
    uint state = gl_GlobalInvocationID.x + gl_GlobalInvocationID.y;
    for (uint i = 0; i < 4096; i++)
        state = (state ^ state >> 7) * 1664525u + 1u;
    if (state == 0)
        results[255] = 0;
}
