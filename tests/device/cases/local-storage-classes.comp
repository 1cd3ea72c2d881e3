// Function, Private and Workgroup arrays and one in push constants. A dropped write must not land
// in a neighbour.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { int a; int b; int c; int d; uint table[3]; uint after; } args;
uint kept[3];
shared uint common_words[4];

void main() {
    uint own[2] = uint[](1u, 2u);
    kept = uint[](11u, 12u, 13u);
    common_words = uint[](21u, 22u, 23u, 24u);
    own[args.a] = 5u;
    dst.v[0] = own[0] + own[1];
    dst.v[1] = kept[args.b];
    dst.v[2] = atomicAdd(common_words[args.c], 100u);
    dst.v[3] = common_words[0] + common_words[3];
    dst.v[4] = args.table[args.d];
}
