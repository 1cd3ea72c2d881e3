// Narrow, wide, signed, half, bool and pointer arguments, alone and in vectors.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node { uint value; };
layout(push_constant) uniform Args { Node node; int n; } args;

void main() {
    int n = args.n;
    debugPrintfEXT("%d %u %x", int8_t(-n), uint8_t(250 + n), int8_t(-n));
    debugPrintfEXT("%d %u", int16_t(-1000 * n), uint16_t(20000 * n));
    debugPrintfEXT("%v2d %v3u", i8vec2(n, -n), u16vec3(n, 65535, 0));
    debugPrintfEXT("%.2f %.1v2f", float16_t(n) * 0.25hf, f16vec2(n, -n));
    debugPrintfEXT("%u %u", n == 3, n == 4);
    debugPrintfEXT("%v2ld %ul", i64vec2(-n, int64_t(n) << 40), uint64_t(n) << 32);
    debugPrintfEXT("%.3v2f %e %G", dvec2(n, -0.125lf), float(n) * 1024.0, float(n) * 1e-10);
    debugPrintfEXT("%p", args.node);
}
