#include "variant_pipelines.h"

#include "client/layer/vk/chain.h"
#include "replacements.h"
#include "variant_states.h"

enum { MOST_STAGES = 5 };

/* A stage that differs from the pipeline's own. */
struct change {
    VkPipelineShaderStageCreateInfo *stage;
    struct shader_source source;
};

struct variant_plan {
    struct instrumenter *instrumenter;
    struct spvd_arena *arena;
    struct executable *executable;
    VkGraphicsPipelineCreateInfo infos[VARIANT_COUNT];
    VkPipelineShaderStageCreateInfo stages[VARIANT_COUNT][MOST_STAGES];
    struct change changes[VARIANT_COUNT * MOST_STAGES];
    uint32_t change_count;
    struct variants made;
};

/* What is added to a stage's request; 0 keeps the pipeline's own code. The stages before the
 * fragment shader report in the draw itself, so its geometry is that of any other pipeline. */
static uint32_t flags_for(enum variant variant, const struct shader_source *source)
{
    static const uint32_t of_fragments[VARIANT_COUNT] = {
        [VARIANT_EARLY] = SPVD_REQUEST_EARLY_DESPITE_DISCARD,
        [VARIANT_PROBE] = SPVD_REQUEST_EARLY_DESPITE_DISCARD | SPVD_REQUEST_ZERO_OUTPUTS,
        [VARIANT_QUIET] = SPVD_REQUEST_NO_REPORTS,
    };
    if (source->stage == VK_SHADER_STAGE_FRAGMENT_BIT)
        return of_fragments[variant];
    return variant == VARIANT_PROBE && !(source->result_flags & SPVD_RESULT_UNCHANGED)
               ? SPVD_REQUEST_NO_REPORTS
               : 0;
}

static bool gains_by_variants(const struct shader_source *sources, uint32_t count)
{
    bool is_late = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!(sources[i].result_flags & SPVD_RESULT_REPEATABLE))
            return false;
        is_late |= !!(sources[i].result_flags & SPVD_RESULT_LATE_TESTS);
    }
    return is_late && count <= MOST_STAGES;
}

/* False if the daemon has yet to finish one of its stages. */
static bool send_stages(struct variant_plan *plan, enum variant variant,
                        const struct shader_source *sources)
{
    VkGraphicsPipelineCreateInfo *info = &plan->infos[variant];
    bool is_ready = true;
    for (uint32_t i = 0; i < info->stageCount; i++) {
        plan->stages[variant][i] = info->pStages[i];
        uint32_t flags = flags_for(variant, &sources[i]);
        if (!flags)
            continue;
        struct change *change = &plan->changes[plan->change_count++];
        *change = (struct change){ &plan->stages[variant][i], sources[i] };
        change->source.flags |= flags;
        is_ready &= shader_send(plan->instrumenter, plan->executable->layout, &change->source);
    }
    info->pStages = plan->stages[variant];
    return is_ready;
}

struct variant_plan *variants_plan(struct instrumenter *instrumenter, struct spvd_arena *arena,
                                   const VkGraphicsPipelineCreateInfo *info, uint64_t flags,
                                   struct executable *executable,
                                   const struct shader_source *sources)
{
    if (flags & (VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | PIPELINE_CREATE_INDIRECT_BINDABLE) ||
        !gains_by_variants(sources, info->stageCount))
        return NULL;
    struct variant_plan *plan = spvd_arena_zalloc(arena, 1, sizeof(*plan));
    if (!plan)
        return NULL;
    plan->instrumenter = instrumenter;
    plan->arena = arena;
    plan->executable = executable;
    variant_states_describe(instrumenter->state->gpu, arena, info, plan->infos,
                            plan->made.is_dynamic);
    bool is_ready = true;
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
        is_ready &= send_stages(plan, variant, sources);
    bool may_wait = !(flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
    if (plan->change_count > 0 && (is_ready || may_wait))
        return plan;
    variant_plan_release(plan);
    return NULL;
}

static bool replace_stages(struct variant_plan *plan, struct replacements *replacements)
{
    for (uint32_t i = 0; i < plan->change_count; i++) {
        struct change *change = &plan->changes[i];
        struct spvd_result *result = shader_instrument_variant(
            plan->instrumenter, plan->executable->layout, &change->source);
        if (!result || !replacements_add(replacements, change->stage, result)) {
            spvd_result_free(result);
            return false;
        }
    }
    return true;
}

void variants_create(struct variant_plan *plan, VkPipelineCache cache)
{
    const struct gpu *gpu = plan->instrumenter->state->gpu;
    struct replacements replacements = { .gpu = gpu, .arena = plan->arena };
    bool has_all = replace_stages(plan, &replacements);
    /* One at a time: Khronos' layer 1.4.341 mixes up the inline modules of a batch, and crashes. */
    for (size_t i = 0; has_all && i < VARIANT_COUNT; i++)
        has_all = plan->infos[i].stageCount == 0 ||
                  gpu->next.CreateGraphicsPipelines(gpu->handle, cache, 1, &plan->infos[i], NULL,
                                                    &plan->made.pipelines[i]) == VK_SUCCESS;
    if (has_all)
        plan->executable->variants = plan->made;
    else
        variants_destroy(&plan->made, gpu);
    replacements_release(&replacements);
}

void variant_plan_release(struct variant_plan *plan)
{
    for (uint32_t i = 0; plan && i < plan->change_count; i++)
        shader_source_release(&plan->changes[i].source);
}
