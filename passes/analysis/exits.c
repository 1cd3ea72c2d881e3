#include "passes/analysis/exits.h"

#define MAX_EXIT_BLOCKS 8
#define MAX_CONSTRUCT_BLOCKS 32u

static void mark_function(struct spvd_analysis *analysis, const struct spvd_function *function,
                          bool follows, bool *ahead)
{
    bool *own = ahead + function->first_block;
    if (follows || !(function->flags & SPVD_FUNCTION_SYNCS)) {
        for (uint32_t i = 0; i < function->block_count; i++)
            own[i] = follows;
        return;
    }
    /* Up to the last barrier, and to the end of every loop around one. */
    const struct spvd_cfg *cfg = spvd_cfg_of(analysis, function);
    uint32_t end = 0, loops_end = 0;
    for (uint32_t rpo = 0; rpo < cfg->count; rpo++) {
        loops_end = MAX(loops_end, cfg->nodes[rpo].is_loop ? cfg->nodes[rpo].merge : 0);
        if (cfg->nodes[rpo].block->syncs)
            end = MAX(rpo + 1, loops_end);
    }
    for (uint32_t i = 0; i < function->block_count; i++)
        own[i] = cfg->rpos[i] < end;
}

const bool *spvd_barriers_ahead_of(struct spvd_analysis *analysis)
{
    if (analysis->barriers_ahead)
        return analysis->barriers_ahead;
    const struct spvd_module *module = analysis->module;
    const struct spvd_calls *calls = spvd_calls_of(analysis);
    bool *ahead = analysis->barriers_ahead = SPVD_NEW(module->context, bool, module->blocks.count);
    bool *follows = SPVD_NEW(module->context, bool, module->functions.count);
    for (uint32_t i = calls->order_count; i-- > 0;) {
        const struct spvd_function *function = &module->functions.items[calls->order[i]];
        if (!calls->reached[calls->order[i]])
            continue;
        mark_function(analysis, function, follows[calls->order[i]], ahead);
        for (uint32_t k = 0; k < function->call_count; k++) {
            const struct spvd_call *call = &module->calls.items[function->first_call + k];
            follows[spvd_function_index(module, call->callee)] |= ahead[call->block];
        }
    }
    return ahead;
}

bool spvd_goes_straight_out(const struct spvd_cfg *cfg, uint32_t header, spvd_id label)
{
    for (int i = 0; i < MAX_EXIT_BLOCKS; i++) {
        uint32_t rpo = spvd_rpo_of(cfg, label);
        if (rpo == cfg->nodes[header].merge)
            return true;
        if (rpo >= cfg->count || cfg->nodes[rpo].loop != header || rpo == header)
            return false;
        const uint32_t *branch = spvd_terminator_at(cfg, rpo);
        if (spvd_inst_op(branch) != SpvOpBranch)
            return spvd_inst_op(branch) == SpvOpReturn || spvd_inst_op(branch) == SpvOpReturnValue;
        label = branch[1];
    }
    return false;
}

/* The greatest rpo in the loop that a block or a whole construct goes to. */
static uint32_t reach_of(const struct spvd_cfg *cfg, uint32_t header, uint32_t rpo)
{
    const struct spvd_node *nodes = cfg->nodes;
    uint32_t merge = nodes[header].merge;
    if (rpo != header && nodes[rpo].highest < merge)
        return nodes[rpo].highest;
    uint32_t end = rpo != header && nodes[rpo].merge ? nodes[rpo].merge : rpo + 1;
    uint32_t reach = end;
    for (uint32_t at = rpo; at < end; at++) {
        if (spvd_inst_op(spvd_terminator_at(cfg, at)) == SpvOpSwitch ||
            end - rpo > MAX_CONSTRUCT_BLOCKS)
            return at < spvd_continue_of(cfg, header) ? spvd_continue_of(cfg, header) : merge - 1;
        for (uint32_t i = 0; i < nodes[at].successor_count; i++)
            if (nodes[at].successors[i] < merge)
                reach = MAX(reach, nodes[at].successors[i]);
    }
    return reach;
}

/* The next block of a loop's own that no block up to this one jumps over; else its merge. */
static uint32_t next_in_every_round(const struct spvd_cfg *cfg, uint32_t header, uint32_t rpo)
{
    const struct spvd_node *nodes = cfg->nodes;
    uint32_t reach = rpo;
    do {
        reach = MAX(reach, reach_of(cfg, header, rpo));
        rpo = rpo != header && nodes[rpo].merge ? nodes[rpo].merge : rpo + 1;
    } while (rpo < reach && rpo < nodes[header].merge);
    return rpo;
}

bool spvd_is_in_every_round(const struct spvd_cfg *cfg, uint32_t header, uint32_t rpo)
{
    uint32_t latch = spvd_continue_of(cfg, header);
    uint32_t at = rpo >= latch ? latch : header;
    while (at < rpo && at < cfg->nodes[header].merge)
        at = next_in_every_round(cfg, header, at);
    return at == rpo;
}

struct spvd_exit spvd_find_exit(const struct spvd_cfg *cfg, uint32_t header, uint32_t first)
{
    const struct spvd_node *nodes = cfg->nodes;
    for (uint32_t rpo = header; rpo < nodes[header].merge;
         rpo = next_in_every_round(cfg, header, rpo)) {
        const uint32_t *branch = spvd_terminator_at(cfg, rpo);
        if (rpo < first || (rpo != header && nodes[rpo].is_loop) ||
            spvd_inst_op(branch) != SpvOpBranchConditional)
            continue;
        for (uint32_t word = 2; word <= 3; word++)
            if (spvd_goes_straight_out(cfg, header, branch[word]))
                return (struct spvd_exit){ rpo, word == 2 };
    }
    return (struct spvd_exit){ 0 };
}

/* A continue construct must end in its back edge. */
bool spvd_may_return_from(const struct spvd_cfg *cfg, uint32_t header)
{
    for (uint32_t loop = header; loop; loop = cfg->nodes[loop].outer)
        if (spvd_continue_of(cfg, loop) <= header)
            return false;
    return true;
}
