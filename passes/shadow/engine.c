#include "passes/shadow/engine.h"

#include "passes/shadow/carry.h"
#include "passes/shadow/cells.h"
#include "passes/shadow/loop_copies.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/slice.h"

#define MAX_COPIED_SOURCES 16u /* scalars, in one loop */
#define MAX_TRACERS (SPVD_MAX_CHECKS + SPVD_MAX_PLANES)

struct spvd_tracers {
    struct spvd_tracer items[MAX_TRACERS];
    bool have_left[MAX_TRACERS]; /* its outputs, at some instruction so far */
    uint32_t count;
    struct spvd_copy_state copy;
    bool *is_entry; /* by function */
};

/* The next tracer that has a source: after t, or from the first if t is NULL. */
static struct spvd_tracer *next_tracer(const struct spvd_guard *g, struct spvd_tracer *t)
{
    struct spvd_tracers *tracers = g->tracers;
    if (!tracers)
        return NULL;
    for (t = t ? t + 1 : tracers->items; t < tracers->items + tracers->count; t++)
        if (t->ids)
            return t;
    return NULL;
}

struct spvd_tracer *spvd_tracer_of(const struct spvd_guard *g, uint32_t check)
{
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
        if (t->checks & check)
            return t;
    return NULL;
}

struct spvd_tracer *spvd_tracer_of_source(const struct spvd_guard *g, const uint32_t *inst,
                                          uint32_t check)
{
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
        if (t->ids[spvd_inst_result(inst)].source_of & check)
            return t;
    return NULL;
}

bool spvd_is_in_entry(const struct spvd_guard *g)
{
    return g->tracers->is_entry[g->b->function - g->module->functions.items];
}

static void enrol(struct spvd_guard *g, const struct spvd_checker *checker)
{
    const struct spvd_tracing *tracing = checker->hooks->tracing;
    struct spvd_tracer *t = g->tracers->items;
    while (t->rules && t->rules != tracing->rules)
        t++;
    if (!t->rules) {
        *t = (struct spvd_tracer){ g,
                                   g->b,
                                   g->module,
                                   g->analysis,
                                   .rules = tracing->rules,
                                   .copy = &g->tracers->copy.number };
        g->tracers->count++;
    }
    t->checks |= checker->bit;
    t->checks_naming_use |= tracing->names_use ? checker->bit : 0;
    t->checks_finding_unwritten |= tracing->finds_unwritten ? checker->bit : 0;
    if (tracing->unwritten) {
        t->unwritten = tracing->unwritten;
        t->unwritten_check = checker->bit;
    }
}

/* Its later planes come between it and the next tracer. Returns how many planes it has. */
static uint32_t slice_into_planes(struct spvd_tracers *tracers, uint32_t first)
{
    struct spvd_tracer *t = &tracers->items[first], next;
    for (spvd_trace_slice(t); spvd_trace_next_plane(t, &next); *++t = next)
        memmove(t + 2, t + 1, (size_t)(tracers->items + tracers->count++ - (t + 1)) * sizeof(*t));
    return t->plane + 1;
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
    for (uint32_t i = 0; i < g->tracers->count;)
        i += slice_into_planes(g->tracers, i);
}

static const struct spvd_local_variable *traced_output(struct spvd_tracer *t, uint32_t index)
{
    spvd_id variable = t->module->variables.items[index];
    const struct spvd_local_variable *local =
        t->ids[variable].is_in_slice ? spvd_local_of(t->analysis, variable) : NULL;
    return local && spvd_is_followed(local) && local->storage == SpvStorageClassOutput ? local
                                                                                       : NULL;
}

static void judge_outputs(struct spvd_tracer *t)
{
    for (uint32_t i = 0; i < t->module->variables.count; i++) {
        const struct spvd_local_variable *output = traced_output(t, i);
        const struct spvd_cells *cells = output ? spvd_cells_of(t, output->id) : NULL;
        if (!cells || (!cells->last_store && !cells->number))
            continue;
        struct spvd_shadow shadow;
        spvd_shadow_clear(&shadow, spvd_scalars_in(t->analysis, output->type));
        spvd_cells_read(t, output->id, &shadow);
        t->rules->output(t, output, &shadow,
                         cells->last_store
                             ? spvd_value(t->b, SpvOpLoad, t->b->u32, cells->last_store)
                             : spvd_u32(t->b, 0));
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
    uint32_t number = (uint32_t)(t - t->g->tracers->items);
    if (!t->has_outputs)
        return;
    for (uint32_t i = 0; !t->g->tracers->have_left[number] && i < t->module->variables.count; i++) {
        const struct spvd_local_variable *output = traced_output(t, i);
        if (output && !t->rules->has_masks)
            spvd_pending_reserve(t);
        if (output && t->rules->prepare_output)
            t->rules->prepare_output(t, output);
    }
    t->g->tracers->have_left[number] = true;
    spvd_call(t->b, spvd_helper(t->g->rt, build_judge, number));
}

static bool reports_before_hang(const struct spvd_tracer *t)
{
    return t->rules->reports_before_hang && t->has_sinks;
}

static void build_report(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    struct spvd_guard *g = rt->user;
    (void)unused;
    spvd_function_add(g->b, id, "spvd_report_values", &g->b->void_type, 1, NULL);
    struct spvd_drain drain = { 0 };
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
        if (reports_before_hang(t))
            t->rules->list_queues(t, &drain);
    spvd_drain_emit(rt, &drain);
    spvd_function_return(g->b, 0);
}

static void report_before_hang(struct spvd_guard *g)
{
    bool is_needed = false;
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
        is_needed |= reports_before_hang(t);
    if (is_needed)
        spvd_call(g->b, spvd_helper(g->rt, build_report, 0));
}

static void visit_use(void *user, const uint32_t *inst, struct spvd_value_use use)
{
    struct spvd_tracer *t = user;
    t->rules->use(t, inst, use);
}

static void before_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    g->has_run = 0;
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));) {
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
        for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
            if (t->inst == inst)
                spvd_carry_after(t, inst);
}

