// A block claims 16 bytes of alignment, which is GLSL's default, at addresses that have only 4. Its
// reads are reported and made, and its writes are reported and skipped.
// build: --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Word { uint x; };
layout(buffer_reference) buffer Four { uvec4 x; };
layout(set = 0, binding = 0) buffer Dst { uint v[2]; } dst;
layout(push_constant) uniform Args { Word read; Four wide; Word written; } args;

void main() {
    dst.v[0] = args.read.x;
    uvec4 four = args.wide.x;
    dst.v[1] = four.x + four.y + four.z + four.w;
    args.written.x = 100u;
}
