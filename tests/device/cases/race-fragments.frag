// Each pixel has a fragment of every instance.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_ARB_fragment_shader_interlock : require
layout(set = 0, binding = 0) coherent buffer Counts { uint counts[]; };
layout(push_constant) uniform Args { uint mode; } args;
layout(location = 0) out vec4 colour;
layout(pixel_interlock_ordered) in;

void main() {
    uint own = args.mode == 2u ? 0u : uint(gl_FragCoord.x) + 3u * uint(gl_FragCoord.y);
    beginInvocationInterlockARB();
    if (args.mode == 0u) counts[own] += 1u;
    endInvocationInterlockARB();
    if (args.mode != 0u) counts[own] = 1u;
    colour = vec4(1.0);
}
