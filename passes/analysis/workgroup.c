#include "passes/analysis/workgroup.h"

#include "passes/analysis/calls.h"

#define AXES 3u
/* Far beyond any device's, and small enough to multiply. */
#define MAX_SIDE 0x10000

struct spvd_workgroup {
    bool is_known;
    const uint32_t *size; /* see spvd_workgroup_sides */
    uint32_t sides[AXES]; /* the longest of any entry point */
};

static void widen(const struct spvd_module *module, struct spvd_workgroup *workgroup,
                  const uint32_t *inst, bool has_ids)
{
    for (uint32_t axis = 0; axis < AXES; axis++) {
        uint32_t word = spvd_inst_word(inst, 3 + axis);
        int64_t side = word;
        if ((has_ids && !spvd_constant_value(module, word, &side)) || side < 1 || side > MAX_SIDE)
            workgroup->is_known = false;
        else
            workgroup->sides[axis] = MAX(workgroup->sides[axis], (uint32_t)side);
    }
}

static const struct spvd_workgroup *workgroup_of(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    if (analysis->workgroup)
        return analysis->workgroup;
    struct spvd_workgroup *workgroup = SPVD_NEW(module->context, struct spvd_workgroup, 1);
    workgroup->is_known = true;
    uint32_t sized_entry_points = 0;
    const struct spvd_entry_point *lone = spvd_lone_entry(analysis);
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_ENTRY_POINTS],
                    module->section_ends[SPVD_SECTION_GLOBALS]) {
        uint32_t op = spvd_inst_op(inst);
        if ((op == SpvOpExecutionMode && inst[2] == SpvExecutionModeLocalSize) ||
            (op == SpvOpExecutionModeId && inst[2] == SpvExecutionModeLocalSizeId)) {
            widen(module, workgroup, inst, op == SpvOpExecutionModeId);
            sized_entry_points++;
            workgroup->size = lone && inst[1] == lone->function ? inst : workgroup->size;
        } else if (spvd_op_info(op)->op_class == SPVD_CLASS_CONSTANT &&
                   spvd_has_built_in(module, spvd_inst_result(inst), SpvBuiltInWorkgroupSize)) {
            /* It overrides the execution modes. */
            widen(module, workgroup, inst, true);
            workgroup->size = lone && spvd_has_workgroups(lone) ? inst : NULL;
            workgroup->is_known &= op == SpvOpConstantComposite || op == SpvOpSpecConstantComposite;
        }
    }
    workgroup->is_known &= sized_entry_points == module->entry_points.count;
    return analysis->workgroup = workgroup;
}

const uint32_t *spvd_workgroup_sides(struct spvd_analysis *analysis)
{
    const uint32_t *size = workgroup_of(analysis)->size;
    return size && spvd_inst_words(size) == 3 + AXES && spvd_inst_op(size) != SpvOpSpecConstantOp
               ? size
               : NULL;
}

uint32_t spvd_most_local_id(struct spvd_analysis *analysis, spvd_id id)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t *def = spvd_def(module, id);
    int64_t axis = AXES;
    if (spvd_inst_op(def) == SpvOpCompositeExtract && spvd_inst_words(def) == 5) {
        axis = def[4];
        def = spvd_def(module, def[3]);
    }
    if (spvd_inst_op(def) != SpvOpLoad)
        return UINT32_MAX;
    spvd_id variable = def[3];
    const uint32_t *chain = spvd_def(module, variable);
    if (spvd_inst_op(chain) == SpvOpAccessChain && spvd_inst_words(chain) == 5 &&
        spvd_constant_value(module, chain[4], &axis))
        variable = chain[3];
    uint32_t built_in;
    if (!spvd_find_decoration(module, variable, SPVD_NO_MEMBER, SpvDecorationBuiltIn, &built_in) ||
        !workgroup_of(analysis)->is_known)
        return UINT32_MAX;
    const uint32_t *sides = workgroup_of(analysis)->sides;
    if (built_in == SpvBuiltInLocalInvocationIndex)
        return (uint32_t)MIN((uint64_t)sides[0] * sides[1] * sides[2] - 1, UINT32_MAX);
    return built_in == SpvBuiltInLocalInvocationId && (uint64_t)axis < AXES ? sides[axis] - 1
                                                                            : UINT32_MAX;
}
