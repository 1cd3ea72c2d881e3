// A loop has more accesses than a cluster, a batch or the spill array takes.
// build: --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint v[]; };
layout(set = 0, binding = 0) buffer Dst { uint v; } dst;
layout(push_constant) uniform Args { Words words; int first; uint goal; } args;

#define FOUR(k) (args.words.v[i + k] + args.words.v[i + k + 1] + args.words.v[i + k + 2] + args.words.v[i + k + 3])
#define TWENTY(k) (FOUR(k) + FOUR(k + 4) + FOUR(k + 8) + FOUR(k + 12) + FOUR(k + 16))

void main() {
    uint sum = 0u;
    for (int i = args.first; sum < args.goal; i++)
        sum += TWENTY(0) + TWENTY(20) + TWENTY(40) + TWENTY(60);
    dst.v = sum;
}
