// The root switches each check off without new code. The memory is really there, so an access that
// is let through shows its value.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Gone { uint value; } gone;
layout(set = 0, binding = 2) readonly buffer Short { uint v[]; } cut;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
layout(push_constant) uniform Args { Word word; uint i; } args;

void main() {
    dst.v[0] = gone.value;
    dst.v[1] = cut.v[args.i];
    dst.v[2] = args.word.value;
    debugPrintfEXT("done");
}
