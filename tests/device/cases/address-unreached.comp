// lavapipe goes on to the end of a round that every invocation has left, and performs its uniform
// loads. The verdict on the last pointer must not let the next, which nothing uses, be followed.
// build: --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint v[]; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { Words words[3]; uint count; } args;

void main() {
    uint sum = 0u;
    for (uint k = 0u;; k++) {
        if (k >= args.count + gl_GlobalInvocationID.x / 1000u) break;
        sum += args.words[k].v[1];
    }
    dst.v[gl_GlobalInvocationID.x] = sum;
}
