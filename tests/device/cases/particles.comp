// The shader of ./dev run. It should leave when i >= count, and is one particle late.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 64) in;
struct Particle { vec4 pos; vec3 vel; };
layout(set = 0, binding = 0) buffer Particles { Particle p[]; } particles;
layout(push_constant) uniform Args { uint count; float fall; } args;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i > args.count) return;
    particles.p[i].vel = vec3(0.0, args.fall, 0.0);
}
