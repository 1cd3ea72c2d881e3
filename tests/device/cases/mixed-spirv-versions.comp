// All five passes in each version of SPIR-V. Storage classes, interface lists, selects and
// extensions differ between them.
// build: --target-env vulkan1.0
// build 1.1: --target-env vulkan1.1 --target-env spirv1.1
// build 1.2: --target-env vulkan1.1 --target-env spirv1.2
// build 1.3: --target-env vulkan1.1
// build 1.4: --target-env vulkan1.2 --target-env spirv1.4
// build 1.5: --target-env vulkan1.2
// build 1.6: --target-env vulkan1.3
#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uvec2 v[]; } src[2];
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
layout(push_constant) uniform Args { Word word; uint i; uint at; } args;

void main() {
    dst.v[0] = src[args.i].v[args.at].y + args.word.value;
    debugPrintfEXT("at %u", args.at);
}
