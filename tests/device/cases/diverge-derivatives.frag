// A derivative needs its whole quad, but only if its value is used.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
layout(set = 0, binding = 0) uniform sampler2D mipmapped;
layout(set = 0, binding = 1) uniform sampler2D single;
layout(set = 0, binding = 2) uniform sampler2D either[2];
layout(push_constant) uniform Args { uint mode; float edge; } args;
layout(location = 0) out vec4 colour;

void main() {
    if (args.mode == 4u && gl_FragCoord.x > 1.0) demote;
    float red = 1.0;
    if (gl_FragCoord.x < args.edge) {
        float slope = dFdx(gl_FragCoord.x);
        if (args.mode == 0u || args.mode == 4u) red = slope;
        if (args.mode == 1u) red = texture(mipmapped, gl_FragCoord.xy).x;
        if (args.mode == 2u) red = texture(single, gl_FragCoord.xy).x;
        if (args.mode == 5u || args.mode == 6u) red = texture(either[args.mode - 5u], gl_FragCoord.xy).x;
        if (args.mode == 7u) red = texture(either[nonuniformEXT(uint(args.edge * gl_FragCoord.x) + 1u)], gl_FragCoord.xy).x;
    }
    colour = vec4(red, 0.0, 0.0, 1.0);
}
