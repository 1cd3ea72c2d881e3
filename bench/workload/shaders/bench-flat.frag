#version 460
// build: --target-env vulkan1.2
// Reads no memory, so that the vertex shader is what is measured.
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(normalize(normal) * 0.5 + 0.5, 1);
}
