/* operand: a run-time operand that the specification forbids. One that could crash or hang the
 * device is replaced, or its instruction does not run. */
#include "passes/checks/operand/alignment.h"
#include "passes/checks/operand/expect.h"
#include "passes/checks/operand/meshes.h"
#include "passes/checks/operand/rays.h"
#include "passes/guard/forecast.h"

enum { MOST_HIT_KIND = 127, LAST_COMPONENT = 3, GATHERED_COMPONENT_WORD = 5 };

typedef void operand_check(struct spvd_guard *g, const uint32_t *inst);

static void check_assumption(struct spvd_guard *g, const uint32_t *inst)
{
    /* A driver that believed the assumption could remove the test. */
    spvd_drop(g->b, inst);
    spvd_expect_operand(g, inst, inst[1], spvd_literal(SPVD_FALSE_ASSUMPTION), 0, 0);
}

static void expect_at_most(struct spvd_guard *g, const uint32_t *inst, uint32_t word, uint32_t most,
                           enum spvd_operand_fault what)
{
    struct spvd_builder *b = g->b;
    spvd_cursor_before(b, inst);
    spvd_id value = spvd_index_value(b, inst[word]), limit = spvd_u32(b, most);
    spvd_expect_operand(g, inst, spvd_test(b, SpvOpULessThanEqual, value, limit),
                        spvd_literal(what), value, limit);
}

static void check_hit_kind(struct spvd_guard *g, const uint32_t *inst)
{
    expect_at_most(g, inst, 4, MOST_HIT_KIND, SPVD_HIT_KIND);
}

/* The component has to stay a constant. A driver's compiler may crash on a large one. */
static void check_gather(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    const spvd_id component = inst[GATHERED_COMPONENT_WORD];
    expect_at_most(g, inst, GATHERED_COMPONENT_WORD, LAST_COMPONENT, SPVD_GATHER_COMPONENT);
    if (spvd_is_constant(g->module, component))
        spvd_replace_operand(
            g, GATHERED_COMPONENT_WORD,
            spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpSpecConstantOp, b->u32,
                           SPVD_WORDS(SpvOpBitwiseAnd, component, spvd_u32(b, LAST_COMPONENT))));
}

static bool may_exceed(const struct spvd_module *module, spvd_id id, int64_t most)
{
    return spvd_may_lie_in(module, id, most + 1, INT64_MAX) ||
           spvd_may_lie_in(module, id, INT64_MIN, -1);
}

/* NULL for an instruction with nothing to check. */
static operand_check *check_for(const struct spvd_module *module, const uint32_t *inst)
{
    switch (spvd_inst_op(inst)) {
    case SpvOpAssumeTrueKHR:
        return check_assumption;
    case SpvOpReportIntersectionKHR:
        return may_exceed(module, inst[4], MOST_HIT_KIND) ? check_hit_kind : NULL;
    case SpvOpImageGather:
    case SpvOpImageSparseGather:
        return may_exceed(module, inst[GATHERED_COMPONENT_WORD], LAST_COMPONENT) ? check_gather
                                                                                 : NULL;
    default:
        return spvd_starts_ray(inst)                  ? spvd_check_ray
               : spvd_has_mesh_operands(module, inst) ? spvd_check_mesh_operands
               : spvd_needs_alignment(inst)           ? spvd_check_alignment
                                                      : NULL;
    }
}

static void check_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    operand_check *check = check_for(g->module, inst);
    if (check)
        check(g, inst);
}

static void refuse_fast_loop(struct spvd_guard *g, struct spvd_forecast *forecast,
                             const uint32_t *inst)
{
    forecast->is_refused |= check_for(g->module, inst) != NULL;
}

const struct spvd_hooks spvd_operand_hooks = {
    .foresee = refuse_fast_loop,
    .classes = SPVD_CLASS_BIT(OTHER) | SPVD_CLASS_BIT(ACCESS) | SPVD_CLASS_BIT(TERMINATE),
    .instruction = check_instruction,
    .block_end = spvd_check_task_launch,
};
