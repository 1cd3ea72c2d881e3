// Our atomics make hidden fragments run. On request they are culled again, and then cannot report.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    colour = src.v[uvec2(gl_FragCoord.xy) == uvec2(2u, 1u) ? args.i : 0u];
}
