// The host cannot see these descriptors, so the shader must ask the device for their sizes. It
// learns only how many whole elements fit, so two of them mean 12 to 15 bytes.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) buffer Src { uint head; uint v[]; } src[2];
layout(push_constant) uniform Args { uint i; uint at; } args;

void main() {
    dst.v[0] = src[args.i].v[args.at];
}
