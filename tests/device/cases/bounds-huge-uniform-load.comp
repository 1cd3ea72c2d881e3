// One load of a whole uniform array, too large to put behind a branch. It is still reported, and
// counts as unchecked.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform Bones { uvec4 all[257]; } bones;

uint first(uvec4 all[257]) { return all[0].y; }

void main() {
    dst.v[0] = first(bones.all);
}
