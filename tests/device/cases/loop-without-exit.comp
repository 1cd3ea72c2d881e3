// This loop's one way out is not passed in every round, so it has no branch that could be forced.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint to; } args;

void main() {
    for (uint i = 0u;; i++) {
        dst.v[0] = i;
        if (i % 2u == 0u) {
            if (i == args.to) return;
        }
    }
}
