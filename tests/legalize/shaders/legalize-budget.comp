// Loop nests around a write. Each variant's writes are counted in the output.
// build: --target-env vulkan1.1 -DNEST=0
// build too-large: --target-env vulkan1.1 -DNEST=1
// build outer: --target-env vulkan1.1 -DNEST=2
// build dont-unroll: --target-env vulkan1.1 -DNEST=3
// build open: --target-env vulkan1.1 -DNEST=4
// build two-writes: --target-env vulkan1.1 -DNEST=5
// build counter-escapes: --target-env vulkan1.1 -DNEST=6
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, r32ui) uniform writeonly uimage2D planes[4];
layout(push_constant) uniform Args { int count; } args;

#define WRITE(index) imageStore(planes[(index) & 3], ivec2(i, j), uvec4(1u))

void skip(inout int counter) {
    counter += args.count;
}

void main() {
    int i = 0, j = 0;
#if NEST == 0
    for (i = 0; i < 8; i++)
        for (j = 0; j < 8; j++)
            WRITE(i + j);
#elif NEST == 1
    for (i = 0; i < 5; i++)
        for (j = 0; j < 13; j++)
            WRITE(i + j);
#elif NEST == 2
    for (i = 0; i < 3; i++)
        for (j = 0; j < 1000; j++)
            WRITE(i);
#elif NEST == 3
    [[dont_unroll]] for (i = 0; i < 3; i++)
        WRITE(i);
#elif NEST == 4
    for (i = 0; i < args.count; i++)
        WRITE(i);
#elif NEST == 5
    for (i = 0; i < 8; i++) {
        WRITE(i);
        for (j = 0; j < 9; j++)
            WRITE(j);
    }
#else
    for (i = 0; i < 3; i++) {
        skip(i);
        WRITE(i);
    }
#endif
}
