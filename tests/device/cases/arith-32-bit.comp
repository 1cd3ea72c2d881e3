// Division, remainder, shifts and conversions at the edges of what is defined. One component of a
// vector is enough.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { int top; int bottom; uint by; float s; float u; } args;

void main() {
    dst.v[0] = uint(args.top / args.bottom);
    dst.v[1] = (uvec2(9u) % uvec2(4u, args.bottom)).y;
    dst.v[2] = 1u << args.by;
    dst.v[3] = uint((ivec2(-8) >> uvec2(1u, args.by)).y);
    dst.v[4] = uint(int(args.s));
    dst.v[5] = uint(args.u);
}
