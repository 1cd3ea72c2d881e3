#version 460
// build: --target-env vulkan1.2
// Forward shading: four bindless textures, a normal map, and GGX for each point light.
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 uv;
layout(location = 3) flat in uint material_index;

layout(location = 0) out vec4 colour;

struct Light {
    vec3 position;
    float range;
    vec3 colour;
    float intensity;
};

struct Material {
    vec4 tint;
    uint albedo_map, normal_map, surface_map, glow_map;
    float roughness, metalness, glow, tiling;
};

layout(set = 0, binding = 0) uniform Camera { mat4 to_clip; vec4 eye; } camera;
layout(set = 0, binding = 1) uniform Lighting {
    vec3 ambient;
    uint count;
    Light lights[32];
} lighting;
layout(set = 1, binding = 0) readonly buffer Materials { Material materials[]; };
layout(set = 1, binding = 1) uniform sampler2D textures[];

const float PI = 3.14159265;

vec3 sample_map(uint index, vec2 at)
{
    return texture(textures[nonuniformEXT(index)], at).rgb;
}

vec3 bend_normal(vec3 bump)
{
    vec3 normal = normalize(world_normal);
    vec3 tangent = normalize(vec3(normal.z, 0.01, -normal.x));
    return normalize(normal + 0.5 * (bump.x * tangent + bump.y * cross(normal, tangent)));
}

vec3 reflected(vec3 normal, vec3 to_eye, vec3 to_light, vec3 albedo, float roughness, float metal)
{
    vec3 halfway = normalize(to_eye + to_light);
    float lit = max(dot(normal, to_light), 0), seen = max(dot(normal, to_eye), 0.001);
    float aligned = max(dot(normal, halfway), 0), alpha = roughness * roughness;
    float spread = aligned * aligned * (alpha * alpha - 1) + 1;
    float distribution = alpha * alpha / (PI * spread * spread);
    float visibility = 0.5 / mix(2 * lit * seen, lit + seen, alpha);
    float grazing = pow(1 - clamp(dot(halfway, to_eye), 0, 1), 5);
    vec3 fresnel = mix(mix(vec3(0.04), albedo, metal), vec3(1), grazing);
    return lit * ((1 - metal) * albedo / PI + distribution * visibility * fresnel);
}

void main()
{
    Material material = materials[material_index];
    vec2 at = uv * material.tiling;
    vec3 albedo = material.tint.rgb * sample_map(material.albedo_map, at);
    vec3 normal = bend_normal(2 * sample_map(material.normal_map, at) - 1);
    vec3 surface = sample_map(material.surface_map, at);
    float roughness = max(material.roughness * surface.g, 0.3);
    vec3 to_eye = normalize(camera.eye.xyz - world_position);

    vec3 sum = lighting.ambient * albedo * surface.r;
    sum += material.glow * sample_map(material.glow_map, at);
    for (uint i = 0; i < lighting.count; i++) {
        Light light = lighting.lights[i];
        vec3 offset = light.position - world_position;
        float away = length(offset), fade = clamp(1 - away / light.range, 0, 1);
        sum += light.colour * light.intensity * fade * fade *
               reflected(normal, to_eye, offset / away, albedo, roughness,
                         material.metalness * surface.b);
    }
    colour = vec4(sqrt(sum / (1 + sum)), 1);
}
