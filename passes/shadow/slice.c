#include "passes/shadow/slice.h"

enum direction { FORWARDS, BACKWARDS };

struct edge {
    spvd_id to;
    uint32_t next;
};

struct later_source {
    spvd_id id;
    uint32_t check, plane;
};

/* The planes of a tracer share it. */
struct spvd_flow_graph {
    uint32_t *first_edges[2]; /* by direction and id */
    SPVD_LIST(struct edge) edges;
    SPVD_LIST(spvd_id) work, sinks;
    const struct spvd_phi_input **phi_inputs;     /* by block */
    SPVD_LIST(struct later_source) later_sources; /* beyond the first plane */
    uint32_t last_plane, sites_in_last_plane;
};

static spvd_id node_of(struct spvd_tracer *t, spvd_id id)
{
    return (spvd_id)(spvd_traced(t, id) - t->ids);
}

static struct spvd_flow_graph *begin_slice(struct spvd_tracer *t)
{
    if (!t->ids) {
        t->ids = SPVD_NEW(t->g->context, struct spvd_traced, t->module->bound);
        t->slice = SPVD_NEW(t->g->context, struct spvd_flow_graph, 1);
    }
    return t->slice;
}

static void add_source(struct spvd_tracer *t, spvd_id id, uint32_t check)
{
    struct spvd_flow_graph *slice = begin_slice(t);
    if (!node_of(t, id))
        return;
    spvd_traced(t, id)->source_of |= check;
    spvd_traced(t, id)->checks |= check;
    *SPVD_APPEND(t->g->context, slice->work) = node_of(t, id);
}

/* The last plane of all takes whatever is left. */
static void add_to_a_plane(struct spvd_tracer *t, const uint32_t *source,
                           const struct spvd_checker *checker)
{
    const struct spvd_tracing *tracing = checker->hooks->tracing;
    uint32_t sites = tracing->count_sites ? tracing->count_sites(t->g, source) : 1;
    struct spvd_flow_graph *slice = begin_slice(t);
    if (slice->sites_in_last_plane + sites > SPVD_PLANE_SITES &&
        slice->last_plane + 1 < SPVD_MAX_PLANES) {
        slice->last_plane++;
        slice->sites_in_last_plane = 0;
    }
    slice->sites_in_last_plane += sites;
    if (slice->last_plane)
        *SPVD_APPEND(t->g->context, slice->later_sources) =
            (struct later_source){ source[2], checker->bit, slice->last_plane };
    else
        add_source(t, source[2], checker->bit);
}

static void find_sources(struct spvd_tracer *t, const uint32_t *inst)
{
    struct spvd_guard *g = t->g;
    uint32_t op = spvd_inst_op(inst);
    for (const struct spvd_checker *each = g->checkers; each < g->checkers + g->checker_count;
         each++) {
        if (!(each->bit & t->checks) || !each->hooks->tracing->is_source(g, inst))
            continue;
        if (t->rules->has_masks)
            add_to_a_plane(t, inst, each);
        else
            add_source(t, spvd_inst_result(inst), each->bit);
    }
    if (!t->unwritten)
        return;
    if (op == SpvOpUndef)
        add_source(t, inst[2], t->unwritten_check);
    if ((op == SpvOpLoad || op == SpvOpCopyMemory) && spvd_may_read_unwritten(t->analysis, inst)) {
        add_source(t, inst[2], t->unwritten_check);
        spvd_traced(t, inst[op == SpvOpLoad ? 3 : 2])->holds_unwritten = true;
    }
}

void spvd_link(struct spvd_tracer *t, spvd_id from, spvd_id to)
{
    struct spvd_flow_graph *slice = t->slice;
    const spvd_id ends[] = { node_of(t, from), node_of(t, to) };
    if (!ends[0] || !ends[1] || spvd_is_constant(t->module, from))
        return;
    for (int way = FORWARDS; way <= BACKWARDS; way++) {
        uint32_t *first = &slice->first_edges[way][ends[way]];
        *SPVD_APPEND(t->g->context, slice->edges) = (struct edge){ ends[!way], *first };
        *first = slice->edges.count - 1;
    }
}

static bool is_followed(struct spvd_tracer *t, spvd_id pointer)
{
    return spvd_is_followed(spvd_local_of(t->analysis, pointer));
}

