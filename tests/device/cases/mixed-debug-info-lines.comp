// Non-semantic debug info sits between the instructions, and line directives spread the source over
// two file names. A report must name the file and line of the access, not of the caller.
// build: --target-env vulkan1.2 -gVS
#version 450
#extension GL_EXT_debug_printf : require
#extension GL_GOOGLE_cpp_style_line_directive : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Shelf { uint v[]; } shelves[2];
layout(push_constant) uniform Args { uint shelf; uint slot; } args;

#line 200 "lookup.glsl"
uint lookup(uint shelf, uint slot) {
    return shelves[shelf].v[slot];
}

#line 10 "entry.glsl"
void main() {
    uint found = lookup(args.shelf, args.slot);
    debugPrintfEXT("found %u", found);
    dst.v[0] = found;
}
