#include "passes/guard/repeats.h"

#include "passes/guard/groups.h"

#define MAX_CASTS 4
#define MAX_LOOPS_OUT 8

/* A loop or a function, with the rows that it reports before it runs again. */
struct scope {
    SPVD_LIST(uint32_t) rows;
    uint32_t end;       /* the rpo that follows it */
    uint32_t call_word; /* of a loop, in the builder's code: room for the call */
};

struct spvd_repeats {
    SPVD_LIST(struct scope) scopes;
    struct spvd_map numbers; /* in scopes, from 1: by a header's label or a function's id */
};

static uint32_t add_scope(struct spvd_guard *g, spvd_id id, struct scope scope)
{
    if (!g->repeats)
        g->repeats = SPVD_NEW(g->context, struct spvd_repeats, 1);
    *SPVD_APPEND(g->context, g->repeats->scopes) = scope;
    return *spvd_map_at(g->context, &g->repeats->numbers, id) = g->repeats->scopes.count;
}

static uint32_t find_scope(const struct spvd_guard *g, spvd_id id)
{
    return g->repeats ? spvd_map_get(&g->repeats->numbers, id) : 0;
}

static void build_report(struct spvd_runtime *rt, spvd_id id, uint32_t number)
{
    struct spvd_guard *g = rt->user;
    const struct scope *scope = &g->repeats->scopes.items[number - 1];
    spvd_function_add(g->b, id, "spvd_report_before_repeat", &g->b->void_type, 1, NULL);
    spvd_rows_report(g, scope->rows.items, scope->rows.count, scope->end);
    spvd_function_return(g->b, 0);
}

void spvd_repeats_enter_block(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const struct spvd_node *node = &g->cfg->nodes[g->rpo];
    if (!node->is_loop || !node->accesses || !spvd_writes_records(g))
        return;
    add_scope(g, node->block->label,
              (struct scope){ .end = node->merge ? node->merge : UINT32_MAX,
                              .call_word = b->code.count });
    /* It has as many words as a call. Most loops need none, and a call slows a driver. */
    spvd_value(b, SpvOpCopyObject, b->u32, spvd_u32(b, 0));
}

void spvd_repeats_follow_call(struct spvd_guard *g, const uint32_t *inst)
{
    spvd_id callees[SPVD_MAX_CALLEES];
    for (uint32_t i = g->repeats ? spvd_callees_of(inst, callees) : 0; i-- > 0;) {
        uint32_t number = find_scope(g, callees[i]);
        if (!number)
            continue;
        spvd_cursor_before(g->b, inst);
        spvd_call(g->b, spvd_helper(g->rt, build_report, number));
    }
}

/* What a descriptor's index comes from, or 0 if it is the same for the whole invocation. */
static spvd_id source_of_index(const struct spvd_module *module, spvd_id index)
{
    const uint32_t *def = spvd_def(module, index);
    for (int i = 0; i < MAX_CASTS; i++)
        if (spvd_inst_op(def) == SpvOpCopyObject || spvd_inst_op(def) == SpvOpBitcast)
            def = spvd_def(module, index = def[3]);
    bool is_fixed = false;
    if (spvd_inst_op(def) == SpvOpLoad && spvd_kind_of(module, def[3]) == SPVD_KIND_PUSH)
        spvd_base_of(module, def[3], &is_fixed);
    return is_fixed || spvd_is_constant(module, index) ? 0 : index;
}

/* The scope in which a source may change; for one of 0, the innermost. Returns 0 for none. */
static uint32_t scope_of_change(struct spvd_guard *g, spvd_id source)
{
    const struct spvd_node *nodes = g->cfg->nodes;
    uint32_t loop = nodes[g->rpo].loop;
    for (int i = 0; i < MAX_LOOPS_OUT; i++)
        if (loop && source && spvd_is_defined_before(g->cfg, loop, source))
            loop = nodes[loop].outer;
    if (loop)
        return find_scope(g, nodes[loop].block->label);
    if (g->function_runs_once)
        return 0;
    uint32_t number = find_scope(g, g->b->function->id);
    return number ? number : add_scope(g, g->b->function->id, (struct scope){ .end = UINT32_MAX });
}

void spvd_repeats_follow_probe(struct spvd_guard *g, const struct spvd_probe *probe,
                               uint32_t first_row)
{
    const struct spvd_origin *origin = probe->access->origin;
    spvd_id source = 0;
    if (g->runs_once || first_row == spvd_row_count(g))
        return;
    if (origin->kind == SPVD_ORIGIN_RESOURCE &&
        (!origin->index || !(source = source_of_index(g->module, origin->index))))
        return;
    uint32_t number = scope_of_change(g, source);
    if (!number)
        return;

    struct scope *scope = &g->repeats->scopes.items[number - 1];
    if (scope->call_word && scope->rows.count == 0) {
        spvd_id function = spvd_helper(g->rt, build_report, number);
        uint32_t *call = g->b->code.items + scope->call_word;
        call[0] = 4u << SpvWordCountShift | SpvOpFunctionCall;
        call[1] = g->b->void_type;
        call[3] = function;
    }
    for (uint32_t row = first_row; row < spvd_row_count(g); row++)
        *SPVD_APPEND(g->context, scope->rows) = row;
}
