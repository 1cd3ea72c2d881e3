// An index that overruns an inner array is shown as it was, and not as the element that it reaches.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
struct Row { uint data[4]; };
layout(set = 0, binding = 0) buffer Table { Row rows[]; } table;
layout(set = 0, binding = 1) buffer Cubes { uint at[][2][2]; } cubes[2];
layout(push_constant) uniform Args { uint which; int i; int j; int k; } args;

void main() {
    if (args.which == 0)
        table.rows[args.i].data[args.j] = 1;
    else
        cubes[1].at[args.i][args.j][args.k] = 1;
}
