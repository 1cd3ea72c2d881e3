#include "passes/analysis/branches.h"

static void add_edge(struct spvd_branches *branches, uint32_t from, uint32_t to,
                     uint32_t *first_sources)
{
    struct spvd_branch_node *source = &branches->nodes[from], *target = &branches->nodes[to];
    if (to > from && target->entries && target->entry == from)
        return;
    if (to > from) {
        target->entries++;
        target->entry = from;
        target->is_live |= source->is_live;
        if (source->is_live)
            first_sources[to] = MIN(first_sources[to], from);
    } else if (source->is_live && branches->cfg->nodes[to].is_loop &&
               spvd_loop_holds(branches, to, from)) {
        target->latch = from;
    }
}

static void find_bypasses(struct spvd_branches *branches, const uint32_t *first_sources)
{
    uint32_t *open = SPVD_NEW(branches->module->context, uint32_t, branches->cfg->count);
    uint32_t depth = 0;
    for (uint32_t rpo = 0; rpo < branches->cfg->count; rpo++) {
        while (depth && open[depth - 1] > first_sources[rpo])
            branches->nodes[open[--depth]].bypass = rpo;
        branches->nodes[rpo].bypass = UINT32_MAX;
        open[depth++] = rpo;
    }
}

const struct spvd_branches *spvd_branches_of(struct spvd_analysis *analysis,
                                             const struct spvd_function *function)
{
    const struct spvd_module *module = analysis->module;
    if (!analysis->branches)
        analysis->branches =
            SPVD_NEW(module->context, struct spvd_branches, module->functions.count);
    struct spvd_branches *branches = &analysis->branches[function - module->functions.items];
    if (branches->module)
        return branches;
    const struct spvd_cfg *cfg = spvd_cfg_of(analysis, function);
    uint32_t count = cfg->count;
    branches->module = module;
    branches->cfg = cfg;
    branches->nodes = SPVD_NEW(module->context, struct spvd_branch_node, count);
    uint32_t *first_sources = SPVD_NEW(module->context, uint32_t, count);
    for (uint32_t rpo = 0; rpo < count; rpo++)
        first_sources[rpo] = UINT32_MAX;

    branches->nodes[0].is_live = true;
    for (uint32_t rpo = 0; rpo < count; rpo++)
        for (uint32_t i = 0; i < cfg->nodes[rpo].successor_count; i++)
            add_edge(branches, rpo, cfg->nodes[rpo].successors[i], first_sources);
    find_bypasses(branches, first_sources);

    uint32_t loop = 0;
    for (uint32_t rpo = 0; rpo < count; rpo++) {
        while (!spvd_loop_holds(branches, loop, rpo))
            loop = branches->nodes[loop].outer;
        if (branches->nodes[rpo].latch) {
            branches->nodes[rpo].outer = loop;
            loop = rpo;
        }
        branches->nodes[rpo].loop = loop;
    }
    return branches;
}
