// The first invocation takes neither the branch nor the loop's later rounds. Mesa 22 still asks it
// which uniform buffer to read.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform Choice { uint material; } choice;
layout(set = 0, binding = 2) uniform Material { uvec4 words[2]; } materials[3];
layout(push_constant) uniform Args { uint pushed; } args;

void main()
{
    uint id = gl_LocalInvocationID.x, by_buffer = 0, by_push = 0, by_counter = 0;
    if (id != 0) {
        by_buffer = materials[choice.material].words[id & 1].x;
        dst.v[4 + id] = by_buffer;
    }
    for (uint round = 0; round < id; round++)
        by_push += materials[args.pushed].words[round & 1].y;
    for (uint round = 0; round < 3; round++)
        if (id > round)
            by_counter += materials[round].words[id & 1].z;
    dst.v[id] = by_push + 1000 * by_counter;
}
