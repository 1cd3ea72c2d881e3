#include "passes/guard/countdowns.h"

#include "passes/analysis/bounded.h"
#include "passes/analysis/compute.h"
#include "passes/runtime/memory.h"

void spvd_disguise_limit(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    uint32_t op = spvd_inst_op(inst), loop = g->cfg->nodes[g->rpo].loop;
    if (!spvd_is_ordering(op) || spvd_ordering_of(op).is_signed || !loop ||
        inst[1] != b->bool_type ||
        spvd_scalar_bits(g->module, spvd_type_of(g->module, inst[3])) != 32)
        return;
    for (uint32_t limit = 3; limit <= 4; limit++) {
        if (spvd_is_constant(g->module, inst[limit]) ||
            !spvd_counts_down(g->analysis, g->cfg, loop, inst[7 - limit]))
            continue;
        spvd_drop(b, inst);
        spvd_id same = spvd_math(b, SpvOpIAdd, inst[limit], spvd_hidden_zero(g->rt));
        spvd_emit_copy(b, inst)[limit] = same;
        return;
    }
}
