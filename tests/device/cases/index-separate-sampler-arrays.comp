// One sampling instruction depends on two descriptor arrays, images and samplers; each index needs
// its own check and its own report.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(set = 0, binding = 1) uniform texture2D pictures[3];
layout(set = 0, binding = 2) uniform sampler filters[2];
layout(push_constant) uniform Args { uint t; uint s; } args;

void main() {
    dst.v[0] = textureLod(sampler2D(pictures[args.t], filters[args.s]), vec2(1.25, 0.5), 0.0).r;
}
