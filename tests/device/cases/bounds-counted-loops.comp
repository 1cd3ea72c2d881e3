// Loops whose range could be tested once: rising, falling, strided and left early. The iterations
// that are in range still count, and only accesses that happen report.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint n; uint step; uint stop; } args;

void main() {
    uint up = 0u, down = 0u, strided = 0u, early = 0u;
    for (uint i = 0u; i < args.n; i++) up += src.v[i];
    for (int i = int(args.n) - 1; i >= 0; i--) down += src.v[i];
    for (uint i = 0u; i < 2u; i++) strided += src.v[i * args.step + 1u];
    for (uint i = 0u; i < 100u; i++) {
        if (i == args.stop) break;
        early += src.v[i];
    }
    dst.v[0] = up;
    dst.v[1] = down;
    dst.v[2] = strided;
    dst.v[3] = early;
}
