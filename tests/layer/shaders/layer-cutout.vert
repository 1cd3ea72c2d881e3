#version 450
// Covers the target: the first instance at a depth of 0.5, and the second at 0.25.
// build: --target-env vulkan1.2 -g
// build stores: --target-env vulkan1.2 -g -DSTORES
// build prints: --target-env vulkan1.2 -g -DPRINTS
// build captured: --target-env vulkan1.2 -g -DCAPTURED
#ifdef PRINTS
#extension GL_EXT_debug_printf : require
#endif
layout(set = 0, binding = 0) buffer Input { uint words[]; } paints;
layout(push_constant) uniform Push { uint vertex_word; };
#ifdef CAPTURED
layout(xfb_buffer = 0, xfb_stride = 4, xfb_offset = 0)
#endif
layout(location = 0) flat out uint value;
layout(location = 1) flat out uint instance;

void main()
{
    instance = gl_InstanceIndex;
    bool is_first = gl_VertexIndex == 0 && gl_InstanceIndex == 0;
    value = paints.words[is_first ? vertex_word : 1];
#ifdef STORES
    if (is_first)
        atomicAdd(paints.words[3], 1);
#endif
#ifdef PRINTS
    if (is_first)
        debugPrintfEXT("vertex");
#endif
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1,
                       gl_InstanceIndex == 0 ? 0.5 : 0.25, 1);
}
