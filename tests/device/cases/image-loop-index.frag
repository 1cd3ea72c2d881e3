// The index counts the rounds of a loop whose end lavapipe takes for divergent.
// build: --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 450
layout(set = 0, binding = 1, r32ui) readonly uniform uimage2D images[2];
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { int x; } args;

void main() {
    int index = 0;
    while (float(index) < gl_FragCoord.x)
        index++;
    colour = imageLoad(images[index], ivec2(args.x, 0)).x;
}
