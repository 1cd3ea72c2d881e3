#include "passes/checks/local/indices.h"

/* Returns false for a type whose length only the driver knows. */
static bool find_length(struct spvd_guard *g, spvd_id type, struct spvd_operand *length)
{
    const uint32_t *def = spvd_def(g->module, type);
    uint32_t op = spvd_inst_op(def);
    if (op == SpvOpTypeVector || op == SpvOpTypeMatrix)
        *length = spvd_literal(def[3]);
    else if (op == SpvOpTypeArray || op == SPVD_OP_TYPE_VECTOR_ID)
        *length = spvd_length_operand(g->rt, def[3]);
    else if (op == SPVD_OP_TYPE_MATRIX_KHR)
        *length = spvd_run_time(spvd_value(g->b, SPVD_OP_MATRIX_LENGTH_KHR, g->b->u32, type));
    else
        return false;
    return true;
}

static bool is_plainly_inside(struct spvd_operand index, struct spvd_operand length)
{
    return index.kind == SPVD_OPERAND_CONSTANT && length.kind == SPVD_OPERAND_CONSTANT &&
           index.word < length.word;
}

spvd_id spvd_test_index(struct spvd_guard *g, struct spvd_site *site, spvd_id type, spvd_id ceiling,
                        struct spvd_operand values[SPVD_FAULT_VALUES])
{
    struct spvd_operand index = values[SPVD_VALUE_WHERE], length;
    if (!find_length(g, type, &length)) {
        spvd_sites_decline(g->sites, *site, "the length that the index runs over is not known");
        return 0;
    }
    if (is_plainly_inside(index, length))
        return 0;
    values[SPVD_VALUE_LIMIT] = length;
    site->offset = index.kind == SPVD_OPERAND_CONSTANT ? index.word : 0;
    site->size = length.kind == SPVD_OPERAND_CONSTANT ? length.word : 0;
    spvd_id is_inside =
        spvd_test(g->b, SpvOpULessThan, spvd_use(g->rt, index), spvd_use(g->rt, length));
    if (ceiling) {
        spvd_id always = spvd_test(g->b, SpvOpULessThan, ceiling, spvd_use(g->rt, length));
        is_inside = spvd_test(g->b, SpvOpLogicalOr, always, is_inside);
    }
    return is_inside;
}

bool spvd_is_proven_inside(struct spvd_guard *g, spvd_id type, spvd_id index, uint32_t rpo)
{
    int64_t length = spvd_fixed_length(g->module, type);
    const uint32_t op = spvd_def_op(g->module, type);
    if (index && !length && (op == SpvOpTypeArray || op == SPVD_OP_TYPE_MATRIX_KHR))
        return spvd_is_below_length(g->analysis, g->cfg, index, rpo, type);
    return index && length && spvd_range_at(g->analysis, g->cfg, index, rpo).most < length;
}

struct spvd_operand spvd_step_index(struct spvd_guard *g, const struct spvd_step *step)
{
    return step->index ? spvd_index_operand(g->rt, step->index) : spvd_index_literal(step->value);
}

bool spvd_may_overrun(struct spvd_guard *g, const struct spvd_step *step)
{
    return !step->member &&
           (step->index
                ? !spvd_is_proven_inside(g, step->container, step->index, g->rpo)
                : (uint64_t)step->value >= (uint64_t)spvd_fixed_length(g->module, step->container));
}

void spvd_foresee_index(struct spvd_guard *g, struct spvd_forecast *forecast, spvd_id type,
                        spvd_id index, int64_t constant)
{
    struct spvd_operand length;
    if (spvd_is_proven_inside(g, type, index, forecast->rpo))
        return;
    spvd_id most = index ? spvd_foresee_bound(forecast, index, SPVD_MOST) : 0;
    if (!forecast->intervals || !find_length(g, type, &length))
        return;
    struct spvd_operand last = index ? spvd_run_time(most) : spvd_index_literal(constant);
    if (!is_plainly_inside(last, length))
        spvd_forecast_require(forecast, spvd_test(g->b, SpvOpULessThan, spvd_use(g->rt, last),
                                                  spvd_use(g->rt, length)));
}
