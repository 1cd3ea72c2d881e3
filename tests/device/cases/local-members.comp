// An index past an array inside a buffer is reported, and runs as written.
// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) buffer Kernel { uint weights[2]; uint bias; uint tail[2]; } kernel;
layout(set = 0, binding = 2) readonly buffer List { uint count; uint items[1]; } list;
layout(push_constant) uniform Args { uint taps; uint tail; uint item; } args;

void main() {
    uint sum = 0u;
    for (uint i = 0u; i < args.taps; i++) sum += kernel.weights[i];
    kernel.tail[args.tail] = 9u;
    dst.v[0] = sum + list.items[args.item];
}
