// Two of an input array's four elements are never read.
// build: --target-env vulkan1.1
#version 450
layout(location = 0) in uint weights[4];
layout(set = 0, binding = 0) buffer Dst { uint v; } dst;

void main() {
    dst.v = 10u * weights[0] + weights[1];
    gl_Position = vec4(0.0);
    gl_PointSize = 1.0;
}
