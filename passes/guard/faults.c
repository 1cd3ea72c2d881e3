/* Decides when faults are reported. A failed site sets its bit in a group's ledger and keeps its
 * values, without a branch. Kept values hold registers until they are reported, so only a few
 * groups stay to the shader's end. Each other one is reported at the first point that all its paths
 * reach; a path that leaves before that is served at the end. */
#include "passes/guard/ledger.h"
#include "passes/guard/memory.h"
#include "passes/guard/records.h"
#include "passes/guard/walk.h"

#define GROUP_VALUES 20u
#define RESIDENT_VALUES 24u
/* A shader with more sites than this needs other groups anyway, and so keeps less to the end. */
#define FEW_SITES 64u
#define RESIDENT_VALUES_AMONG_MANY 8u

struct group {
    struct spvd_ledger ledger;
    uint32_t first_row;
    uint32_t capacity, kept_count;
    spvd_id kept_once[RESIDENT_VALUES]; /* by place: the value, if it is stored whatever happens */
    bool is_resident;
    bool escapes; /* the shader may end while it owes a report */
    uint32_t first_place;
    uint32_t reach; /* the last place that a branch since then goes to */
};

struct spvd_faults {
    SPVD_LIST(struct group) groups;
    SPVD_LIST(struct spvd_row) rows;
    bool last_is_open;
    uint32_t resident_values; /* still to be had */
    uint32_t reach;           /* as a group's, since the function began */
    /* Full groups that wait for their point. Only the last is kept up to date: the earlier ones
     * have seen all that it has, and catch up when it goes. */
    SPVD_LIST(uint32_t) waiting;
};

void spvd_faults_create(struct spvd_guard *g)
{
    uint32_t sites = g->module->accesses;
    g->faults = SPVD_NEW(g->context, struct spvd_faults, 1);
    SPVD_RESERVE(g->context, g->faults->rows, sites);
    SPVD_RESERVE(g->context, g->sites->checked, sites);
    g->faults->resident_values = sites <= FEW_SITES ? RESIDENT_VALUES : RESIDENT_VALUES_AMONG_MANY;
}

static void report_groups(struct spvd_guard *g, struct group *const *groups, uint32_t count)
{
    struct spvd_builder *b = g->b;
    struct spvd_ledger ledgers[SPVD_MAX_LEDGERS];
    spvd_id masks[SPVD_MAX_LEDGERS];
    for (uint32_t i = 0; i < count; i++) {
        ledgers[i] = groups[i]->ledger;
        ledgers[i].rows = g->faults->rows.items + groups[i]->first_row;
        masks[i] = spvd_value(b, SpvOpLoad, b->u32, ledgers[i].mask);
        spvd_emit(b, SpvOpStore, ledgers[i].mask, spvd_u32(b, 0));
    }
    spvd_ledgers_pay(g, ledgers, masks, count, spvd_write_fault);
}

static void build_flush(struct spvd_guard *g, spvd_id id, uint32_t number)
{
    struct spvd_builder *b = g->b;
    struct group *group = &g->faults->groups.items[number];
    spvd_function_add(b, id, "spvd_report_group", &b->void_type, 1, NULL);
    report_groups(g, &group, 1);
    /* Tells the driver that the registers are free. */
    if (group->ledger.kept)
        spvd_emit(b, SpvOpStore, group->ledger.kept,
                  spvd_constant(b, SpvOpConstantNull, spvd_type_words(b, group->capacity)));
    spvd_function_return(b, 0);
}

static void build_finish(struct spvd_guard *g, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_faults *faults = g->faults;
    spvd_function_add(g->b, id, "spvd_finish", &g->b->void_type, 1, NULL);
    struct group *batch[SPVD_MAX_LEDGERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < faults->groups.count; i++) {
        if (faults->groups.items[i].escapes)
            batch[count++] = &faults->groups.items[i];
        if (count == SPVD_MAX_LEDGERS || (count && i + 1 == faults->groups.count)) {
            report_groups(g, batch, count);
            count = 0;
        }
    }
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i]->before_exit)
            g->checkers[i]->before_exit(g);
    spvd_function_return(g->b, 0);
}

