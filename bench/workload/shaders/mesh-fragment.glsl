// Forward shading from uniform buffers and three textures. CUTOUT adds an alpha test.
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;
#include "frame.glsl"
#include "brdf.glsl"
layout(set = 1, binding = 0) uniform Material { vec4 tint; float rough, metal, cutoff; } material;
layout(set = 1, binding = 1) uniform sampler2D albedoMap;
layout(set = 1, binding = 2) uniform sampler2D normalMap;
layout(set = 1, binding = 3) uniform sampler2D roughMap;

void main()
{
    vec4 a = texture(albedoMap, uv) * material.tint;
#ifdef CUTOUT
    if (a.a < material.cutoff)
        discard;
#endif
    vec3 n = normalize(normalize(normal) + texture(normalMap, uv).xyz * 0.5 - 0.25),
         v = normalize(frame.eye.xyz - world);
    vec3 orm = texture(roughMap, uv).xyz, sum = frame.ambient.rgb * a.rgb * orm.x;
    for (uint i = 0; i < frame.lamps; i++) {
        vec3 l = frame.lamp[i].posRange.xyz - world;
        float fall = clamp(1.0 - length(l) / frame.lamp[i].posRange.w, 0.0, 1.0);
        sum += brdf(n, v, normalize(l), a.rgb, max(orm.y * material.rough, 0.2),
                    orm.z * material.metal) *
               frame.lamp[i].color.rgb * fall;
    }
    color = vec4(sum / (1.0 + sum), 1);
}
