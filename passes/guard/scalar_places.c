#include "passes/guard/scalar_places.h"

#include "passes/analysis/scalars.h"

/* Beyond this depth of arrays, an element is taken to have as many scalars as any value may. That
 * mixes up shadows, but keeps every access inside its array. */
#define MAX_SPECIALIZED_DEPTH 8

static spvd_id count_to_depth(struct spvd_guard *g, spvd_id type, int depth)
{
    struct spvd_builder *b = g->b;
    uint32_t count = spvd_scalars_in(g->analysis, type);
    if (count != SPVD_SPECIALIZED_SCALARS)
        return spvd_u32(b, count);
    if (depth == 0)
        return spvd_u32(b, SPVD_MAX_VALUE_SCALARS);
    spvd_id known = spvd_map_get(&g->scalar_counts, type);
    if (known)
        return known;
    const uint32_t *array = spvd_def(g->module, type);
    spvd_id each = count_to_depth(g, array[2], depth - 1);
    known = spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpSpecConstantOp, b->u32,
                           SPVD_WORDS(SpvOpIMul, array[3], each));
    return *spvd_map_at(g->context, &g->scalar_counts, type) = known;
}

spvd_id spvd_scalar_count(struct spvd_guard *g, spvd_id type)
{
    return count_to_depth(g, type, MAX_SPECIALIZED_DEPTH);
}

struct spvd_operand spvd_place_of(struct spvd_guard *g, spvd_id pointer)
{
    struct spvd_builder *b = g->b;
    uint32_t fixed = 0;
    spvd_id sum = 0;
    for (const struct spvd_step *step =
             spvd_origin_of(g->analysis, pointer, spvd_def(g->module, pointer))->steps;
         step; step = step->outer) {
        spvd_id part = step->container;
        if (spvd_is_cooperative(g->module, part))
            continue;
        uint32_t before = spvd_enter_part(g->analysis, &part, (uint32_t)step->value);
        if (!step->index &&
            spvd_scalars_in(g->analysis, step->container) != SPVD_SPECIALIZED_SCALARS) {
            fixed += before;
            continue;
        }
        spvd_id term =
            step->index ? spvd_index_value(b, step->index) : spvd_u32(b, (uint32_t)step->value);
        if (spvd_scalars_in(g->analysis, part) != 1)
            term = spvd_math(b, SpvOpIMul, term, spvd_scalar_count(g, part));
        sum = sum ? spvd_math(b, SpvOpIAdd, sum, term) : term;
    }
    return !sum ? spvd_literal(fixed)
                : spvd_run_time(fixed ? spvd_math_k(b, SpvOpIAdd, sum, fixed) : sum);
}
