#version 450
// build: --target-env vulkan1.1
// About 32 KiB of arithmetic between buffer reads, as a large shader of a game has.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Lights { vec4 lights[]; };
layout(set = 0, binding = 1) buffer Points { vec4 points[]; };
layout(set = 1, binding = 0) uniform View { mat4 turn; uint first; } view;

#define LIGHT(n) { \
    vec4 light = lights[view.first + uint(n)]; \
    vec3 towards = light.xyz - place; \
    float fall = light.w / (1.0 + dot(towards, towards) * float(n + 1)); \
    vec3 between = normalize(normalize(towards) + eye); \
    float shine = pow(max(dot(normal, between), 0.0), 4.0 + float(n)); \
    sum += fall * mix(max(dot(normal, towards), 0.0), shine, 0.25); }
#define LIGHTS_3(n) LIGHT(n) LIGHT(n + 1) LIGHT(n + 2)
#define LIGHTS_9(n) LIGHTS_3(n) LIGHTS_3(n + 3) LIGHTS_3(n + 6)

void main()
{
    vec3 place = (view.turn * points[gl_GlobalInvocationID.x]).xyz;
    vec3 normal = normalize(place), eye = -normal.zxy;
    float sum = 0.0;
    LIGHTS_9(0) LIGHTS_9(9) LIGHTS_9(18)
    points[gl_GlobalInvocationID.x].w = sum;
}
