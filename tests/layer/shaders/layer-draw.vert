#version 450
// Covers the target, and hands on one word of set 0.
// build forgetful: --target-env vulkan1.0 -g -DFORGETS
// build by-vertex: --target-env vulkan1.0 -g -DBY_VERTEX
// build: --target-env vulkan1.0 -g
layout(set = 0, binding = 0) readonly buffer Input { uint words[]; } corners;
layout(push_constant) uniform Push { uint word; };
layout(location = 0) flat out uint value;

void main()
{
#ifdef BY_VERTEX
    value = corners.words[gl_VertexIndex];
#elif !defined(FORGETS)
    value = corners.words[word];
#endif
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}
