#version 450
// Touches `second` words, bytes or texels from `first` on; or the level `first` of the layer `second`.
// build: --target-env vulkan1.2 -g
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_8bit_storage : require
#include "layer-contents.glsl"
layout(local_size_x = 64) in;

struct Pair { uint set, unset; };
layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
layout(binding = 0) buffer Pairs { Pair pairs[]; };
layout(binding = 3, r32f) uniform image2DArray stored;
layout(binding = 4, r32ui) uniform uimageBuffer texels;
shared uint tile[64];

Pair half_set()
{
    Pair pair;
    pair.set = 1u;
    if (verb == 99u)
        pair.unset = 2u;
    return pair;
}

void main()
{
    uint own = gl_GlobalInvocationID.x, i = first + own, seen = 0u;
    if (verb == 14u) {
        tile[own] = words[i]; // stage
        barrier();
        seen = own < second ? tile[63u - own] : 0u;
    }
    switch (own < (verb < 10u ? second : 1u) ? verb : 99u) {
    case 0u: seen = words[i]; break; // read
    case 1u: words[i] = 0u; break;
    case 2u: seen = address.words[i]; break; // load
    case 3u: address.words[i] = 0u; break;
    case 4u: seen = uint(bytes[i]); break; // read-bytes
    case 5u: bytes[i] = uint8_t(verb); break;
    case 6u: seen = imageLoad(texels, int(i)).x; break; // read-texels
    case 7u: imageStore(texels, int(i), uvec4(0)); break;
    case 8u: atomicAdd(words[i], 1u); break; // add
    case 9u: pairs[i] = half_set(); break;
    case 10u: seen = floatBitsToUint(textureLod(sampled, vec3(0.5, 0.5, second), first).x); break; // sample
    case 11u: seen = floatBitsToUint(texelFetch(sampled, ivec3(0, 0, second), int(first)).x); break; // fetch
    case 12u: seen = floatBitsToUint(imageLoad(stored, ivec3(first, 0, second)).x); break; // read-image
    case 13u: imageStore(stored, ivec3(first, 0, second), vec4(0)); break;
    }
    if (seen == 0xdeadbeefu) // use
        results[own] = seen;
}
