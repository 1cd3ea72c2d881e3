// The fault is in main and the discard in a callee, as OpKill or OpTerminateInvocation. The report
// must be written first. A shader that discards keeps its late depth test.
// build: --target-env vulkan1.1
// build terminate: --target-env vulkan1.1 -DTERMINATE
#version 450
#ifdef TERMINATE
#extension GL_EXT_terminate_invocation : require
#define discard terminateInvocation
#endif
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { uint i; } args;

void drop_if_zero(uint value) {
    if (value == 0u) discard;
}

void main() {
    uint value = src.v[uvec2(gl_FragCoord.xy) == uvec2(2u, 1u) ? args.i : 0u];
    drop_if_zero(value);
    colour = value;
}
