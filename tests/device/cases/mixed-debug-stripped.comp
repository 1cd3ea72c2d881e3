// Without names or lines, a report gives the set, the binding and the instruction.
// build: --target-env vulkan1.1 -g0
#version 450
layout(local_size_x = 1) in;
struct Particle { vec4 pos; vec3 vel; };
layout(set = 0, binding = 0) buffer Particles { Particle p[]; } particles;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    particles.p[args.i].vel = vec3(1.0);
}
