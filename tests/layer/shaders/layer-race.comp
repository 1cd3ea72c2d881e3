#version 450
// Rotates twelve words by as much as a later one says, which is a race if the source is the target.
// build: --target-env vulkan1.0 -g
// build address: --target-env vulkan1.2 -g -DADDRESS
// build image: --target-env vulkan1.0 -g -DIMAGE
// build texels: --target-env vulkan1.0 -g -DTEXELS
#extension GL_EXT_buffer_reference : enable
layout(local_size_x = 12) in;

#if defined(IMAGE)
layout(binding = 0, r32ui) readonly uniform uimage2D source;
layout(binding = 1, r32ui) writeonly uniform uimage2D target;
#define READ(i) imageLoad(source, ivec2((i) % 4u, (i) / 4u)).x
#define WRITE(i, value) imageStore(target, ivec2((i) % 4u, (i) / 4u), uvec4(value))
#elif defined(TEXELS)
layout(binding = 0, r32ui) readonly uniform uimageBuffer source;
layout(binding = 1, r32ui) writeonly uniform uimageBuffer target;
#define READ(i) imageLoad(source, int(i)).x
#define WRITE(i, value) imageStore(target, int(i), uvec4(value))
#else
layout(binding = 1) writeonly buffer Target { uint target[]; };
#define WRITE(i, value) target[i] = value
#ifdef ADDRESS
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Source { uint words[]; };
#define READ(i) source.words[i]
#else
layout(binding = 0) readonly buffer Source { uint source[]; };
#define READ(i) source[i]
#endif
#endif

layout(push_constant) uniform Push {
    uint stride, first;
#ifdef ADDRESS
    Source source;
#endif
};

void main()
{
    uint value = READ((gl_LocalInvocationIndex + 1u) % 12u);
    uint place = (gl_LocalInvocationIndex + READ(15u)) % 12u;
    WRITE(first + stride * place, value);
}
