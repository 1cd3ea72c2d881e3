// An output matters only if the fragment shader uses it.
// build: --target-env vulkan1.1 -g
#version 450
layout(push_constant) uniform Args { uint skipped; uint is_lit; } args;
layout(location = 0) flat out vec4 fog;
layout(location = 1) flat out float light;
layout(location = 2) flat out float spare;

void main() {
    vec2 corner = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    gl_Position = vec4(corner, 0.5, 1.0);
    float density;
    if (args.skipped != 3u) density = 0.25;
    if (args.skipped != 1u && args.skipped != 4u) fog.y = 2.0 * density;
    if (args.skipped != 4u) fog.z = 0.0;
    if (args.skipped != 2u) light = 1.0;
}
