// The loop has no branch that could be forced, so it is ended by a second return from an entry point
// that had only one. The earlier fault must still be reported.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint to, at; } args;

void main() {
    dst.v[args.at] = 7u;
    for (uint i = 0u;; i++) {
        dst.v[0] = i;
        if (i % 2u == 0u) {
            if (i == args.to) break;
        }
    }
    dst.v[1] = 8u;
}
