// The optimizer has no Khronos form for the first of these.
// build: --target-env vulkan1.1
#version 450
#extension GL_AMD_shader_ballot : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { uint v; } dst;

void main() {
    dst.v = addInvocationsAMD(gl_LocalInvocationIndex) + minInvocationsNonUniformAMD(dst.v);
}
