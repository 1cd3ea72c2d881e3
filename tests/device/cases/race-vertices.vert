// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Seen { uint seen[]; };

void main() {
    seen[gl_VertexIndex] = uint(gl_InstanceIndex) + 1u;
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
    gl_PointSize = 1.0;
}
