// A demoted invocation can no longer write, so the report must be written before it is demoted. A
// shader that demotes keeps its late depth test.
// build: --target-env vulkan1.3
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { uint i; } args;

void drop_if_zero(uint value) {
    if (value == 0u) demote;
}

void main() {
    uint value = src.v[uvec2(gl_FragCoord.xy) == uvec2(2u, 1u) ? args.i : 0u];
    drop_if_zero(value);
    colour = value;
}
