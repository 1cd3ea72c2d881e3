#version 450
// build: --target-env vulkan1.1 -g
// For ./dev run: there should be a barrier() before a neighbour's value is read.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Results { uint heights[]; };
shared uint row[64];

void main()
{
    uint i = gl_LocalInvocationID.x;
    row[i] = heights[i];
    heights[i] = (row[i] + row[(i + 1) % 64]) / 2;
}
