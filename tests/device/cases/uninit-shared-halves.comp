// Shared scalars of 16 bits are followed in pairs. One alone is judged with its neighbour.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint count; uint bits; uint mode; } args;
shared f16vec2 tile[4];
shared u16vec4 rows[4];

void main() {
    uint i = gl_LocalInvocationID.x;
    u16vec4 row;
    row.x = uint16_t(i);
    if (args.mode != 1u) row.zw = u16vec2(5, 6);
    rows[i] = row;
    if (i < args.count) tile[i] = unpackFloat2x16(args.bits);
    if (args.mode == 2u) tile[i].x = unpackFloat2x16(args.bits).x;
    barrier();
    if (i != 0u) return;
    f16vec2 last = tile[3];
    u16vec4 found = rows[3];
    dst.v[0] = uint(last.x > 0.0hf) + uint(found.x);
    dst.v[1] = uint(found.w) + uint(rows[2].x);
}
