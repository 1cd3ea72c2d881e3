// A point for each vertex. One input goes by vertex, and one by instance.
// build: --target-env vulkan1.3 -g
#version 450
layout(location = 0) in uint by_vertex;
layout(location = 1) in uint by_instance;
layout(location = 0) flat out uint sum;

void main() {
    sum = by_vertex + by_instance;
    gl_PointSize = 1.0;
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
