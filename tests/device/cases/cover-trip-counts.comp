// Known trip counts, over 8 invocations that take different ways.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint rounds; } args;

uint twice(uint x) {
    return x + x;
}

void main() {
    uint id = gl_GlobalInvocationID.x, sum = 0u;
    for (uint i = 0u; i < args.rounds; i++) {
        if (i < id)
            sum += twice(i);
        else
            sum += 1u;
    }
    if (id == 100u)
        sum = 0u;
    if (id >= 3u)
        return;
    atomicAdd(dst.v[0], sum);
}
