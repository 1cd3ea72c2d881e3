// Implicit-LOD sampling through a non-uniform index, with derivatives taken after it. A guard that
// one pixel of a quad fails must not spoil the others, and NonUniform must stay on the sampled
// image.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(set = 0, binding = 0) uniform sampler2D pictures[];
layout(push_constant) uniform Args { uint extra; } args;
layout(location = 0) out vec4 colour;

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    vec2 uv = gl_FragCoord.xy * 0.25;
    uint k = (pixel.x >> 1) + uint(pixel == uvec2(3u)) * args.extra;
    float level = texture(pictures[nonuniformEXT(k)], uv).r;
    colour = vec4(level, dFdx(uv.x), dFdy(uv.y), 1.0);
}
