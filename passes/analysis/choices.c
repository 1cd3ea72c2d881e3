#include "passes/analysis/choices.h"

#include "passes/analysis/calls.h"
#include "passes/analysis/locals.h"

struct arm {
    bool only_computes;
    const uint32_t *store; /* or NULL */
};

static bool computes(struct spvd_analysis *analysis, const uint32_t *inst)
{
    enum spvd_flow flow = spvd_flow_of(analysis, inst);
    uint32_t op_class = spvd_op_info(spvd_inst_op(inst))->op_class;
    return (flow != SPVD_FLOW_NONE && flow < SPVD_FLOW_SHUFFLE) ||
           spvd_inst_op(inst) == SpvOpLoad || op_class == SPVD_CLASS_CHAIN ||
           op_class == SPVD_CLASS_LINE || spvd_is_debug_info(analysis->module, inst);
}

static bool sets_variable(struct spvd_analysis *analysis, const uint32_t *inst)
{
    const struct spvd_local_variable *local =
        spvd_inst_op(inst) == SpvOpStore ? spvd_local_of(analysis, inst[1]) : NULL;
    return spvd_is_followed(local) && local->id == inst[1] &&
           local->storage == SpvStorageClassFunction && spvd_scalars_of(analysis, inst[2]);
}

static struct arm read_arm(struct spvd_analysis *analysis, const struct spvd_cfg *cfg, uint32_t rpo,
                           uint32_t merge)
{
    const struct spvd_node *node = &cfg->nodes[rpo];
    struct arm arm = { .only_computes = true };
    if (rpo == merge)
        return arm;
    arm.only_computes = !node->merge && node->successor_count == 1 && node->successors[0] == merge;
    SPVD_EACH_INST (cfg->module, inst, node->block->body, node->block->tail) {
        if (!arm.store && sets_variable(analysis, inst))
            arm.store = inst;
        else
            arm.only_computes &= computes(analysis, inst);
    }
    return arm;
}

static void mark(struct spvd_analysis *analysis, const uint32_t *inst, spvd_id condition)
{
    const struct spvd_module *module = analysis->module;
    if (inst)
        *spvd_map_at(module->context, analysis->choices, spvd_inst_offset(module, inst)) =
            condition;
}

static void find_choice(struct spvd_analysis *analysis, const struct spvd_cfg *cfg, uint32_t rpo)
{
    const struct spvd_node *node = &cfg->nodes[rpo];
    const uint32_t *branch = spvd_terminator_at(cfg, rpo);
    if (!node->merge || node->is_loop || cfg->nodes[node->merge].is_loop ||
        spvd_inst_op(branch) != SpvOpBranchConditional || node->successor_count != 2)
        return;
    const struct arm yes = read_arm(analysis, cfg, node->successors[0], node->merge),
                     no = read_arm(analysis, cfg, node->successors[1], node->merge);
    if (!yes.only_computes || !no.only_computes ||
        (yes.store ? yes.store[1] : 0) != (no.store ? no.store[1] : 0))
        return;
    const struct spvd_block *end = cfg->nodes[node->merge].block;
    SPVD_EACH_INST (cfg->module, inst, end->start, end->body)
        if (spvd_inst_op(inst) == SpvOpPhi && !spvd_scalars_of(analysis, inst[2]))
            return;
    SPVD_EACH_INST (cfg->module, inst, end->start, end->body)
        if (spvd_inst_op(inst) == SpvOpPhi)
            mark(analysis, inst, branch[1]);
    mark(analysis, branch, branch[1]);
    mark(analysis, yes.store, branch[1]);
    mark(analysis, no.store, branch[1]);
}

spvd_id spvd_choice_at(struct spvd_analysis *analysis, const uint32_t *inst)
{
    const struct spvd_module *module = analysis->module;
    if (!analysis->choices) {
        const struct spvd_calls *calls = spvd_calls_of(analysis);
        analysis->choices = SPVD_NEW(module->context, struct spvd_map, 1);
        for (uint32_t i = 0; i < module->functions.count; i++) {
            const struct spvd_cfg *cfg =
                calls->reached[i] ? spvd_cfg_of(analysis, &module->functions.items[i]) : NULL;
            for (uint32_t rpo = 0; cfg && rpo < cfg->count; rpo++)
                find_choice(analysis, cfg, rpo);
        }
    }
    return spvd_map_get(analysis->choices, spvd_inst_offset(module, inst));
}
