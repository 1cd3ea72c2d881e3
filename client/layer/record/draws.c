#include "draws.h"

static uint64_t handle_of(const struct executable *executable, enum variant variant)
{
    return variant_handle(&executable->variants, variant, executable->object.handle);
}

static void bind_shader_objects(const struct command_target *target, const struct bind_point *point)
{
    VkShaderStageFlagBits stages[SHADER_OBJECT_STAGES];
    VkShaderEXT shaders[SHADER_OBJECT_STAGES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < SHADER_OBJECT_STAGES; i++) {
        if (!point->executables[i] || !point->executables[i]->variants.gpu)
            continue;
        stages[count] = 1U << i;
        shaders[count++] = (VkShaderEXT)handle_of(point->executables[i], point->variant);
    }
    if (count > 0)
        target->gpu->next.CmdBindShadersEXT(target->handle, count, stages, shaders);
}

static void bind_variant(struct bindings *bindings, enum variant variant)
{
    const struct command_target *target = &bindings->target;
    struct bind_point *point = &bindings->points[POINT_GRAPHICS];
    if (point->variant == variant)
        return;
    point->variant = variant;
    if (point->executable_count == SHADER_OBJECT_STAGES)
        bind_shader_objects(target, point);
    else
        target->gpu->next.CmdBindPipeline(target->handle, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                          (VkPipeline)handle_of(point->executable, variant));
}

/* Of what holds the fragment shader; NULL if it has none. */
static const struct variants *variants_of(const struct bind_point *point)
{
    const struct executable *owner = bind_point_fragment_owner(point);
    return owner && has_variants(&owner->variants) ? &owner->variants : NULL;
}

static uint32_t traits_now(const struct draws *draws, const struct bind_point *point)
{
    uint32_t now = draws->traits & variants_of(point)->traits.dynamic;
    for (uint32_t i = 0; i < point->executable_count; i++)
        now |= point->executables[i] ? point->executables[i]->variants.traits.fixed : 0;
    return now | (draws->active_queries > 0 ? IS_QUERIED : 0);
}

/* Those that are dynamic. A probe's pipeline has the others off. */
static void switch_writes(const struct draws *draws, const struct bindings *bindings,
                          uint32_t traits, bool on)
{
    static const VkColorComponentFlags masked[MOST_COLOUR_MASKS];
    const struct command_target *target = &bindings->target;
    const struct bind_point *point = &bindings->points[POINT_GRAPHICS];
    uint32_t dynamic = variants_of(point)->traits.dynamic;
    if (dynamic & traits & WRITES_DEPTH)
        target->gpu->next.CmdSetDepthWriteEnable(target->handle, on);
    if (dynamic & TESTS_STENCIL && writes_stencil(traits))
        target->gpu->next.CmdSetStencilTestEnable(target->handle, on);
    if (dynamic & HAS_COLOUR_MASKS && draws->colour_mask_count > 0)
        target->gpu->next.CmdSetColorWriteMaskEXT(target->handle, 0, draws->colour_mask_count,
                                                  on ? draws->colour_masks : masked);
}

bool draws_begin_probe(const struct draws *draws, struct bindings *bindings)
{
    const struct bind_point *point = &bindings->points[POINT_GRAPHICS];
    const struct variants *variants = variants_of(point);
    if (!variants || point->variant == VARIANT_PLAIN)
        return false;
    uint32_t traits = traits_now(draws, point);
    if (variants->handles[VARIANT_PROBE] && gains_by_probe(traits)) {
        bool probes = !bind_point_is_skipped(point);
        bind_variant(bindings, probes ? VARIANT_PROBE : VARIANT_QUIET);
        if (probes)
            switch_writes(draws, bindings, traits, false);
        return probes;
    }
    bool is_early = variants->handles[VARIANT_EARLY] && gains_by_early_tests(traits);
    bind_variant(bindings, is_early ? VARIANT_EARLY : VARIANT_OWN);
    return false;
}

void draws_end_probe(const struct draws *draws, struct bindings *bindings)
{
    bind_variant(bindings, VARIANT_QUIET);
    switch_writes(draws, bindings, traits_now(draws, &bindings->points[POINT_GRAPHICS]), true);
}

void draws_bind_own(struct bindings *bindings)
{
    bind_variant(bindings, VARIANT_OWN);
}

void draws_choose_plain(struct bindings *bindings, bool is_plain)
{
    if (is_plain || bindings->points[POINT_GRAPHICS].variant == VARIANT_PLAIN)
        bind_variant(bindings, is_plain ? VARIANT_PLAIN : VARIANT_OWN);
}
