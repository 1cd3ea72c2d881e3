#version 450
// Covers the target, and fetches a word for each vertex.
// build: --target-env vulkan1.2 -g
layout(location = 0) in uint word;

void main()
{
    vec2 corner = vec2(gl_VertexIndex % 3 & 1, gl_VertexIndex % 3 >> 1);
    gl_Position = vec4(4.0 * corner - 1.0, word == 1u ? 0.5 : 0.0, 1.0);
}
