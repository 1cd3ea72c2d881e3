// An access must lie in one range. Ranges nest, overlap, touch, cross a 4 GiB line and number
// 100,000.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uvec2 v[]; } dst;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Wide { uvec2 both; };
layout(push_constant) uniform Args { Wide first; Wide second; } args;

void main() {
    dst.v[0] = args.first.both;
    dst.v[1] = args.second.both;
}
