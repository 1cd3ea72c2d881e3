#include "passes/guard/rolled_loops.h"

static bool is_new(struct spvd_guard *g, spvd_id id)
{
    uint32_t *is_rolled = spvd_map_at(g->context, &g->rolled, id);
    const bool was_rolled = *is_rolled;
    *is_rolled = true;
    return !was_rolled;
}

void spvd_keep_loops_rolled(struct spvd_guard *g)
{
    const struct spvd_node *nodes = g->cfg->nodes;
    is_new(g, g->b->function->id);
    for (uint32_t header = nodes[g->rpo].loop;
         header && is_new(g, nodes[nodes[header].merge].block->label);)
        header = nodes[header].outer;
}

void spvd_rolled_loops_follow_call(struct spvd_guard *g, const uint32_t *call)
{
    spvd_id callees[SPVD_MAX_CALLEES];
    for (uint32_t i = g->rolled.count ? spvd_callees_of(call, callees) : 0; i-- > 0;)
        if (spvd_map_get(&g->rolled, callees[i]))
            spvd_keep_loops_rolled(g);
}

/* A control with parameters stays as it is. */
void spvd_rolled_loops_leave_function(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    if (!spvd_map_get(&g->rolled, b->function->id))
        return;
    for (uint32_t *inst = b->code.items + b->body.code.start; inst < b->code.items + b->code.count;
         inst += spvd_inst_words(inst))
        if (spvd_inst_op(inst) == SpvOpLoopMerge && spvd_inst_words(inst) == 4 &&
            spvd_map_get(&g->rolled, inst[1]))
            inst[3] = SpvLoopControlDontUnrollMask;
}
