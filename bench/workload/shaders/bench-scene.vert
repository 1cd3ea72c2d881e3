#version 460
// build: --target-env vulkan1.2
layout(location = 0) in vec3 position; // on the unit sphere
layout(location = 1) in vec2 coordinate;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 uv;
layout(location = 3) flat out uint material_index;

struct Object {
    mat4 to_world;
    uint material;
};

layout(set = 0, binding = 0) uniform Camera { mat4 to_clip; vec4 eye; } camera;
layout(set = 0, binding = 2) readonly buffer Objects { Object objects[]; };

void main()
{
    mat4 to_world = objects[gl_InstanceIndex].to_world;
    vec4 world = to_world * vec4(position, 1);
    world_position = world.xyz;
    world_normal = mat3(to_world) * position;
    uv = coordinate;
    material_index = objects[gl_InstanceIndex].material;
    gl_Position = camera.to_clip * world;
}
