#version 460
// build: --target-env vulkan1.2
layout(binding = 0) uniform Sprite { vec4 corners[3]; } sprite;
layout(location = 0) out vec2 uv;

void main()
{
    vec4 corner = sprite.corners[gl_VertexIndex];
    uv = corner.zw;
    gl_Position = vec4(corner.xy, 0, 1);
}