void spvd_call_finish(struct spvd_guard *g)
{
    spvd_call(g->b, spvd_helper(g, build_finish, 0));
}

static struct group *open_group(const struct spvd_faults *faults)
{
    return faults->last_is_open ? &faults->groups.items[faults->groups.count - 1] : NULL;
}

static struct group *last_waiting(const struct spvd_faults *faults)
{
    if (faults->waiting.count == 0)
        return NULL;
    return &faults->groups.items[faults->waiting.items[faults->waiting.count - 1]];
}

static void close_group(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    const struct group *group = open_group(faults);
    faults->last_is_open = false;
    if (group && group->is_resident)
        faults->resident_values -= MIN(group->kept_count + 1, faults->resident_values);
    else if (group)
        *SPVD_APPEND(g->context, faults->waiting) = faults->groups.count - 1;
}

static void flush_what_is_due(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    for (struct group *group; (group = last_waiting(faults)) && group->reach <= g->place;) {
        spvd_call(g->b,
                  spvd_helper(g, build_flush, faults->waiting.items[--faults->waiting.count]));
        struct group *earlier = last_waiting(faults);
        if (earlier)
            earlier->escapes |= group->escapes;
    }
}

static struct group *group_for(struct spvd_guard *g, uint32_t site, uint32_t run_time_values)
{
    struct spvd_faults *faults = g->faults;
    struct spvd_builder *b = g->b;
    struct group *group = open_group(faults);
    if (group && site - group->ledger.first_item < SPVD_LEDGER_ROWS &&
        group->kept_count + run_time_values <= group->capacity)
        return group;
    close_group(g);
    flush_what_is_due(g);

    bool is_resident = faults->resident_values > run_time_values;
    group = SPVD_APPEND(g->context, faults->groups);
    *group = (struct group){
        .ledger.mask =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_failed"),
        .ledger.first_item = site,
        .first_row = faults->rows.count,
        .capacity = is_resident ? faults->resident_values : GROUP_VALUES,
        .is_resident = is_resident,
        .escapes = is_resident || b->block->stops,
        .first_place = g->place,
    };
    faults->last_is_open = true;
    return group;
}

/* Returns its place among the group's kept values. */
static uint32_t keep(struct spvd_guard *g, struct group *group, spvd_id passes, spvd_id value)
{
    struct spvd_builder *b = g->b;
    if (!group->ledger.kept)
        group->ledger.kept = spvd_variable(b, SpvStorageClassPrivate,
                                           spvd_type_words(b, group->capacity), 0, "spvd_kept");
    uint32_t place = g->runs_once ? 0 : group->kept_count;
    while (place < group->kept_count && group->kept_once[place] != value)
        place++;
    if (place == group->kept_count)
        group->kept_once[group->kept_count++] = g->runs_once ? value : 0;

    spvd_id pointer = spvd_ledger_place(b, group->ledger.kept, place);
    if (!g->runs_once)
        value = spvd_select(b, passes, spvd_value(b, SpvOpLoad, b->u32, pointer), value);
    spvd_emit(b, SpvOpStore, pointer, value);
    return place;
}

