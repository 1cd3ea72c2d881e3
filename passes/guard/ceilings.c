#include "passes/guard/ceilings.h"

#define MAX_DEPTH 3u

/* Sums and products saturate, so where the index could wrap its ceiling is beyond any array. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static spvd_id ceiling_of(struct spvd_guard *g, spvd_id value, uint32_t depth)
{
    struct spvd_builder *b = g->b;
    const uint32_t *def = spvd_def(g->module, value);
    uint32_t op = spvd_inst_op(def);
    spvd_id most = spvd_u32(b, SPVD_MOST_BYTES);
    if (spvd_is_constant(g->module, value))
        return spvd_min(b, spvd_index_value(b, value), most);
    if (op == SpvOpUMod && spvd_is_constant(g->module, def[4]))
        return spvd_min(b, spvd_math_k(b, SpvOpISub, spvd_index_value(b, def[4]), 1), most);
    if ((op != SpvOpIAdd && op != SpvOpIMul) || depth == MAX_DEPTH) {
        int64_t known = spvd_range_at(g->analysis, g->cfg, value, g->rpo).most;
        return spvd_u32(b, (uint32_t)MIN(known, SPVD_MOST_BYTES));
    }
    spvd_id left = ceiling_of(g, def[3], depth + 1);
    spvd_id right = ceiling_of(g, def[4], depth + 1);
    return op == SpvOpIAdd ? spvd_add_bytes(b, left, right, SPVD_MOST_BYTES)
                           : spvd_multiply_bytes(b, left, right);
}

spvd_id spvd_ceiling_of(struct spvd_guard *g, spvd_id index)
{
    if (!index || !(g->b->function->flags & SPVD_FUNCTION_DECODES) ||
        spvd_scalar_bits(g->module, spvd_type_of(g->module, index)) != 32)
        return 0;
    return ceiling_of(g, index, 0);
}
