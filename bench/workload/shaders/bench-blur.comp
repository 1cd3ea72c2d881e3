#version 460
// build: --target-env vulkan1.2
// A separable Gaussian through shared memory, its weights in a uniform buffer.
layout(local_size_x = 128) in;
layout(push_constant) uniform P { ivec2 size, axis; };
layout(binding = 0) uniform Kernel { int radius; vec4 weights[17]; } k;
layout(binding = 1) uniform sampler2D source;
layout(binding = 2, rgba8) writeonly uniform image2D result;
shared vec4 line[128 + 32];

void main()
{
    int t = int(gl_LocalInvocationID.x);
    ivec2 origin = axis * int(gl_WorkGroupID.x * 128) + axis.yx * int(gl_WorkGroupID.y);
    for (int i = t; i < 128 + 2 * k.radius; i += 128)
        line[i] = texelFetch(source, clamp(origin + axis * (i - k.radius), ivec2(0), size - 1), 0);
    barrier();
    vec4 sum = vec4(0);
    for (int i = -k.radius; i <= k.radius; i++)
        sum += line[t + k.radius + i] * k.weights[abs(i)].x;
    ivec2 px = origin + axis * t;
    if (all(lessThan(px, size)))
        imageStore(result, px, sum);
}
