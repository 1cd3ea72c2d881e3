// Two run-time indices into padded std140 arrays, a whole matrix and a constant offset. The report
// gives both indices.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
struct Bone { mat2 turn; uint weights[3]; };
layout(set = 0, binding = 1, std140) uniform Rig { Bone bones[2]; uint last; } rig;
layout(push_constant) uniform Args { uint b; uint w; } args;

void main() {
    dst.v[0] = rig.bones[args.b].weights[args.w];
    mat2 turn = rig.bones[args.b].turn;
    dst.v[1] = floatBitsToUint(turn[1][1]);
    dst.v[2] = rig.last;
}
