// One point, which carries a word of push data.
// build: --target-env vulkan1.3 -g -DOFFSET=4
// build last: --target-env vulkan1.3 -g -DOFFSET=252
#version 450
layout(push_constant) uniform Push { layout(offset = OFFSET) uint word; };
layout(location = 0) flat out uint carried;

void main() {
    carried = word;
    gl_PointSize = 1.0;
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
