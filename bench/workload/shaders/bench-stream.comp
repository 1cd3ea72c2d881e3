#version 460
// build: --target-env vulkan1.2
// Two reads and a write an invocation: bound by memory.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) buffer B { float b[]; };
layout(binding = 2) buffer C { float c[]; };
layout(push_constant) uniform Push { uint n; };

void main()
{
    uint i = gl_GlobalInvocationID.y * n + gl_GlobalInvocationID.x;
    c[i] = 2 * a[i] + b[i];
}
