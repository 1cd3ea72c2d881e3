// Messages without arguments, doubled percent signs next to real specifiers, and one string used by
// two calls, in a SPIR-V 1.0 module that has no descriptors at all.
// build: --target-env vulkan1.0
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(push_constant) uniform Args { uint talk; uint n; } args;

void main() {
    if (args.talk == 0u) return;
    debugPrintfEXT("tick");
    debugPrintfEXT("%u%% full", args.n);
    debugPrintfEXT("%%u stays, %u does not", args.n + 1u);
    debugPrintfEXT("%%%u%%", args.n);
    debugPrintfEXT("tick");
}
