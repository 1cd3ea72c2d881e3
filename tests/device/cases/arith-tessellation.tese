// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(triangles) in;
layout(push_constant) uniform Args { float passed; uint draws_it; } args;

void main() {
    dst.v[0] = floatBitsToUint(gl_in[0].gl_Position.x);
    gl_Position = args.draws_it != 0u ? gl_in[0].gl_Position : vec4(0.0);
}
