// No constant can hold a device address, so the zero of a miss must be built.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
struct Links { Word words[2]; uint count; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) buffer Bin { Links links; } bins[2];
layout(push_constant) uniform Args { uvec2 base; uint from; } args;

void main() {
    Word first = bins[args.from].links.words[0];
    Links links = bins[args.from].links;
    dst.v[0] = uvec2(first) == uvec2(0u) ? 99u : uvec2(first).x - args.base.x;
    dst.v[1] = uvec2(links.words[1]) == uvec2(0u) ? 99u : uvec2(links.words[1]).x - args.base.x;
    dst.v[2] = links.count;
}
