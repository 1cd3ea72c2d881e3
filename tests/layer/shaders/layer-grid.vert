#version 450
// A triangle over every pixel.
// build: --target-env vulkan1.0 -g
void main()
{
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}
