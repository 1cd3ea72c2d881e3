// One invocation of the second patch fails, before a barrier.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(vertices = 3) out;
layout(push_constant) uniform Args { uint control; uint evaluation; } args;

void main() {
    uint value = src.v[gl_PrimitiveID == 1 && gl_InvocationID == 2 ? args.control : 0u];
    barrier();
    dst.v[3 * gl_PrimitiveID + gl_InvocationID] = value;
    gl_TessLevelOuter = float[4](1.0, 1.0, 1.0, 1.0);
    gl_TessLevelInner = float[2](1.0, 1.0);
}
