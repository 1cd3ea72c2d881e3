// Only the very bytes count: not their neighbours, nor what lies between a column's or a vector's own.
// build: --target-env vulkan1.2 -g
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2) in;
struct Body { vec3 place; float mass; vec2 speed; };
layout(set = 0, binding = 0, std430) buffer Data {
    uint8_t bytes[4];
    float16_t halves[2];
    layout(offset = 16, row_major) mat2 turn;
    Body body;
    float seen[2];
};
layout(set = 0, binding = 1, std430) buffer Words { uint words[]; };
layout(push_constant) uniform Args { uint mode; } args;

void main() {
    uint i = gl_LocalInvocationIndex;
    bytes[args.mode == 1u ? 1u : i] = uint8_t(i + 1u);
    halves[args.mode == 2u ? 1u : i] = float16_t(2.0);
    turn[i] = vec2(1.0, 2.0);
    if (i == 0u) body.place = vec3(3.0);
    if (i == 1u) body.mass = 4.0;
    seen[i] = (i == 0u ? body.place : vec3(body.mass)).y;
    if (args.mode == 3u && i == 0u) seen[0] = body.mass * 0.0 + turn[1].y * 0.0;
    words[args.mode == 4u ? 1000u : i] = i;
}
