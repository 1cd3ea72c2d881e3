// The shader already declares the vertex and instance index as signed ints. A report needs the same
// built-ins, which may not be declared twice or loaded with another type.
// build: --target-env vulkan1.0
#version 450
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(set = 0, binding = 1) uniform PerInstance { int base; } each[2];

void main() {
    dst.v[gl_VertexIndex - 5] = each[gl_InstanceIndex].base + gl_VertexIndex;
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
    gl_PointSize = 1.0;
}
