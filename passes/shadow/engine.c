#include "passes/shadow/engine.h"

#include "passes/guard/forecast.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/cells.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/slice.h"

struct spvd_tracers {
    struct spvd_tracer items[SPVD_MAX_CHECKS];
    uint32_t count;
    bool *is_entry; /* by function */
};

#define EACH_TRACER(g, t)                                                                          \
    for (struct spvd_tracer * (t) = (g)->tracers->items;                                           \
         (t) < (g)->tracers->items + (g)->tracers->count; (t)++)                                   \
        if ((t)->ids)

struct spvd_tracer *spvd_tracer_of(const struct spvd_guard *g, uint32_t check)
{
    if (g->tracers)
        EACH_TRACER(g, t)
    if (t->checks & check)
        return t;
    return NULL;
}

static void enrol(struct spvd_guard *g, const struct spvd_checker *checker)
{
    const struct spvd_tracing *tracing = checker->hooks->tracing;
    struct spvd_tracer *t = g->tracers->items;
    while (t->rules && t->rules != tracing->rules)
        t++;
    if (!t->rules) {
        *t = (struct spvd_tracer){ g, g->b, g->module, g->analysis, .rules = tracing->rules };
        g->tracers->count++;
    }
    t->checks |= checker->bit;
    t->checks_naming_use |= tracing->names_use ? checker->bit : 0;
    if (tracing->unwritten) {
        t->unwritten = tracing->unwritten;
        t->unwritten_check = checker->bit;
    }
}

static void start(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    g->tracers = SPVD_NEW(g->context, struct spvd_tracers, 1);
    g->tracers->is_entry = SPVD_NEW(g->context, bool, module->functions.count);
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        g->tracers->is_entry[spvd_function_index(module, module->entry_points.items[i].function)] =
            true;
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i].hooks->tracing)
            enrol(g, &g->checkers[i]);
    for (uint32_t i = 0; i < g->tracers->count; i++)
        spvd_trace_slice(&g->tracers->items[i]);
}

static const struct spvd_local_variable *traced_output(struct spvd_tracer *t, uint32_t index)
{
    spvd_id variable = t->module->variables.items[index];
    const struct spvd_local_variable *local =
        t->ids[variable].is_in_slice ? spvd_local_of(t->analysis, variable) : NULL;
    return spvd_is_followed(local) && local->storage == SpvStorageClassOutput ? local : NULL;
}

static void judge_outputs(struct spvd_tracer *t)
{
    for (uint32_t i = 0; i < t->module->variables.count; i++) {
        const struct spvd_local_variable *output = traced_output(t, i);
        spvd_id last_store = output ? spvd_cells_of(t, output->id)->last_store : 0;
        if (!last_store)
            continue;
        struct spvd_shadow shadow;
        spvd_shadow_clear(&shadow, spvd_scalars_in(t->analysis, output->type));
        spvd_cells_read(t, output->id, &shadow);
        t->rules->output(t, output, &shadow, spvd_value(t->b, SpvOpLoad, t->b->u32, last_store));
    }
}

/* An output may be overwritten, or dropped by a discard, so it is judged only where it leaves. */
static void build_judge(struct spvd_runtime *rt, spvd_id id, uint32_t number)
{
    struct spvd_guard *g = rt->user;
    spvd_function_add(g->b, id, "spvd_judge_outputs", &g->b->void_type, 1, NULL);
    judge_outputs(&g->tracers->items[number]);
    spvd_function_return(g->b, 0);
}

static void leave_outputs(struct spvd_tracer *t)
{
    if (t->has_outputs)
        spvd_call(t->b, spvd_helper(t->g->rt, build_judge, (uint32_t)(t - t->g->tracers->items)));
}

static void visit_use(void *user, const uint32_t *inst, struct spvd_use use)
{
    struct spvd_tracer *t = user;
    t->rules->use(t, inst, use);
}

static void before_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    EACH_TRACER(g, t)
    {
        t->inst = inst;
        t->fresh.count = 0;
        spvd_cursor_before(g->b, inst);
        spvd_each_use(g->analysis, inst, visit_use, t);
        spvd_carry_before(t, inst);
        if (op == SpvOpEmitVertex || op == SpvOpEmitStreamVertex)
            leave_outputs(t);
    }
}

static void after_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    if (spvd_op_info(spvd_inst_op(inst))->result_at == 2)
        EACH_TRACER(g, t)
    if (t->inst == inst)
        spvd_carry_after(t, inst);
}

static void start_block(struct spvd_guard *g)
{
    EACH_TRACER(g, t)
    spvd_carry_into_block(t);
}

static void end_block(struct spvd_guard *g)
{
    EACH_TRACER(g, t)
    {
        t->inst = g->module->words + g->b->block->terminator;
        spvd_cursor_to(g->b, g->b->block->tail);
        spvd_each_use(g->analysis, t->inst, visit_use, t);
        spvd_carry_out_of_block(t);
        if (spvd_inst_op(t->inst) == SpvOpReturn &&
            g->tracers->is_entry[g->b->function - g->module->functions.items])
            leave_outputs(t);
    }
}

static bool touches_slice(struct spvd_tracer *t, const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    for (uint32_t word = 1; word < spvd_inst_words(inst); word++)
        if (spvd_op_word_is_id(info, word) && spvd_in_slice(t, inst[word]))
            return true;
    return false;
}

static void foresee(struct spvd_guard *g, struct spvd_forecast *forecast, const uint32_t *inst)
{
    EACH_TRACER(g, t)
    forecast->is_refused |= touches_slice(t, inst);
}

static void report(struct spvd_guard *g)
{
    EACH_TRACER(g, t)
    spvd_pending_report(t);
}

static void end(struct spvd_guard *g)
{
    EACH_TRACER(g, t)
    spvd_pending_list_sites(t);
}

const struct spvd_hooks spvd_shadow_hooks = {
    .start = start,
    .foresee = foresee,
    .classes = ~SPVD_CLASS_BIT(LINE),
    .instruction = before_instruction,
    .after_instruction = after_instruction,
    .block_start = start_block,
    .block_end = end_block,
    .before_exit = report,
    .end = end,
};
