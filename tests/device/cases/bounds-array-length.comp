// The index comes from OpArrayLength, which touches no bytes. The descriptor covers a window of a
// larger buffer, and the limit is that window, not the buffer.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint head[3]; uvec2 tail[]; } src;
layout(push_constant) uniform Args { int back; } args;

void main() {
    int count = src.tail.length();
    dst.v[0] = uint(count);
    dst.v[1] = src.tail[count - args.back].y;
}