static void start_block(struct spvd_guard *g)
{
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
        spvd_carry_into_block(t);
}

static void leave_block(struct spvd_guard *g, const struct spvd_counted_loop *copied)
{
    const struct spvd_block *block = g->cfg->nodes[g->rpo].block;
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));) {
        t->inst = g->module->words + block->terminator;
        spvd_cursor_to(g->b, block->tail);
        spvd_each_use(g->analysis, t->inst, visit_use, t);
        spvd_carry_out_of_block(t, copied);
        if (spvd_inst_op(t->inst) == SpvOpReturn && spvd_is_in_entry(g))
            leave_outputs(t);
    }
}

static void end_block(struct spvd_guard *g)
{
    leave_block(g, NULL);
}

/* Searches are long to compile, and beside them a loop's guards cost little. */
static bool has_many_searches(struct spvd_tracer *t, const struct spvd_counted_loop *loop)
{
    uint32_t scalars = 0;
    for (const struct spvd_loop_inst *each = loop->insts;
         t->rules->defer && each < loop->insts + loop->count; each++) {
        spvd_id result = spvd_inst_result(each->inst);
        if (t->ids[result].source_of)
            scalars += spvd_scalars_of(t->analysis, result);
    }
    return scalars > MAX_COPIED_SOURCES;
}

/* A copy's header cannot be split, so it must have no need of a branch. */
static void foresee(struct spvd_guard *g, struct spvd_forecast *forecast, const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    if (forecast->rpo != forecast->loop->header)
        return;
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
        forecast->is_refused |= has_many_searches(t, forecast->loop);
    if (spvd_inst_op(inst) == SpvOpPhi)
        return;
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));) {
        forecast->is_refused |=
            t->ids[spvd_inst_result(inst)].source_of &&
            spvd_storage_class(g->module, spvd_type_of(g->module, spvd_inst_word(inst, 3))) ==
                SpvStorageClassWorkgroup;
        for (uint32_t word = 1; t->rules->defer && word < spvd_inst_words(inst); word++)
            forecast->is_refused |= spvd_op_word_is_id(info, word) && spvd_in_slice(t, inst[word]);
        for (const struct spvd_phi_input *input =
                 spvd_phi_inputs_from(t, g->cfg->nodes[forecast->rpo].block);
             t->rules->defer && input; input = input->next)
            forecast->is_refused |= spvd_loop_def(forecast->loop, input->phi) != NULL;
    }
}

/* A check of faulty_values.h has ruled out its faults before the loop. The others find their
 * sources as ever. */
static void visit_copied(struct spvd_guard *g, const uint32_t *inst, bool is_emitted)
{
    uint32_t class_bit = 1u << spvd_op_info(spvd_inst_op(inst))->op_class;
    if (!is_emitted)
        before_instruction(g, inst);
    for (const struct spvd_checker *each = g->checkers; each < g->checkers + g->checker_count;
         each++) {
        const struct spvd_hooks *hooks = each->hooks;
        void (*hook)(struct spvd_guard *, const uint32_t *) =
            is_emitted ? hooks->after_instruction : hooks->instruction;
        if (hook && hooks->tracing && !hooks->tracing->rules->has_masks &&
            hooks->classes & class_bit)
            hook(g, inst);
    }
    if (is_emitted)
        after_instruction(g, inst);
}

static void carry_in_copy(struct spvd_guard *g, const struct spvd_copied *at)
{
    const struct spvd_loop_inst *own = &at->loop->insts[at->index];
    const struct spvd_block *block = g->cfg->nodes[own->rpo].block;
    uint32_t word = spvd_inst_offset(g->module, own->inst);
    uint32_t first_word = spvd_copy_enter(g, &g->tracers->copy, at);
    if (word >= block->body && !at->is_emitted &&
        spvd_inst_offset(g->module, own[-1].inst) < block->body)
        start_block(g);
    if (word >= block->body && word < block->tail)
        visit_copied(g, own->inst, at->is_emitted);
    else if (word == block->tail && !at->is_emitted)
        leave_block(g, at->loop);
    spvd_copy_leave(g, &g->tracers->copy, at, first_word);
}

static void list_queues(struct spvd_guard *g, struct spvd_drain *drain)
{
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
        t->rules->list_queues(t, drain);
}

static void end(struct spvd_guard *g)
{
    for (struct spvd_tracer *t = NULL; (t = next_tracer(g, t));)
        spvd_pending_list_sites(t);
}

const struct spvd_hooks spvd_shadow_hooks = {
    .start = start,
    .foresee = foresee,
    .in_copy = carry_in_copy,
    .classes = ~SPVD_CLASS_BIT(LINE),
    .instruction = before_instruction,
    .after_instruction = after_instruction,
    .block_start = start_block,
    .block_end = end_block,
    .before_hang = report_before_hang,
    .list_queues = list_queues,
    .end = end,
};
