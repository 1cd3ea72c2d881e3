// The innermost counter of a 64x64x4 loop nest indexes an array of storage images. Unrolling the
// whole nest would make 16384 copies of the body.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, r32ui) uniform writeonly uimage2D planes[4];
layout(push_constant) uniform Args { uint base; } args;

void main() {
    for (int y = 0; y < 64; y++)
        for (int x = 0; x < 64; x++)
            for (int k = 0; k < 4; k++)
                imageStore(planes[k], ivec2(x, y), uvec4(args.base + uint(4096 * k + 64 * y + x)));
}
