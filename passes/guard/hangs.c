#include "passes/guard/hangs.h"

#include "passes/analysis/bounded.h"
#include "passes/guard/groups.h"
#include "passes/runtime/records.h"

/* Beyond either, loops share one function that reports every group, so that the output and the
 * time to make it stay linear. */
#define MAX_OWN_GROUPS 8u
#define MAX_PAIRS (1u << 20)

/* Where an invocation may stay for ever: a loop's header, or a call that leads to one. */
struct checkpoint {
    const struct spvd_function *function;
    const struct spvd_node *nodes;
    uint32_t rpo;
    uint32_t row_limit; /* rows from here on cannot have run before it */
    bool is_call;
};

struct spvd_hangs {
    SPVD_LIST(struct checkpoint) checkpoints;
    bool *may_hang; /* by function */
    /* These checkpoints of an entry point get their row_limit when their outermost loop ends. */
    uint32_t first_open, open_until;
    bool *outlasts_call; /* by group */
};

static bool is_pending_in_own_function(const struct spvd_group *group,
                                       const struct checkpoint *checkpoint, uint32_t number)
{
    if (group->started.checkpoints <= number)
        return group->flushed.checkpoints > number;
    /* It starts later, and comes here only by outlasting a round of a loop around both. */
    uint32_t loop = checkpoint->nodes[checkpoint->rpo].loop;
    while (loop && checkpoint->nodes[loop].merge <= group->started.rpo)
        loop = checkpoint->nodes[loop].outer;
    return loop && group->flushed.rpo >= checkpoint->nodes[loop].merge;
}

static const bool *find_groups_that_outlast_calls(struct spvd_guard *g,
                                                  const struct spvd_group *groups, uint32_t count)
{
    struct spvd_hangs *hangs = g->hangs;
    if (hangs->outlasts_call)
        return hangs->outlasts_call;
    hangs->outlasts_call = SPVD_NEW(g->context, bool, count);
    for (uint32_t number = 0; number < hangs->checkpoints.count; number++) {
        const struct checkpoint *checkpoint = &hangs->checkpoints.items[number];
        for (uint32_t i = 0; checkpoint->is_call && i < count; i++)
            hangs->outlasts_call[i] |= groups[i].function == checkpoint->function &&
                                       is_pending_in_own_function(&groups[i], checkpoint, number);
    }
    return hangs->outlasts_call;
}

/* Returns more than MAX_OWN_GROUPS if there are too many to list. */
static uint32_t list_pending(struct spvd_guard *g, uint32_t number,
                             const struct spvd_group *pending[MAX_OWN_GROUPS + 1])
{
    const struct checkpoint *checkpoint = &g->hangs->checkpoints.items[number];
    const struct spvd_group *groups;
    uint32_t found = 0, count = spvd_groups_of(g, &groups);
    if ((uint64_t)count * g->hangs->checkpoints.count > MAX_PAIRS)
        return MAX_OWN_GROUPS + 1;
    const bool *outlasts_call = find_groups_that_outlast_calls(g, groups, count);
    for (uint32_t i = 0;
         i < count && groups[i].first_row < checkpoint->row_limit && found <= MAX_OWN_GROUPS; i++)
        if (groups[i].escapes || (groups[i].function == checkpoint->function
                                      ? is_pending_in_own_function(&groups[i], checkpoint, number)
                                      : outlasts_call[i]))
            pending[found++] = &groups[i];
    return found;
}

static void report(struct spvd_guard *g, const struct spvd_group *const *groups, uint32_t count,
                   uint32_t row_limit)
{
    for (uint32_t at = 0; at < count; at += SPVD_MAX_BATCHES)
        spvd_groups_report(g, groups + at, MIN(count - at, SPVD_MAX_BATCHES), row_limit,
                           spvd_write_fault);
}

static void build_report_all(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    struct spvd_guard *g = rt->user;
    (void)unused;
    const struct spvd_group *groups;
    uint32_t count = spvd_groups_of(g, &groups);
    const struct spvd_group **all = SPVD_NEW(g->context, const struct spvd_group *, count);
    for (uint32_t i = 0; i < count; i++)
        all[i] = &groups[i];
    spvd_function_add(g->b, id, "spvd_report_all", &g->b->void_type, 1, NULL);
    report(g, all, count, UINT32_MAX);
    spvd_function_return(g->b, 0);
}

/* After the walk, when every group is known: those of callers, and of later code in the loop. */
static void build_report_pending(struct spvd_runtime *rt, spvd_id id, uint32_t number)
{
    struct spvd_guard *g = rt->user;
    const struct spvd_group *pending[MAX_OWN_GROUPS + 1];
    uint32_t count = list_pending(g, number, pending);
    spvd_function_add(g->b, id, "spvd_report_pending", &g->b->void_type, 1, NULL);
    if (count > MAX_OWN_GROUPS)
        spvd_call(g->b, spvd_helper(rt, build_report_all, 0));
    else
        report(g, pending, count, g->hangs->checkpoints.items[number].row_limit);
    spvd_function_return(g->b, 0);
}

static uint32_t add_checkpoint(struct spvd_guard *g, bool is_call)
{
    if (!g->hangs) {
        g->hangs = SPVD_NEW(g->context, struct spvd_hangs, 1);
        g->hangs->may_hang = SPVD_NEW(g->context, bool, g->module->functions.count);
    }
    g->hangs->may_hang[g->b->function - g->module->functions.items] = true;
    *SPVD_APPEND(g->context, g->hangs->checkpoints) =
        (struct checkpoint){ g->b->function, g->cfg->nodes, g->rpo, UINT32_MAX, is_call };
    return g->checkpoint_count++;
}

static bool is_in_entry_point(const struct spvd_guard *g)
{
    for (uint32_t i = 0; i < g->module->entry_points.count; i++)
        if (g->module->entry_points.items[i].function == g->b->function->id)
            return true;
    return false;
}

static void close_checkpoints(struct spvd_guard *g)
{
    struct spvd_hangs *hangs = g->hangs;
    for (uint32_t i = hangs->first_open; i < hangs->checkpoints.count; i++)
        hangs->checkpoints.items[i].row_limit = spvd_row_count(g);
    hangs->open_until = 0;
}

bool spvd_hangs_enter_block(struct spvd_guard *g)
{
    const struct spvd_node *nodes = g->cfg->nodes;
    if (g->hangs && g->hangs->open_until && g->rpo >= g->hangs->open_until)
        close_checkpoints(g);
    if (!nodes[g->rpo].is_loop || !nodes[g->rpo].merge || !spvd_checks_with(g, SPVD_NEEDS_FAULTS) ||
        !spvd_writes_records(g) || g->request->flags & SPVD_REQUEST_NO_HANG_REPORTS ||
        spvd_loop_is_bounded(g->analysis, g->cfg, g->rpo))
        return false;
    uint32_t number = add_checkpoint(g, false);
    spvd_call(g->b, spvd_helper(g->rt, build_report_pending, number));
    if (g->hangs->open_until || !is_in_entry_point(g))
        return true;
    g->hangs->first_open = number;
    for (uint32_t loop = g->rpo; loop; loop = nodes[loop].outer)
        g->hangs->open_until = nodes[loop].merge;
    return true;
}

void spvd_hangs_follow_call(struct spvd_guard *g, const uint32_t *inst)
{
    spvd_id callees[SPVD_MAX_CALLEES];
    for (uint32_t i = g->hangs ? spvd_callees_of(inst, callees) : 0; i-- > 0;)
        if (g->hangs->may_hang[spvd_function_index(g->module, callees[i])])
            add_checkpoint(g, true);
}
