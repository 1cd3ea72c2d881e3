#include "passes/analysis/exits.h"

#define MAX_EXIT_BLOCKS 8

static void mark_function(const struct spvd_module *module, const struct spvd_function *function,
                          bool follows, bool *ahead)
{
    bool *own = ahead + function->first_block;
    if (follows || !(function->flags & SPVD_FUNCTION_SYNCS)) {
        for (uint32_t i = 0; i < function->block_count; i++)
            own[i] = follows;
        return;
    }
    /* Up to the last barrier, and to the end of every loop around one. */
    struct spvd_cfg cfg = spvd_cfg_build(module, function);
    uint32_t end = 0, loops_end = 0;
    for (uint32_t place = 0; place < cfg.count; place++) {
        loops_end = MAX(loops_end, cfg.nodes[place].is_loop ? cfg.nodes[place].merge : 0);
        if (cfg.nodes[place].block->syncs)
            end = MAX(place + 1, loops_end);
    }
    for (uint32_t i = 0; i < function->block_count; i++)
        own[i] = cfg.places[i] < end;
}

const bool *spvd_find_barriers_ahead(const struct spvd_module *module,
                                     const struct spvd_calls *calls)
{
    bool *ahead = SPVD_NEW(module->context, bool, module->blocks.count);
    bool *follows = SPVD_NEW(module->context, bool, module->functions.count);
    for (uint32_t i = calls->order_count; i-- > 0;) {
        const struct spvd_function *function = &module->functions.items[calls->order[i]];
        if (!calls->reached[calls->order[i]])
            continue;
        mark_function(module, function, follows[calls->order[i]], ahead);
        for (uint32_t k = 0; k < function->call_count; k++) {
            const struct spvd_call *call = &module->calls.items[function->first_call + k];
            follows[spvd_function_index(module, call->callee)] |= ahead[call->block];
        }
    }
    return ahead;
}

static const uint32_t *terminator_at(const struct spvd_module *module, const struct spvd_cfg *cfg,
                                     uint32_t place)
{
    return module->words + cfg->nodes[place].block->terminator;
}

static bool goes_straight_out(const struct spvd_module *module, const struct spvd_cfg *cfg,
                              uint32_t header, spvd_id label)
{
    for (int i = 0; i < MAX_EXIT_BLOCKS; i++) {
        uint32_t place = spvd_cfg_place(module, cfg, label);
        if (place == cfg->nodes[header].merge)
            return true;
        if (place >= cfg->count || cfg->nodes[place].loop != header || place == header)
            return false;
        const uint32_t *branch = terminator_at(module, cfg, place);
        if (spvd_inst_op(branch) != SpvOpBranch)
            return spvd_inst_op(branch) == SpvOpReturn || spvd_inst_op(branch) == SpvOpReturnValue;
        label = branch[1];
    }
    return false;
}

/* The first such branch. Up to it, no block of the loop jumps ahead of it. */
struct spvd_exit spvd_find_exit(const struct spvd_module *module, const struct spvd_cfg *cfg,
                                uint32_t header)
{
    const struct spvd_node *nodes = cfg->nodes;
    uint32_t reach = header;
    for (uint32_t place = header; place < nodes[header].merge;) {
        const uint32_t *branch = terminator_at(module, cfg, place);
        bool is_plain = place == header || !nodes[place].is_loop;
        bool is_conditional = spvd_inst_op(branch) == SpvOpBranchConditional;
        for (uint32_t word = 2; is_plain && reach <= place && is_conditional && word <= 3; word++)
            if (goes_straight_out(module, cfg, header, branch[word]))
                return (struct spvd_exit){ place, word == 2 };

        if (place != header && nodes[place].highest < nodes[header].merge)
            reach = MAX(reach, nodes[place].highest);
        else if (place != header || is_conditional)
            /* It may jump anywhere, so only the loop's last block is sure. */
            reach = nodes[header].merge - 1;
        place = place != header && nodes[place].merge ? nodes[place].merge : place + 1;
    }
    return (struct spvd_exit){ 0 };
}

/* A continue construct must end in its back edge. */
bool spvd_may_return_from(const struct spvd_module *module, const struct spvd_cfg *cfg,
                          uint32_t header)
{
    for (uint32_t loop = header; loop; loop = cfg->nodes[loop].outer) {
        const uint32_t *merge = module->words + cfg->nodes[loop].block->tail;
        if (spvd_cfg_place(module, cfg, merge[2]) <= header)
            return false;
    }
    return true;
}
