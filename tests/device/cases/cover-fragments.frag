// Three pixels, one of which is discarded. Helper invocations do not count, and the vertex shader
// has counters of its own.
// build: --target-env vulkan1.1 -g
#version 450
layout(location = 0) out uint colour;

void main() {
    uint x = uint(gl_FragCoord.x);
    if (x == 1u)
        discard;
    colour = x + 5u;
}
