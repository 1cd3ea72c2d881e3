#version 450
// build: --target-env vulkan1.1 -g
// For ./dev run: one surface lies just where the light is.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Results { float brightness[]; };
layout(push_constant) uniform Light { uint column; } light;

void main()
{
    uint i = gl_GlobalInvocationID.x;
    vec3 to_light = vec3(float(light.column) - float(i), 0.0, 0.0);
    float facing = dot(normalize(to_light), vec3(0.6, 0.8, 0.0));
    brightness[i] = 0.5 + 0.5 * facing;
}