void spvd_expect(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                 const struct spvd_operand values[SPVD_FAULT_VALUES])
{
    struct spvd_builder *b = g->b;
    uint32_t run_time_values = 0;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++) {
        site->flags |= (uint32_t)(values[i].kind != SPVD_OPERAND_CONSTANT) << i;
        run_time_values += values[i].kind == SPVD_OPERAND_RUN_TIME;
    }
    site->flags |= SPVD_SITE_HAS_STATE;
    uint32_t number = spvd_site_add(g, site);
    struct group *group = group_for(g, number, run_time_values);

    struct spvd_row *row = SPVD_APPEND(g->context, g->faults->rows);
    group->ledger.row_count++;
    row->bit = number - group->ledger.first_item;
    row->needed = site->flags;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++) {
        row->values[i] = values[i];
        if (values[i].kind == SPVD_OPERAND_RUN_TIME)
            row->values[i].word = keep(g, group, passes, values[i].word);
    }
    spvd_id mask = spvd_value(b, SpvOpLoad, b->u32, group->ledger.mask);
    spvd_id failed = spvd_math_k(b, SpvOpBitwiseOr, mask, 1u << row->bit);
    spvd_emit(b, SpvOpStore, group->ledger.mask, spvd_select(b, passes, mask, failed));
}

spvd_id spvd_expect_if_on(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                          const struct spvd_operand values[SPVD_FAULT_VALUES])
{
    passes = spvd_test(g->b, SpvOpLogicalOr, passes, spvd_is_off(g, site->checks));
    spvd_expect(g, site, passes, values);
    return passes;
}

static void note_escape(struct group *group, bool escapes)
{
    if (group)
        group->escapes |= escapes;
}

static spvd_id result_type(const struct spvd_guard *g)
{
    return g->module->words[g->b->function->start + 1];
}

bool spvd_can_return_early(const struct spvd_guard *g)
{
    const struct spvd_id_info *type = spvd_info(g->module, result_type(g));
    return type->kind == SPVD_KIND_PLAIN && !(type->flags & SPVD_ID_HOLDS_ADDRESS);
}

void spvd_return_early_if(struct spvd_guard *g, spvd_id condition)
{
    struct spvd_builder *b = g->b;
    note_escape(open_group(g->faults), true);
    note_escape(last_waiting(g->faults), true);
    for (uint32_t loop = g->cfg.nodes[g->place].loop; loop; loop = g->cfg.nodes[loop].outer)
        g->cfg.nodes[loop].leaves = true;
    spvd_return_if(b, condition, result_type(g) == b->void_type ? 0 : spvd_zero(b, result_type(g)));
}

void spvd_faults_enter_block(struct spvd_guard *g)
{
    flush_what_is_due(g);
    note_escape(open_group(g->faults), g->b->block->stops);
    note_escape(last_waiting(g->faults), g->b->block->stops);
}

static void follow_branches(const struct spvd_guard *g, struct group *group, bool returns)
{
    if (!group)
        return;
    const struct spvd_node *node = &g->cfg.nodes[g->place];
    group->reach = MAX(group->reach, node->highest);
    group->escapes |= returns;
    /* A branch back to before the group may leave the loop by any of its ways. */
    if (node->lowest < group->first_place) {
        const struct spvd_node *header = &g->cfg.nodes[node->lowest];
        group->reach = MAX(group->reach, header->highest);
        group->escapes |= header->leaves;
    }
}

void spvd_faults_leave_block(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    uint32_t op = spvd_inst_op(g->module->words + g->b->block->terminator);
    bool returns = op == SpvOpReturn || op == SpvOpReturnValue;
    const struct group *group = open_group(faults);
    bool is_last = returns && faults->reach <= g->place;
    faults->reach = MAX(faults->reach, g->cfg.nodes[g->place].highest);
    if (is_last && group && !group->is_resident && !group->escapes) {
        spvd_cursor_to(g->b, g->b->block->tail);
        close_group(g);
        flush_what_is_due(g);
    }
    follow_branches(g, open_group(faults), returns);
    follow_branches(g, last_waiting(faults), returns);
}

void spvd_faults_leave_function(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    const struct group *group = open_group(faults);
    if (group && !group->is_resident)
        close_group(g);
    faults->reach = 0;
    for (; faults->waiting.count; faults->waiting.count--)
        last_waiting(faults)->escapes = true;
}
