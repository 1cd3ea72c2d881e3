// One corner of the second patch fails.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(triangles) in;
layout(push_constant) uniform Args { uint control; uint evaluation; } args;

void main() {
    if (gl_PrimitiveID == 1 && gl_TessCoord.y == 1.0) dst.v[6] = src.v[args.evaluation] + 1u;
    gl_Position = vec4(0.0);
}
