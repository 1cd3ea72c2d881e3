#include "draws.h"

static const struct executable *executable_of(const struct bindings *bindings)
{
    return bindings->points[POINT_GRAPHICS].executable;
}

static void bind_variant(struct bindings *bindings, enum variant variant)
{
    const struct executable *pipeline = executable_of(bindings);
    if (bindings->points[POINT_GRAPHICS].variant == variant)
        return;
    bindings->points[POINT_GRAPHICS].variant = variant;
    bindings->target.gpu->next.CmdBindPipeline(
        bindings->target.handle, VK_PIPELINE_BIND_POINT_GRAPHICS,
        variant == VARIANT_OWN ? (VkPipeline)pipeline->object.handle
                               : pipeline->variants.pipelines[variant]);
}

/* A query would count the fragments that early tests let in, and all that a probe does. */
static enum variant choose(const struct draws *draws, const struct variants *variants)
{
    const bool *is_dynamic = variants->is_dynamic;
    if (draws->active_queries > 0)
        return VARIANT_OWN;
    if (!variants->pipelines[VARIANT_PROBE])
        return variants->pipelines[VARIANT_EARLY] ? VARIANT_EARLY : VARIANT_OWN;
    bool hides_nothing = is_dynamic[DEPTH_TEST_ENABLE] && !draws->states[DEPTH_TEST_ENABLE];
    bool may_miss = is_dynamic[DEPTH_COMPARE_OP] && defeats_probe(draws->states[DEPTH_COMPARE_OP]);
    return hides_nothing || may_miss ? VARIANT_OWN : VARIANT_PROBE;
}

bool draws_begin_probe(const struct draws *draws, struct bindings *bindings)
{
    const struct executable *pipeline = executable_of(bindings);
    if (!pipeline)
        return false;
    bind_variant(bindings, choose(draws, &pipeline->variants));
    return bindings->points[POINT_GRAPHICS].variant == VARIANT_PROBE;
}

void draws_end_probe(const struct draws *draws, struct bindings *bindings)
{
    const struct command_target *target = &bindings->target;
    const bool *is_dynamic = executable_of(bindings)->variants.is_dynamic;
    bind_variant(bindings, VARIANT_QUIET);
    if (is_dynamic[DEPTH_WRITE_ENABLE])
        target->gpu->next.CmdSetDepthWriteEnable(target->handle, draws->states[DEPTH_WRITE_ENABLE]);
    if (is_dynamic[STENCIL_TEST_ENABLE])
        target->gpu->next.CmdSetStencilTestEnable(target->handle,
                                                  draws->states[STENCIL_TEST_ENABLE]);
}

void draws_bind_own(struct bindings *bindings)
{
    bind_variant(bindings, VARIANT_OWN);
}
