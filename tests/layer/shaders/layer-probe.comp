#version 450
// Reads one word through set 1, or through an address, into a slot of the results.
// build: --target-env vulkan1.0 -g
// build uniform: --target-env vulkan1.0 -g -DUNIFORM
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
// build last-push: --target-env vulkan1.0 -g -DLAST_PUSH=120
// build last-push-256: --target-env vulkan1.0 -g -DLAST_PUSH=248
#if defined(UNSIZED)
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
};

#if defined(UNIFORM)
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
