// An array of input attachments, which only a fragment shader can read.
// build: --target-env vulkan1.1
#version 450
layout(input_attachment_index = 0, set = 0, binding = 0) uniform usubpassInput earlier[2];
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    colour = subpassLoad(earlier[args.i]).r + 100u;
}
