// Another stage writes this input, so its length must stay.
// build: --target-env vulkan1.1
#version 450
layout(location = 0) in float weights[4];
layout(location = 0) out float colour;

void main() {
    colour = weights[0];
}
