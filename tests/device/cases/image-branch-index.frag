// The index is made of constants and push constants, but a branch that lavapipe takes for divergent
// picks it.
// build: --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 450
layout(set = 0, binding = 1, r32ui) readonly uniform uimage2D images[2];
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { int x; int near; } args;

void main() {
    int index = 0;
    if (gl_FragCoord.z < 2.0)
        index = args.near;
    colour = imageLoad(images[index], ivec2(args.x, 0)).x;
}
