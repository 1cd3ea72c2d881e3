// The shader declares neither built-in that its report needs.
// build: --target-env vulkan1.1
#version 450
#extension GL_EXT_buffer_reference : require
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
layout(push_constant) uniform Args { Word word; uint i; } args;

void main() {
    dst.v[0] = src.v[args.i] + args.word.value;
    gl_Position = vec4(0.0);
    gl_PointSize = 1.0;
}
