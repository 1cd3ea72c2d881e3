// The module is valid but five format strings do not fit their arguments. They must be diagnosed,
// never handed to the C library as they are, and must not cost the good message after them.
// build: --target-env vulkan1.1
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint talk; uint n; } args;

void main() {
    uint n = args.n;
    if (args.talk != 0u) {
        debugPrintfEXT("pair %u and %u", n);
        debugPrintfEXT("name %s", n);
        debugPrintfEXT("share %u %", n);
        debugPrintfEXT("place %v3u", uvec2(n));
        debugPrintfEXT("wide %v5u", uvec4(n));
        debugPrintfEXT("still here %u", n);
    }
    dst.v[0] = n;
}
