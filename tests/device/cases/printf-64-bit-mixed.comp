// 64-bit integers and doubles take two words and sit between 32-bit arguments at odd word
// positions. The width of a double shows only in its type, not in the format.
// build: --target-env vulkan1.1
#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint talk; uint n; } args;

void main() {
    uint n = args.n;
    uint64_t big = (uint64_t(n) << 32) + 1ul;
    if (args.talk != 0u) {
        debugPrintfEXT("%u %lu %u %ld %u", n, big, n + 1u, -int64_t(big), n + 2u);
        debugPrintfEXT("hex %lx after %u", big, 9u);
        debugPrintfEXT("%.1f then %.1f", 16777215.0lf + 0.5lf * double(n), 0.5 * float(n));
    }
    dst.v[0] = uint(big >> 32);
}
