// SPIR-V 1.0 gets ballots too, and so does a vertex shader. A driver may put as few as one vertex
// in a subgroup, but none that runs these tests does.
// build: --target-env vulkan1.0 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Material { uint density; } materials[2];
layout(push_constant) uniform Args { uint odd; } args;

void main() {
    uint density = materials[gl_VertexIndex == 1 ? args.odd : 0u].density;
    dst.v[gl_VertexIndex] = density;
    gl_Position = vec4(0.0);
    gl_PointSize = 1.0;
}
