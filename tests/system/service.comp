#version 450
// build: --target-env vulkan1.1
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Values { uint words[]; } values[4];
layout(set = 1, binding = 2) uniform Choice { uint which; uint place; } choice;

void main()
{
    values[choice.which].words[choice.place] += 1u;
}
