// The root lies in the padding that ends the last element's last member, where only scalar layout
// would allow a member of the block.
// build: --target-env vulkan1.1
// build logical: --target-env vulkan1.2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
struct Inner { uvec4 a; uint b; };
struct Outer { uint c; Inner inner; };
layout(push_constant) uniform Args { uint i; uint n; Outer all[2]; } args;

uint sum(Outer all[2]) { return all[0].c + all[1].inner.b; }

void main() {
    Inner inner = args.all[args.i].inner;
    dst.v[0] = inner.a.y + inner.b;
    dst.v[1] = sum(args.all);
    for (uint k = 2u; k < args.n; k++) dst.v[k] = args.all[1].inner.b;
}
