#include "passes/analysis/subgroups.h"

#include "passes/analysis/calls.h"

struct spvd_subgroups {
    uint32_t operations; /* as the request's flags */
};

/* A capability alone says nothing about a stage, and some compilers declare one for nothing. Only
 * in compute shaders does every device have all of its operations. */
static bool is_stage_proved(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_entry_point *entry = spvd_lone_entry(analysis);
    if (!entry || entry->model == SpvExecutionModelGLCompute)
        return entry;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const struct spvd_function *function = &module->functions.items[i];
        if (!spvd_calls_of(analysis)->reached[i])
            continue;
        SPVD_EACH_INST (module, inst, function->start, function->end)
            if (spvd_inst_op(inst) >= SpvOpGroupNonUniformElect &&
                spvd_inst_op(inst) <= SpvOpGroupNonUniformQuadSwap)
                return true;
    }
    return false;
}

static uint32_t operations_of(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    if (analysis->subgroups)
        return analysis->subgroups->operations;
    uint32_t own = 0;
    if (spvd_has_capability(module, SpvCapabilityGroupNonUniformBallot))
        own |= SPVD_REQUEST_SUBGROUP_BALLOTS;
    if (spvd_has_capability(module, SpvCapabilityGroupNonUniformArithmetic))
        own |= SPVD_REQUEST_SUBGROUP_ARITHMETIC;
    analysis->subgroups = SPVD_NEW(module->context, struct spvd_subgroups, 1);
    return analysis->subgroups->operations =
               analysis->request->flags | (own && is_stage_proved(analysis) ? own : 0);
}

bool spvd_may_add_ballots(struct spvd_analysis *analysis)
{
    return operations_of(analysis) & SPVD_REQUEST_SUBGROUP_BALLOTS;
}

bool spvd_may_add_subgroup_arithmetic(struct spvd_analysis *analysis)
{
    return operations_of(analysis) & SPVD_REQUEST_SUBGROUP_ARITHMETIC;
}
