#version 450
// Reads one word through set 1, or through an address, into a slot of the results.
// build: --target-env vulkan1.0 -g
// build uniform: --target-env vulkan1.0 -g -DUNIFORM
// build lone: --target-env vulkan1.0 -g -DLONE
// build unsized: --target-env vulkan1.2 -g -DUNSIZED
// build every: --target-env vulkan1.2 -g -DUNSIZED -DEVERY
// build image: --target-env vulkan1.0 -g -DIMAGE
// build volume: --target-env vulkan1.0 -g -DVOLUME
// build layers: --target-env vulkan1.0 -g -DLAYERS
// build samples: --target-env vulkan1.0 -g -DSAMPLES
// build size: --target-env vulkan1.0 -g -DSIZE
// build separate: --target-env vulkan1.0 -g -DSEPARATE
// build texel: --target-env vulkan1.0 -g -DTEXEL
// build address: --target-env vulkan1.2 -g -DADDRESS
// build pointer: --target-env vulkan1.2 -g -DADDRESS -DPOINTER
// build printf: --target-env vulkan1.3 -g -DPRINTF
// build direct: --target-env vulkan1.3 -g -DDIRECT
// build direct-odd: --target-env vulkan1.3 -g -DDIRECT -DODD
// build direct-member: --target-env vulkan1.3 -g -DDIRECT -DMEMBER
// build direct-moved: --target-env vulkan1.3 -g -DDIRECT -DMEMBER -DMOVED
// build direct-uniform: --target-env vulkan1.3 -g -DDIRECT -DUNIFORM
// build direct-texel: --target-env vulkan1.3 -g -DDIRECT -DTEXEL
// build direct-separate: --target-env vulkan1.3 -g -DDIRECT -DSEPARATE
// build direct-atomic: --target-env vulkan1.3 -g -DDIRECT -DATOMIC
// build no-lines: --target-env vulkan1.0
// build stripped: --target-env vulkan1.0 -g0
// build last-push: --target-env vulkan1.0 -g -DLAST_PUSH=120
// build last-push-256: --target-env vulkan1.0 -g -DLAST_PUSH=248
#if defined(DIRECT)
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
#if defined(MEMBER)
#extension GL_EXT_structured_descriptor_heap : require
#endif
#elif defined(UNSIZED)
#extension GL_EXT_nonuniform_qualifier : require
#elif defined(ADDRESS)
#extension GL_EXT_buffer_reference_uvec2 : require
#elif defined(PRINTF)
#extension GL_EXT_debug_printf : require
#endif

layout(local_size_x = 1) in;
layout(set = 0, binding = 0) writeonly buffer Results { uint results[]; };

layout(push_constant) uniform Push {
    uint slot;
#if defined(LAST_PUSH)
    layout(offset = LAST_PUSH) uint element;
#else
    uint element;
#endif
    uint word;
#if defined(MOVED)
    layout(offset = 20) uint inputs_at;
#endif
};

#if defined(DIRECT) && defined(UNIFORM)
layout(descriptor_heap) uniform Input { uvec4 rows[16]; } blocks[];
#define VALUE blocks[element].rows[word / 4][word % 4]
#elif defined(DIRECT) && defined(TEXEL)
layout(descriptor_heap) uniform utextureBuffer texels[];
#define VALUE texelFetch(texels[element], int(word)).x
#elif defined(DIRECT) && defined(SEPARATE)
layout(descriptor_heap) uniform utexture2D pictures[];
layout(descriptor_heap) uniform sampler samplers[];
#define VALUE textureLod(usampler2D(pictures[element], samplers[0]), vec2(0.5), 0).x
#elif defined(DIRECT) && defined(ATOMIC)
layout(descriptor_heap, r32ui) uniform uimage2D pictures[];
#define VALUE imageAtomicAdd(pictures[element], ivec2(word == 13 ? 0 : 99), 1u)
#elif defined(DIRECT) && defined(ODD)
layout(descriptor_heap, descriptor_stride = 1) readonly buffer Input { uint words[]; } inputs[];
#define VALUE inputs[element | 1].words[word]
#elif defined(DIRECT) && defined(MOVED)
layout(descriptor_heap, heap_offset = inputs_at) readonly buffer Input { uint words[]; } inputs[];
#define VALUE inputs[2].words[word]
#elif defined(DIRECT) && defined(MEMBER)
layout(descriptor_heap, heap_offset = 1024) readonly buffer Input { uint words[]; } inputs[];
#define VALUE inputs[2].words[word]
#elif defined(DIRECT)
layout(descriptor_heap) readonly buffer Input { uint words[]; } inputs[];
#define VALUE inputs[element].words[word]
#elif defined(UNIFORM)
layout(set = 1, binding = 0) uniform Input { uvec4 rows[16]; } block;
#define VALUE block.rows[word / 4][word % 4]
#elif defined(UNSIZED)
layout(set = 1, binding = 0) readonly buffer Input { uint words[]; } inputs[];
#if defined(EVERY)
#define THREE(i) inputs[i].words[word] + inputs[i + 1].words[word] + inputs[i + 2].words[word]
#define VALUE THREE(0) + THREE(3) + THREE(6) + THREE(9)
#else
#define VALUE inputs[element].words[word]
#endif
#elif defined(LONE)
layout(set = 1, binding = 0) readonly buffer Input { uint words[]; } lone;
#define VALUE lone.words[word - 2]
#elif defined(IMAGE)
layout(set = 1, binding = 0) uniform usampler2D picture;
#define VALUE textureLod(picture, vec2(0.5), 0).x
#elif defined(VOLUME)
layout(set = 1, binding = 0) uniform usampler3D picture;
#define VALUE uint(textureSize(picture, 0).x)
#elif defined(LAYERS)
layout(set = 1, binding = 0) uniform usampler2DArray picture;
#define VALUE uint(textureSize(picture, 0).x)
#elif defined(SAMPLES)
layout(set = 1, binding = 0) uniform usampler2DMS picture;
#define VALUE uint(textureSize(picture).x)
#elif defined(SIZE)
layout(set = 1, binding = 0) uniform sampler2D picture;
#define VALUE uint(textureSize(picture, 0).x)
#elif defined(SEPARATE)
layout(set = 1, binding = 0) uniform utexture2D picture;
layout(set = 1, binding = 1) uniform sampler nearest;
#define VALUE textureLod(usampler2D(picture, nearest), vec2(0.5), 0).x
#elif defined(TEXEL)
layout(set = 1, binding = 0) uniform usamplerBuffer texels;
#define VALUE texelFetch(texels, int(word)).x
#elif defined(ADDRESS)
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
#if defined(POINTER)
layout(set = 1, binding = 0) readonly buffer Input { Word pointer; };
#define VALUE pointer.value
#else
#define VALUE Word(uvec2(word, element)).value
#endif
#else
layout(set = 1, binding = 0) readonly buffer Input { uint words[]; } inputs[4];
#define VALUE inputs[element].words[word]
#endif

void main()
{
    uint value = VALUE;
#if defined(PRINTF)
    debugPrintfEXT("slot %u holds %u", slot, value);
#endif
    results[slot] = value;
}
