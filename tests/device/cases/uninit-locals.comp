// What nothing wrote is reported where it is read, but only once it is used.
// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint mode; uint n; uint given[2]; } args;

struct Hit { bool found; uint range; };
uint global;

void find(uint n, out uint found) {
    if (n > 0u) found = n;
}

Hit trace(uint n) {
    Hit hit;
    hit.found = n > 0u;
    if (hit.found) hit.range = n;
    return hit;
}

void main() {
    uint mode = args.mode, n = args.n, maybe;
    if (n > 0u) maybe = 1u;
    if (mode == 0u) {
        dst.v[0] = maybe + 1u;
    } else if (mode == 1u) {
        uint cache[4];
        for (uint i = 0u; i < n; i++) cache[i] = i;
        if (cache[2] < 100u)
            dst.v[0] = 7u;
    } else if (mode == 2u) {
        uint found;
        find(n, found);
        dst.v[0] = 2u * found;
    } else if (mode == 3u) {
        Hit hit = trace(n);
        dst.v[0] = hit.found ? hit.range + 1u : 5u;
    } else if (mode == 4u) {
        uvec4 registers;
        registers.xy = uvec2(n);
        registers = registers * 2u + 1u;
        dst.v[0] = registers.y + (registers.z & n) + mix(registers.w, 3u, n == 0u);
    } else if (mode == 5u) {
        dst.v[0] = maybe;
    } else if (mode == 6u) {
        if (n > 0u) global = 1u;
        dst.v[0] = 1u + global;
    } else {
        dst.v[0] = 1u + args.given[n];
    }
}
