#version 460
// build: --target-env vulkan1.2
// Moves the listed particles through force fields, and lists the living and the dead.
layout(local_size_x = 256) in;
struct Particle { vec3 pos; float life; vec3 vel; float size; vec4 color; };
struct Field { vec4 posRange, strength; };
layout(binding = 0) uniform Frame {
    mat4 viewProj;
    vec4 gravity;
    float dt, drag;
    uint fields, alive;
    Field field[16];
} f;
layout(binding = 1) buffer Particles { Particle p[]; };
layout(binding = 2) readonly buffer AliveIn { uint aliveIn[]; };
layout(binding = 3) writeonly buffer AliveOut { uint aliveOut[]; };
layout(binding = 4) writeonly buffer Dead { uint dead[]; };
layout(binding = 5) buffer Counters { uint aliveCount, deadCount; };
layout(binding = 6) uniform sampler2D depth;

void main()
{
    if (gl_GlobalInvocationID.x >= f.alive)
        return;
    uint i = aliveIn[gl_GlobalInvocationID.x];
    Particle q = p[i];
    if (q.life <= f.dt) {
        dead[atomicAdd(deadCount, 1)] = i;
        return;
    }
    vec3 force = f.gravity.xyz;
    for (uint k = 0; k < f.fields; k++) {
        vec3 d = f.field[k].posRange.xyz - q.pos;
        force +=
            d * f.field[k].strength.x * clamp(1.0 - length(d) / f.field[k].posRange.w, 0.0, 1.0);
    }
    q.vel = (q.vel + force * f.dt) * f.drag;
    q.pos += q.vel * f.dt;
    vec4 s = f.viewProj * vec4(q.pos, 1);
    if (textureLod(depth, s.xy / s.w * 0.05, 0).x < s.z / s.w)
        q.vel.y = abs(q.vel.y) * 0.5;
    q.life -= f.dt;
    q.color.a = min(q.life, 1.0);
    p[i] = q;
    aliveOut[atomicAdd(aliveCount, 1)] = i;
}
