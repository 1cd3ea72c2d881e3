// A cube's third coordinate counts faces, while its size counts whole cubes.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1, r32ui) uniform uimageCube cube;
layout(set = 0, binding = 2, r32ui) uniform uimageCubeArray cubes;
layout(push_constant) uniform Args { int face; int layer; } args;

void main() {
    dst.v[0] = imageLoad(cube, ivec3(0, 0, args.face)).r;
    dst.v[1] = imageLoad(cubes, ivec3(0, 0, args.layer)).r;
}
