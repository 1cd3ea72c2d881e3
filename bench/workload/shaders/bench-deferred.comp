#version 460
// build: --target-env vulkan1.2
#extension GL_GOOGLE_include_directive : require
// Deferred lighting with clustered light lists, spot cones and a shadow atlas.
#include "brdf.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
struct Light { vec3 pos; float radius; vec3 color; float cone; vec3 dir; int shadow; };
layout(binding = 0) uniform View {
    mat4 toWorld;
    vec4 eye, sunDir, sunColor;
    uvec4 size, grid;
    mat4 shadow[16];
} view;
layout(binding = 1) readonly buffer Clusters { uvec2 clusters[]; };
layout(binding = 2) readonly buffer Indices { uint indices[]; };
layout(binding = 3) readonly buffer Lights { Light lights[]; };
layout(binding = 4) uniform sampler2D gAlbedo;
layout(binding = 5) uniform sampler2D gNormal;
layout(binding = 6) uniform sampler2D gDepth;
layout(binding = 7) uniform sampler2D atlas;
layout(binding = 8, rgba8) writeonly uniform image2D result;

float shadow(int which, vec3 p)
{
    vec4 s = view.shadow[which] * vec4(p, 1);
    s.xyz /= s.w;
    return dot(step(vec4(s.z), textureGather(atlas, s.xy)), vec4(0.25));
}

void main()
{
    uvec2 px = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(px, view.size.xy)))
        return;
    vec4 a = texelFetch(gAlbedo, ivec2(px), 0), nr = texelFetch(gNormal, ivec2(px), 0);
    float z = texelFetch(gDepth, ivec2(px), 0).x;
    vec4 w = view.toWorld * vec4(vec2(px) / vec2(view.size.xy) * 2.0 - 1.0, z, 1);
    vec3 p = w.xyz / w.w, n = normalize(nr.xyz * 2.0 - 1.0), v = normalize(view.eye.xyz - p);
    float rough = max(nr.w, 0.1);
    vec3 sum = brdf(n, v, view.sunDir.xyz, a.rgb, rough, a.w) * view.sunColor.rgb * shadow(0, p);
    uvec3 c = uvec3(px / view.grid.w, min(uint(z * float(view.grid.z)), view.grid.z - 1));
    uvec2 list = clusters[(c.z * view.grid.y + c.y) * view.grid.x + c.x];
    for (uint i = 0; i < list.y; i++) {
        Light light = lights[indices[list.x + i]];
        vec3 l = light.pos - p;
        float d2 = dot(l, l), fall = clamp(1.0 - d2 / (light.radius * light.radius), 0.0, 1.0);
        if (fall == 0.0)
            continue;
        l *= inversesqrt(d2 + 1e-6);
        if (light.cone > 0.0)
            fall *= smoothstep(light.cone, 1.0, dot(-l, light.dir));
        if (light.shadow >= 0)
            fall *= shadow(light.shadow, p);
        sum += brdf(n, v, l, a.rgb, rough, a.w) * light.color * fall * fall;
    }
    imageStore(result, ivec2(px), vec4(sum / (1.0 + sum), 1));
}
