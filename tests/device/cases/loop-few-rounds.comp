// A loop that constants keep short has no counter, so it may pass a small budget. A specialization
// constant decides that only once it is known.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(constant_id = 0) const int ROUNDS = 20;

void main() {
    uint fixed_rounds = 0u, specialized = 0u;
    for (int i = 0; i < 100; i++) fixed_rounds++;
    for (int i = 0; i < ROUNDS; i++) specialized++;
    dst.v[0] = fixed_rounds;
    dst.v[1] = specialized;
}
