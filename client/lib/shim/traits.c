#include "client/lib/shim/traits.h"

#include <spvd/shader.h>
#include <stdio.h>

#include "common/macros.h"

/* By bit. The opposite of a trait that has no rivals is what a descriptor without it holds. */
static const struct trait {
    const char *name;
    uint32_t rivals;
    const char *opposite;
} traits[] = {
    { "an image", SPVD_TRAIT_KINDS, "an acceleration structure" },
    { "a texel buffer", SPVD_TRAIT_KINDS, "an acceleration structure" },
    { "a buffer", SPVD_TRAIT_KINDS, "an acceleration structure" },
    { "a 1D view", .rivals = SPVD_TRAIT_VIEWS },
    { "a 2D view", .rivals = SPVD_TRAIT_VIEWS },
    { "a 3D view", .rivals = SPVD_TRAIT_VIEWS },
    { "a cube view", .rivals = SPVD_TRAIT_VIEWS },
    { "a 1D array view", .rivals = SPVD_TRAIT_VIEWS },
    { "a 2D array view", .rivals = SPVD_TRAIT_VIEWS },
    { "a cube array view", .rivals = SPVD_TRAIT_VIEWS },
    { "one sample a texel", .rivals = SPVD_TRAIT_SAMPLES },
    { "several samples a texel", .rivals = SPVD_TRAIT_SAMPLES },
    { "floats", .rivals = SPVD_TRAIT_NUMBERS },
    { "signed integers", .rivals = SPVD_TRAIT_NUMBERS },
    { "unsigned integers", .rivals = SPVD_TRAIT_NUMBERS },
    { "a format with atomics", .opposite = "one without" },
    { "a format with depth comparison", .opposite = "one without" },
    { "a sampler that compares", .opposite = "one that does not" },
    { "a sampler that does not compare", .opposite = "one that does" },
    { "normalized coordinates", .opposite = "a sampler with unnormalized ones" },
    { "a structure that has been built", .opposite = "one that never was" },
};

void shim_describe_mismatch(char *text, size_t size, uint32_t needed, uint32_t lacked)
{
    const uint32_t missed = needed & lacked & ((1u << ARRAY_LEN(traits)) - 1);
    const struct trait *wanted = &traits[missed ? __builtin_ctz(missed) : 0];
    const uint32_t held = wanted->rivals & ~lacked;
    snprintf(text, size, "the shader expects %s, and the descriptor holds %s", wanted->name,
             held               ? traits[__builtin_ctz(held)].name
             : wanted->opposite ? wanted->opposite
                                : "something else");
}
