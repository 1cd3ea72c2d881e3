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
    for (uint32_t place = 0; place < branches->cfg->count; place++) {
        while (depth && open[depth - 1] > first_sources[place])
            branches->nodes[open[--depth]].bypass = place;
        branches->nodes[place].bypass = UINT32_MAX;
        open[depth++] = place;
    }
}

struct spvd_branches *spvd_branches_find(const struct spvd_cfg *cfg)
{
    const struct spvd_module *module = cfg->module;
    struct spvd_branches *branches = SPVD_NEW(module->context, struct spvd_branches, 1);
    uint32_t count = cfg->count;
    branches->module = module;
    branches->cfg = cfg;
    branches->nodes = SPVD_NEW(module->context, struct spvd_branch_node, count);
    uint32_t *first_sources = SPVD_NEW(module->context, uint32_t, count);
    for (uint32_t place = 0; place < count; place++)
        first_sources[place] = UINT32_MAX;

    branches->nodes[0].is_live = true;
    for (uint32_t place = 0; place < count; place++)
        for (uint32_t i = 0; i < cfg->nodes[place].successor_count; i++)
            add_edge(branches, place, cfg->nodes[place].successors[i], first_sources);
    find_bypasses(branches, first_sources);

    uint32_t loop = 0;
    for (uint32_t place = 0; place < count; place++) {
        while (!spvd_loop_holds(branches, loop, place))
            loop = branches->nodes[loop].outer;
        if (branches->nodes[place].latch) {
            branches->nodes[place].outer = loop;
            loop = place;
        }
        branches->nodes[place].loop = loop;
    }
    return branches;
}