static void link_call(struct spvd_tracer *t, const uint32_t *call)
{
    const uint32_t *parameter = spvd_def(t->module, call[3]);
    if (spvd_scalars_of(t->analysis, call[2]))
        spvd_link(t, call[3], call[2]);
    for (uint32_t word = 4;
         word < spvd_inst_words(call) && (parameter = spvd_next_parameter(parameter)); word++) {
        if (spvd_scalars_of(t->analysis, parameter[2]) || is_followed(t, call[word]))
            spvd_link(t, call[word], parameter[2]);
        if (!is_followed(t, call[word]))
            continue;
        spvd_link(t, parameter[2], call[word]);
        /* The callee may read it first, and must in any case tell its caller what it writes. */
        if (t->unwritten && spvd_local_of(t->analysis, parameter[2])->starts_unwritten) {
            spvd_traced(t, parameter[2])->holds_unwritten = true;
            spvd_traced(t, call[word])->holds_unwritten |=
                spvd_local_of(t->analysis, call[word])->starts_unwritten;
        }
    }
}

static void link_per_element(struct spvd_tracer *t, const uint32_t *inst)
{
    const uint32_t *parameter = spvd_element_parameter(t->module, inst);
    if (!parameter)
        return;
    spvd_link(t, inst[3], parameter[2]);
    spvd_link(t, inst[4], inst[2]);
    t->ids[inst[4]].is_per_element = true;
    for (uint32_t word = 5;
         word < spvd_inst_words(inst) && (parameter = spvd_next_parameter(parameter)); word++)
        if (spvd_scalars_of(t->analysis, parameter[2]))
            spvd_link(t, inst[word], parameter[2]);
}

static void link_phi(struct spvd_tracer *t, const uint32_t *phi)
{
    for (uint32_t word = 3; word + 1 < spvd_inst_words(phi); word += 2) {
        if (spvd_def_op(t->module, phi[word + 1]) != SpvOpLabel)
            continue;
        const struct spvd_phi_input **first =
            &t->slice->phi_inputs[spvd_info(t->module, phi[word + 1])->slot];
        struct spvd_phi_input *input = SPVD_NEW(t->g->context, struct spvd_phi_input, 1);
        *input = (struct spvd_phi_input){ phi[2], phi[word], *first };
        *first = input;
        spvd_link(t, phi[word], phi[2]);
    }
}

static void link_inputs(struct spvd_tracer *t, const uint32_t *inst)
{
    enum spvd_flow flow = spvd_flow_of(t->analysis, inst);
    struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    for (uint32_t word = inputs.first; word < inputs.end; word++)
        if ((flow != SPVD_FLOW_COMPUTE && flow != SPVD_FLOW_REDUCE) ||
            t->rules->passes_on(t, inst, word))
            spvd_link(t, inst[word], inst[2]);
}

static void add_sink(void *user, const uint32_t *inst, struct spvd_value_use use)
{
    struct spvd_tracer *t = user;
    if (t->rules->is_sink(t, inst, use))
        *SPVD_APPEND(t->g->context, t->slice->sinks) = node_of(t, use.value);
}

static void link_instruction(struct spvd_tracer *t, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    spvd_each_use(t->analysis, inst, add_sink, t);
    if (t->rules->link)
        t->rules->link(t, inst);
    if (op == SpvOpPhi || op == SpvOpStore)
        spvd_link(t, spvd_followed_choice(t, inst), inst[op == SpvOpPhi ? 2 : 1]);
    if (op == SpvOpFunctionCall) {
        link_call(t, inst);
    } else if (op == SPVD_OP_MATRIX_PER_ELEMENT) {
        link_per_element(t, inst);
    } else if (op == SpvOpReturnValue) {
        spvd_link(t, inst[1], t->g->cfg->function->id);
    } else if (op == SpvOpStore || op == SpvOpCopyMemory) {
        spvd_id whole = spvd_copied_whole(t->analysis, inst);
        if (is_followed(t, inst[1]) && !spvd_is_overwritten(t->analysis, inst) &&
            (op == SpvOpStore || is_followed(t, inst[2])))
            spvd_link(t, whole ? whole : inst[2], inst[1]);
    } else if (!spvd_scalars_of(t->analysis, spvd_inst_result(inst))) {
        return;
    } else if (op == SpvOpLoad && is_followed(t, inst[3])) {
        spvd_id value = spvd_forwarded_to(t->analysis, inst).value;
        spvd_link(t, value ? value : inst[3], inst[2]);
    } else if (op == SpvOpPhi) {
        link_phi(t, inst);
    } else {
        link_inputs(t, inst);
    }
}

