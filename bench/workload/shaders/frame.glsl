// What all draws of a frame share.
struct Lamp { vec4 posRange, color; };
layout(set = 0, binding = 0) uniform Frame {
    mat4 viewProj;
    vec4 eye, ambient;
    uint lamps;
    Lamp lamp[8];
} frame;
