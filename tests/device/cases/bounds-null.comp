// Under robust access nothing is in bounds of a null descriptor, on any of the quick ways past the
// checks. Real buffers stand behind those states, to show that each access is left as written.
// build: -g --target-env vulkan1.1
// build optimised: -Os --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint head, tail, v[]; } src[2];
layout(set = 0, binding = 2) uniform usamplerBuffer texels;
layout(push_constant) uniform Args { uint which, count, at; } args;

void main() {
    uint sum = 0u;
    if (args.which == 0u) {
        sum = src[1].v[args.at];
    } else if (args.which == 1u) {
        sum = texelFetch(texels, int(args.at)).x;
    } else if (args.which == 2u) {
        for (uint i = 0u; i < args.count; i++)
            sum += src[1].v[i];
    } else if (args.which == 3u) {
        for (uint i = 0u; i < args.count; i++)
            sum += texelFetch(texels, int(i)).x;
    } else if (args.which == 4u) {
        for (uint i = 0u; i < args.count; i++)
            sum += src[i & 1u].head;
    } else if (args.which == 5u) {
        for (uint i = 0u; i != args.count; i++)
            sum += src[1].head + src[1].tail + src[1].v[i];
    } else {
        sum = uint(src[1].v.length() + textureSize(texels));
    }
    dst.v[0] = sum;
}
