#version 460
// build: --target-env vulkan1.2
layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main()
{
    colour = texture(picture, uv);
}
