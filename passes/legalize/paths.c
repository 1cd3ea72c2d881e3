#include "passes/legalize/paths.h"

uint32_t spvd_case_words(const struct spvd_module *module, const uint32_t *inst)
{
    return spvd_inst_word(spvd_def(module, spvd_type_of(module, inst[1])), 2) > 32 ? 3 : 2;
}

bool spvd_branches_to(const struct spvd_paths *paths, uint32_t from, uint32_t to)
{
    const struct spvd_stop *stop = &paths->stops[from];
    for (uint32_t i = 0; i < stop->target_count; i++)
        if (paths->targets.items[stop->first_target + i] == to)
            return true;
    return false;
}

static void add_edge(struct spvd_paths *paths, uint32_t from, spvd_id label,
                     uint32_t *first_sources)
{
    uint32_t to = spvd_place_of(paths, label);
    if (to == UINT32_MAX)
        return;
    struct spvd_stop *source = &paths->stops[from], *target = &paths->stops[to];
    if (to > from && target->entries && target->entry == from)
        return;
    *SPVD_APPEND(paths->module->context, paths->targets) = to;
    source->target_count++;
    if (to > from) {
        target->entries++;
        target->entry = from;
        target->is_live |= source->is_live;
        if (source->is_live)
            first_sources[to] = MIN(first_sources[to], from);
    } else if (source->is_live && paths->cfg.nodes[to].is_loop &&
               spvd_loop_holds(paths, to, from)) {
        target->latch = from;
    }
}

static void add_edges(struct spvd_paths *paths, uint32_t place, uint32_t *first_sources)
{
    const uint32_t *branch = paths->module->words + spvd_block_at(paths, place)->terminator;
    paths->stops[place].first_target = paths->targets.count;
    if (spvd_inst_op(branch) == SpvOpBranch) {
        add_edge(paths, place, branch[1], first_sources);
    } else if (spvd_inst_op(branch) == SpvOpBranchConditional) {
        add_edge(paths, place, branch[2], first_sources);
        add_edge(paths, place, branch[3], first_sources);
    } else if (spvd_inst_op(branch) == SpvOpSwitch) {
        uint32_t step = spvd_case_words(paths->module, branch);
        for (uint32_t word = 2; word < spvd_inst_words(branch); word += step)
            add_edge(paths, place, branch[word], first_sources);
    }
}

static void find_bypasses(struct spvd_paths *paths, const uint32_t *first_sources)
{
    uint32_t *open = SPVD_NEW(paths->module->context, uint32_t, paths->cfg.count);
    uint32_t depth = 0;
    for (uint32_t place = 0; place < paths->cfg.count; place++) {
        while (depth && open[depth - 1] > first_sources[place])
            paths->stops[open[--depth]].bypass = place;
        paths->stops[place].bypass = UINT32_MAX;
        open[depth++] = place;
    }
}

struct spvd_paths *spvd_paths_find(const struct spvd_module *module,
                                   const struct spvd_function *function)
{
    struct spvd_paths *paths = SPVD_NEW(module->context, struct spvd_paths, 1);
    uint32_t count = function->block_count;
    paths->module = module;
    paths->cfg = spvd_cfg_build(module, function);
    paths->stops = SPVD_NEW(module->context, struct spvd_stop, count);
    uint32_t *first_sources = SPVD_NEW(module->context, uint32_t, count);
    for (uint32_t place = 0; place < count; place++)
        first_sources[place] = UINT32_MAX;

    paths->stops[0].is_live = true;
    for (uint32_t place = 0; place < count; place++)
        add_edges(paths, place, first_sources);
    find_bypasses(paths, first_sources);

    uint32_t loop = 0;
    for (uint32_t place = 0; place < count; place++) {
        while (!spvd_loop_holds(paths, loop, place))
            loop = paths->stops[loop].outer;
        if (paths->stops[place].latch) {
            paths->stops[place].outer = loop;
            loop = place;
        }
        paths->stops[place].loop = loop;
    }
    return paths;
}
