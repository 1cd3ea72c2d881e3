#version 460
// build: --target-env vulkan1.2
struct Sprite { vec4 corners[3], padding[13]; };
layout(binding = 0) readonly buffer Sprites { Sprite sprites[]; };
layout(location = 0) out vec2 uv;

void main()
{
    vec4 corner = sprites[gl_InstanceIndex].corners[gl_VertexIndex];
    uv = corner.zw;
    gl_Position = vec4(corner.xy, 0, 1);
}
