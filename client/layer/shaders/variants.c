#include "variants.h"

void variants_destroy(struct variants *variants, enum object_kind kind)
{
    const struct gpu *gpu = variants->gpu;
    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        uint64_t handle = variants->handles[i];
        if (handle && kind == OBJECT_PIPELINE)
            gpu->next.DestroyPipeline(gpu->handle, (VkPipeline)handle, NULL);
        else if (handle)
            gpu->next.DestroyShaderEXT(gpu->handle, (VkShaderEXT)handle, NULL);
        variants->handles[i] = 0;
    }
}

/* Each variant is one more compilation, so only the likeliest draw is served. */
bool variant_is_worth_having(enum variant variant, struct draw_traits traits)
{
    uint32_t likely = draw_traits_likely(traits);
    return variant == VARIANT_EARLY ? gains_by_early_tests(likely)
                                    : variant != VARIANT_OWN && gains_by_probe(likely);
}

struct variant_shaders *variant_shaders_send(struct instrumenter *instrumenter,
                                             struct spvd_arena *arena, const struct layout *layout,
                                             const struct shader_source *source,
                                             struct draw_traits traits)
{
    static const uint32_t flags[VARIANT_COUNT] = {
        [VARIANT_EARLY] = SPVD_REQUEST_EARLY_DESPITE_DISCARD,
        [VARIANT_PROBE] = SPVD_REQUEST_EARLY_DESPITE_DISCARD | SPVD_REQUEST_ZERO_OUTPUTS,
        [VARIANT_QUIET] = SPVD_REQUEST_NO_REPORTS,
    };
    bool is_early = variant_is_worth_having(VARIANT_EARLY, traits);
    bool is_probed = variant_is_worth_having(VARIANT_PROBE, traits) &&
                     instrumenter->state->gpu->limits.maxColorAttachments <= MOST_COLOUR_MASKS;
    if (!(source->outcome.result_flags & SPVD_RESULT_LATE_TESTS) || (!is_early && !is_probed))
        return NULL;
    struct variant_shaders *shaders = spvd_arena_alloc(arena, 1, sizeof(*shaders));
    if (!shaders)
        return NULL;
    const enum variant first = is_early ? VARIANT_EARLY : VARIANT_PROBE;
    const enum variant end = is_early ? VARIANT_PROBE : VARIANT_PLAIN;
    *shaders = (struct variant_shaders){
        .instrumenter = instrumenter,
        .layout = layout,
        .first = first,
        .end = end,
        .are_ready = true,
    };
    for (enum variant variant = first; variant < end; variant++) {
        shaders->sources[variant] = *source;
        shaders->sources[variant].flags |= flags[variant];
        shaders->are_ready &= shader_send(instrumenter, layout, &shaders->sources[variant]);
    }
    return shaders;
}

struct spvd_result *variant_shader_take(struct variant_shaders *shaders, enum variant variant)
{
    return shader_instrument_variant(shaders->instrumenter, shaders->layout,
                                     &shaders->sources[variant]);
}

void variant_shaders_release(struct variant_shaders *shaders)
{
    for (size_t i = 0; shaders && i < VARIANT_COUNT; i++)
        shader_source_release(&shaders->sources[i]);
}
