#version 460
// build: --target-env vulkan1.2
// One small element-wise operator of an inference graph.
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint n; float scale; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < n)
        c[i] = max(a[i] * scale + b[i], 0.0);
}