static void each_instruction(struct spvd_tracer *t,
                             void (*visit)(struct spvd_tracer *t, const uint32_t *inst))
{
    struct spvd_guard *g = t->g;
    for (uint32_t i = 0; i < g->calls->order_count; i++) {
        if (!g->calls->reached[g->calls->order[i]])
            continue;
        g->cfg = spvd_cfg_of(t->analysis, &t->module->functions.items[g->calls->order[i]]);
        for (g->rpo = 0; g->rpo < g->cfg->count; g->rpo++) {
            const struct spvd_block *block = g->cfg->nodes[g->rpo].block;
            SPVD_EACH_INST (t->module, inst, block->start, block->end)
                if (!spvd_is_debug_info(t->module, inst))
                    visit(t, inst);
        }
    }
}

/* A node is looked at again only for a check that is new to it. */
static void spread_from_sources(struct spvd_tracer *t)
{
    struct spvd_flow_graph *slice = t->slice;
    while (slice->work.count) {
        spvd_id from = slice->work.items[--slice->work.count];
        for (uint32_t at = slice->first_edges[FORWARDS][from]; at;
             at = slice->edges.items[at].next) {
            spvd_id to = slice->edges.items[at].to;
            if (t->ids[from].checks & ~t->ids[to].checks)
                *SPVD_APPEND(t->g->context, slice->work) = to;
            t->ids[to].checks |= t->ids[from].checks;
        }
    }
}

static void need(struct spvd_tracer *t, spvd_id id)
{
    struct spvd_traced *traced = &t->ids[id];
    if (!traced->checks && !traced->holds_unwritten)
        return;
    if (!traced->is_in_slice)
        *SPVD_APPEND(t->g->context, t->slice->work) = id;
    traced->is_in_slice = true;
    traced->users++;
}

static void spread_from_sinks(struct spvd_tracer *t)
{
    struct spvd_flow_graph *slice = t->slice;
    for (uint32_t i = 0; i < slice->sinks.count; i++)
        need(t, slice->sinks.items[i]);
    t->has_sinks = slice->work.count;
    for (uint32_t i = 0; i < t->module->variables.count; i++) {
        const struct spvd_local_variable *local =
            spvd_local_of(t->analysis, t->module->variables.items[i]);
        if (!spvd_is_followed(local) || local->storage != SpvStorageClassOutput)
            continue;
        t->ids[local->id].holds_unwritten |= t->unwritten && local->leaves_unwritten;
        need(t, local->id);
        t->has_outputs |= t->ids[local->id].is_in_slice;
    }
    while (slice->work.count)
        for (uint32_t at = slice->first_edges[BACKWARDS][slice->work.items[--slice->work.count]];
             at; at = slice->edges.items[at].next)
            need(t, slice->edges.items[at].to);
}

void spvd_trace_slice(struct spvd_tracer *t)
{
    const struct spvd_module *module = t->module;
    struct spvd_context *context = t->g->context;
    if (t->unwritten)
        SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_ANNOTATIONS],
                        module->section_ends[SPVD_SECTION_GLOBALS])
            if (spvd_inst_op(inst) == SpvOpUndef)
                add_source(t, inst[2], t->unwritten_check);
    for (uint32_t i = 0; t->unwritten && i < module->variables.count; i++) {
        const struct spvd_local_variable *local =
            spvd_local_of(t->analysis, module->variables.items[i]);
        if (local && local->leaves_unwritten)
            add_source(t, local->id, 0);
    }
    each_instruction(t, find_sources);
    if (!t->ids)
        return;
    for (int way = FORWARDS; way <= BACKWARDS; way++)
        t->slice->first_edges[way] = SPVD_NEW(context, uint32_t, module->bound);
    t->slice->phi_inputs = SPVD_NEW(context, const struct spvd_phi_input *, module->blocks.count);
    *SPVD_APPEND(context, t->slice->edges) = (struct edge){ 0 };
    each_instruction(t, link_instruction);
    spread_from_sources(t);
    spread_from_sinks(t);
}

bool spvd_trace_next_plane(const struct spvd_tracer *t, struct spvd_tracer *next)
{
    if (!t->ids || t->plane == t->slice->last_plane)
        return false;
    *next = *t;
    next->plane++;
    next->has_outputs = false;
    next->ids = SPVD_NEW(t->g->context, struct spvd_traced, t->module->bound);
    for (uint32_t i = 0; i < t->slice->later_sources.count; i++) {
        const struct later_source *source = &t->slice->later_sources.items[i];
        if (source->plane == next->plane)
            add_source(next, source->id, source->check);
    }
    spread_from_sources(next);
    spread_from_sinks(next);
    return true;
}

const struct spvd_phi_input *spvd_phi_inputs_from(const struct spvd_tracer *t,
                                                  const struct spvd_block *block)
{
    return t->slice->phi_inputs[block - t->module->blocks.items];
}
