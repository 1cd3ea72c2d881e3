// The last fetch goes into a sum that the loop drops as it ends.
// build: --target-env vulkan1.1
// build optimised: -Os --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint count; uint first; } args;

void main() {
    uint terms[3] = { args.first, 2u, 3u }, sum = 0u, ahead = terms[0];
    for (uint i = 0u;; i++, ahead = terms[i]) {
        uint next = sum + ahead;
        if (i == args.count)
            break;
        sum = next;
    }
    dst.v[0] = sum;
}
