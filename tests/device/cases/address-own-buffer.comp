// A pointer may be indexed only within its own buffer. Two pointers take turns at each instruction,
// so the range that is remembered for one must not excuse the other. A callee gets them too.
// build: --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 1) in;
// For a range that is not all there: lavapipe also loads uniform addresses that nothing reaches.
layout(constant_id = 0) const int IS_DIVERGENT = 0;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint v[]; };
layout(push_constant) uniform Args { Words words[2]; int first[2]; int n; } args;

void bump(Words words, int i) {
    words.v[i] = 100u;
}

void main() {
    int zero = IS_DIVERGENT * int(gl_SubgroupInvocationID);
    for (int turn = 0; turn < 2; turn++) {
        Words words = args.words[turn];
        uint sum = 0u;
        for (int i = 0; i < args.n; i++) sum += words.v[args.first[turn] + i + zero];
        bump(words, args.first[turn] + args.n - 1);
        dst.v[turn] = sum;
    }
}
