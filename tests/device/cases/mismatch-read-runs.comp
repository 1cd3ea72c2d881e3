// Reads that share one test still find a mutable descriptor that holds no buffer.
// build: -g --target-env vulkan1.2
#version 460
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint first, second; } args;

void main() {
    dst.v[0] = src.v[args.first] + src.v[args.second] + 100u;
}
