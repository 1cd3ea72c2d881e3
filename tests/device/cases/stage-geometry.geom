// The second invocation of the third primitive fails, between two emitted vertices.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(points, invocations = 2) in;
layout(line_strip, max_vertices = 2) out;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    gl_Position = vec4(0.0);
    EmitVertex();
    uint me = uint(2 * gl_PrimitiveIDIn + gl_InvocationID);
    dst.v[me] = src.v[me == 5u ? args.i : 0u];
    gl_Position = vec4(1.0);
    EmitVertex();
}
