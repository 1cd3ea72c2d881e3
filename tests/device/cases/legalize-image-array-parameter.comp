// One function is given an element, a lone image and, through another function, a whole array. Its
// own side effect happens once for each call, even where the element is out of range.
// build: --target-env vulkan1.1
// build debug: --target-env vulkan1.3 -gVS
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint calls; } dst;
layout(set = 0, binding = 1) uniform writeonly uimage2D planes[2];
layout(set = 0, binding = 2) uniform writeonly uimage2D lone;
layout(push_constant) uniform Args { int a; int b; } args;

void paint(writeonly uimage2D image, int x) {
    imageStore(image, ivec2(x, 0), uvec4(++dst.calls));
}

void paint_one_of(writeonly uimage2D images[2], int which) {
    paint(images[which], 1);
}

void main() {
    paint(planes[args.a], 0);
    paint(lone, 0);
    paint_one_of(planes, args.b);
}
