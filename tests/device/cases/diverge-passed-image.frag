// A function asks the image that it is passed for its levels, though an array of other images has
// an index that may differ.
// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) uniform sampler2D mipmapped;
layout(set = 0, binding = 1) uniform sampler2D single;
layout(set = 0, binding = 2) uniform sampler2DArray layered[2];
layout(push_constant) uniform Args { uint mode; } args;
layout(location = 0) out vec4 colour;

float look(sampler2D image) { return texture(image, gl_FragCoord.xy).x; }

void main() {
    float red = textureLod(layered[uint(gl_FragCoord.z > 2.0)], vec3(0.0), 0.0).x;
    if (gl_FragCoord.x < 1.0) {
        if (args.mode == 0u) red = look(mipmapped);
        if (args.mode == 1u) red = look(single);
    }
    colour = vec4(red, 0.0, 0.0, 1.0);
}
