// The index is the same for the whole draw, which lavapipe cannot see. It aborts on a plain query of
// such an image, so ours needs NonUniform.
// build: --target-env vulkan1.2
#version 450
layout(set = 0, binding = 1, r32ui) readonly uniform uimage2D images[2];
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { int x; } args;

void main() {
    colour = imageLoad(images[int(gl_FragCoord.z + 2.0) / 2], ivec2(args.x, 0)).x;
}
