// A short array and a long one go to the same function, so neither can be rewritten alone.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) uniform writeonly image2D few[2];
layout(set = 0, binding = 1) uniform writeonly image2D many[40];
layout(push_constant) uniform Args { uint i; } args;

void paint(writeonly image2D image) {
    imageStore(image, ivec2(0), vec4(1.0));
}

void main() {
    imageStore(few[args.i], ivec2(1), vec4(1.0));
    paint(few[args.i]);
    paint(many[args.i]);
}
