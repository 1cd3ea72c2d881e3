#include "passes/analysis/halves.h"

#include "passes/analysis/access.h"

static bool leaves_buffers_alone(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    if (op == SpvOpStore)
        return spvd_kind_of(module, inst[1]) == SPVD_KIND_LOCAL;
    if (op == SpvOpExtInst)
        return !spvd_writes_second_result(module, inst);
    return op == SpvOpLoad || info->flags & SPVD_OP_PURE || info->op_class == SPVD_CLASS_CHAIN ||
           info->op_class == SPVD_CLASS_LINE;
}

/* since is the last instruction at which memory may have changed. */
static enum spvd_half_use use_by(const struct spvd_module *module, const uint32_t *user,
                                 spvd_id value, const uint32_t *since)
{
    const uint32_t *load = spvd_def(module, value);
    if (spvd_inst_op(user) == SpvOpFConvert)
        return spvd_scalar_bits(module, user[1]) >= 32 ? SPVD_HALF_WIDENED : SPVD_HALF_KEPT;
    bool can_reload = spvd_inst_op(load) == SpvOpLoad && load > since &&
                      !(spvd_inst_word(load, 4) & SpvMemoryAccessVolatileMask);
    return spvd_inst_op(user) == SpvOpStore && can_reload ? SPVD_HALF_COPIED : SPVD_HALF_KEPT;
}

static void find_uses(const struct spvd_module *module, struct spvd_map *uses)
{
    const uint32_t *since = module->words;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count) {
        uint32_t op = spvd_inst_op(inst);
        spvd_id value = op == SpvOpStore                               ? inst[2]
                        : op == SpvOpFConvert || op == SpvOpCopyObject ? inst[3]
                                                                       : 0;
        if (value && spvd_info(module, spvd_type_of(module, value))->flags & SPVD_ID_STORAGE_ONLY) {
            uint32_t use = use_by(module, inst, value, since);
            uint32_t *most = spvd_map_at(module->context, uses, value);
            *most = MAX(*most, use);
        }
        if (!leaves_buffers_alone(module, inst))
            since = inst;
    }
}

enum spvd_half_use spvd_half_use_of(struct spvd_analysis *analysis, spvd_id value)
{
    if (!analysis->halves) {
        analysis->halves = SPVD_NEW(analysis->module->context, struct spvd_map, 1);
        find_uses(analysis->module, analysis->halves);
    }
    return (enum spvd_half_use)spvd_map_get(analysis->halves, value);
}
