#include "passes/summary/walk.h"

#include "passes/analysis/cfg.h"
#include "passes/summary/callbacks.h"
#include "passes/summary/counters.h"
#include "passes/summary/demands.h"
#include "passes/summary/tensors.h"
#include "passes/summary/variables.h"

/* The work, and with it the memory, stays in proportion to the module, up to a ceiling. */
#define LEAST_WORK 50000
#define WORK_A_WORD 16
#define MOST_WORK 2000000
#define MOST_CALL_DEPTH 32u
/* A value that may have come by more ways than this is unknown. */
#define MOST_WAYS 16u

/* One way into a block, or out of a function. */
struct way {
    struct way *next;
    spvd_id from; /* a label; or what is returned */
    uint32_t fact;
    spvd_symbol *cells;
    spvd_symbol condition; /* what tells it from the others, once that is needed */
};

struct walk {
    struct spvd_graph *graph;
    const struct spvd_module *module;
    struct spvd_values values;
    struct spvd_variables variables;
    struct spvd_demands demands;
    uint32_t fact, call_depth;
};

/* One call of a function. */
struct frame {
    const struct spvd_cfg *cfg;
    uint32_t rpo;
    struct stop {
        struct way *ways;
        struct spvd_walked_loop *loop; /* until it has gone back */
    } * stops;                         /* by rpo */
    struct way *returns;
};

static void add_way(struct walk *w, struct way **list, spvd_id from, uint32_t fact)
{
    struct way *way = SPVD_NEW(w->graph->context, struct way, 1);
    *way = (struct way){ *list, from, fact, .cells = w->variables.cells };
    *list = way;
    w->variables.owns_cells = false;
    w->graph->work_left -= 2;
}

/* given has a symbol for each of the first MOST_WAYS ways, and none for any more. */
static spvd_symbol merge_symbols(struct walk *w, struct way *ways, const spvd_symbol *given)
{
    struct spvd_graph *graph = w->graph;
    bool differ = false;
    uint32_t count = 0;
    for (const struct way *way = ways; way; way = way->next, count++) {
        if (count == MOST_WAYS || !given[count])
            return 0;
        differ |= spvd_original(graph, given[count]) != spvd_original(graph, given[0]);
    }
    spvd_symbol merged = given[0];
    count = 0;
    for (struct way *way = ways; differ && way; way = way->next, count++) {
        if (!way->condition)
            way->condition = spvd_facts_since(graph, w->fact, way->fact);
        const spvd_symbol own = spvd_symbol_of(graph, SPVD_IS_WHEN, way->condition, given[count]);
        merged = count == 0 ? own : spvd_symbol_of(graph, SPVD_IS_EITHER, merged, own);
    }
    return merged;
}

/* Goes on from where the ways meet. */
static void merge_ways(struct walk *w, struct way *ways)
{
    struct spvd_variables *variables = &w->variables;
    bool share_cells = true;
    w->fact = ways->fact;
    for (const struct way *way = ways; way; way = way->next) {
        w->fact = spvd_fact_common(w->graph, w->fact, way->fact);
        share_cells &= way->cells == ways->cells;
    }
    variables->cells = ways->cells;
    variables->owns_cells = false;
    for (uint32_t cell = 0; !share_cells && cell < variables->cell_count; cell++) {
        spvd_symbol given[MOST_WAYS] = { 0 };
        uint32_t count = 0;
        bool differ = false;
        for (const struct way *way = ways; way; way = way->next, count++) {
            differ |= way->cells[cell] != ways->cells[cell];
            given[count % MOST_WAYS] = way->cells[cell];
        }
        w->graph->work_left -= cell % 8 == 0 ? count : 0;
        if (differ)
            spvd_variables_edit(variables)[cell] = merge_symbols(w, ways, given);
    }
}

static spvd_id phi_operand(const uint32_t *phi, spvd_id label)
{
    for (uint32_t word = 3; word + 1 < spvd_inst_words(phi); word += 2)
        if (phi[word + 1] == label)
            return phi[word];
    return 0;
}

/* Of a phi; or without one, of the call that the ways return to. */
static void merge_value(struct walk *w, struct way *ways, const uint32_t *phi, spvd_id type,
                        spvd_symbol symbols[SPVD_MAX_VALUE_SCALARS])
{
    spvd_id values[MOST_WAYS] = { 0 };
    uint32_t count = 0;
    for (const struct way *way = ways; way && count < MOST_WAYS; way = way->next)
        values[count++] = phi ? phi_operand(phi, way->from) : way->from;
    for (uint32_t i = 0; i < spvd_followed_scalars(&w->values, type); i++) {
        spvd_symbol given[MOST_WAYS] = { 0 };
        for (uint32_t k = 0; k < count; k++)
            given[k] = spvd_scalar_symbol(&w->values, values[k], i);
        symbols[i] = merge_symbols(w, ways, given);
    }
}

static spvd_symbol carry(struct walk *w, struct spvd_walked_loop *loop, spvd_symbol first,
                         uint32_t cell, const uint32_t *phi)
{
    const spvd_symbol symbol =
        spvd_symbol_of(w->graph, SPVD_IS_CARRIED, spvd_original(w->graph, first), 0);
    if (symbol)
        loop->carried[loop->count++] = (struct spvd_carried){ symbol, .cell = cell, .phi = phi };
    return symbol;
}

static struct spvd_walked_loop *open_loop(struct walk *w, const struct spvd_block *header)
{
    struct spvd_variables *variables = &w->variables;
    size_t most = variables->cell_count + 1;
    SPVD_EACH_INST (w->module, inst, header->start, header->body)
        most += spvd_inst_op(inst) == SpvOpPhi ? spvd_followed_scalars(&w->values, inst[1]) : 0;
    struct spvd_walked_loop *loop = SPVD_NEW(w->graph->context, struct spvd_walked_loop, 1);
    *loop =
        (struct spvd_walked_loop){ SPVD_NEW(w->graph->context, struct spvd_carried, most),
                                   .first_symbol = w->graph->symbols.count, .first_fact = w->fact };
    w->graph->work_left -= (int64_t)most;
    spvd_symbol *cells = spvd_variables_edit(variables);
    for (uint32_t cell = 0; cell < variables->cell_count; cell++)
        cells[cell] = carry(w, loop, cells[cell], cell, NULL);
    return loop;
}

/* Of a phi, cell says which of its scalars. */
static void close_loop(struct walk *w, struct spvd_walked_loop *loop, spvd_id label, uint32_t fact)
{
    for (struct spvd_carried *each = loop->carried; each < loop->carried + loop->count; each++)
        each->next = each->phi
                         ? spvd_scalar_symbol(&w->values, phi_operand(each->phi, label), each->cell)
                         : w->variables.cells[each->cell];
    loop->last_fact = fact;
    spvd_counters_settle(w->graph, loop);
}

static void enter_block(struct walk *w, struct stop *stop, const struct spvd_node *node)
{
    merge_ways(w, stop->ways);
    stop->loop = node->is_loop ? open_loop(w, node->block) : NULL;
    SPVD_EACH_INST (w->module, inst, node->block->start, node->block->body) {
        if (spvd_inst_op(inst) != SpvOpPhi)
            continue;
        w->graph->work_left -= spvd_inst_words(inst);
        spvd_symbol symbols[SPVD_MAX_VALUE_SCALARS];
        spvd_variables_follow(&w->variables, inst);
        merge_value(w, stop->ways, inst, inst[1], symbols);
        for (uint32_t i = 0; stop->loop && i < spvd_followed_scalars(&w->values, inst[1]); i++)
            symbols[i] = carry(w, stop->loop, symbols[i], i, inst);
        spvd_value_define(&w->values, inst[2], symbols);
    }
}

static void branch(struct walk *w, struct frame *frame, spvd_id target, spvd_symbol condition)
{
    const spvd_id label = frame->cfg->nodes[frame->rpo].block->label;
    const uint32_t rpo = spvd_rpo_of(frame->cfg, target);
    const uint32_t fact = spvd_fact_add(w->graph, w->fact, condition);
    if (rpo > frame->rpo && rpo < frame->cfg->count) {
        add_way(w, &frame->stops[rpo].ways, label, fact);
    } else if (rpo <= frame->rpo && frame->stops[rpo].loop) {
        close_loop(w, frame->stops[rpo].loop, label, fact);
        frame->stops[rpo].loop = NULL;
    } else {
        spvd_give_up(w->graph);
    }
}

static void branch_by_cases(struct walk *w, struct frame *frame, const uint32_t *inst)
{
    struct spvd_graph *graph = w->graph;
    const uint32_t step = spvd_case_words(w->module, inst);
    const spvd_symbol selector = step == 2 ? spvd_index_symbol(&w->values, inst[1]) : 0;
    spvd_symbol is_any = spvd_constant_symbol(graph, 0);
    for (uint32_t word = 3, count = 0; word + step <= spvd_inst_words(inst); word += step) {
        const spvd_symbol is_this =
            spvd_symbol_of(graph, SPVD_IS_EQUAL, selector, spvd_constant_symbol(graph, inst[word]));
        if (count++ < MOST_WAYS)
            is_any = spvd_symbol_of(graph, SPVD_IS_OR, is_any, is_this);
        branch(w, frame, inst[word + step - 1], is_this);
    }
    branch(w, frame, inst[2], spvd_inst_words(inst) > 3 ? spvd_negation(graph, is_any) : 0);
}

static void leave_block(struct walk *w, struct frame *frame, const uint32_t *inst)
{
    const uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpBranch) {
        branch(w, frame, inst[1], 0);
    } else if (op == SpvOpBranchConditional) {
        const spvd_symbol condition = spvd_scalar_symbol(&w->values, inst[1], 0);
        branch(w, frame, inst[2], condition);
        branch(w, frame, inst[3], spvd_negation(w->graph, condition));
    } else if (op == SpvOpSwitch) {
        branch_by_cases(w, frame, inst);
    } else if (op == SpvOpReturn || op == SpvOpReturnValue) {
        spvd_variables_follow(&w->variables, inst);
        add_way(w, &frame->returns, spvd_inst_word(inst, 1), w->fact);
    }
}

static struct way *walk_function(struct walk *w, const struct spvd_function *function);

static void pass_argument(struct walk *w, const uint32_t *call, const uint32_t *parameter,
                          spvd_id argument)
{
    spvd_symbol symbols[SPVD_MAX_VALUE_SCALARS];
    for (uint32_t i = 0; i < spvd_followed_scalars(&w->values, parameter[1]); i++)
        symbols[i] = spvd_scalar_symbol(&w->values, argument, i);
    spvd_value_define(&w->values, parameter[2], symbols);
    spvd_variables_pass(&w->variables, parameter[2], argument);
    spvd_demands_pass(&w->demands, call, parameter[2], argument);
    w->graph->work_left--;
}

/* Its parameters have their values. Returns its ways out. */
static struct way *walk_callee(struct walk *w, spvd_id id)
{
    const struct spvd_function *callee = spvd_function_of(w->module, id);
    const enum spvd_kind returned = spvd_kind_of(w->module, spvd_type_of(w->module, id));
    if (!callee || !callee->block_count || w->call_depth == MOST_CALL_DEPTH ||
        returned == SPVD_KIND_LOCAL || returned == SPVD_KIND_INDIRECT) {
        spvd_give_up(w->graph);
        return NULL;
    }
    const uint32_t cell_count = w->variables.cell_count;
    w->call_depth++;
    struct way *returns = walk_function(w, callee);
    w->call_depth--;
    w->variables.cell_count = cell_count;
    return returns;
}

/* Returns whether it returns. */
static bool walk_call(struct walk *w, const uint32_t *call)
{
    const uint32_t *parameter = spvd_def(w->module, call[3]);
    for (uint32_t word = 4; (parameter = spvd_next_parameter(parameter)); word++)
        pass_argument(w, call, parameter, spvd_inst_word(call, word));
    struct way *returns = walk_callee(w, call[3]);
    if (!returns)
        return false;
    spvd_symbol symbols[SPVD_MAX_VALUE_SCALARS];
    merge_ways(w, returns);
    merge_value(w, returns, NULL, call[1], symbols);
    spvd_value_define(&w->values, call[2], symbols);
    return true;
}

/* A matrix instruction calls it any number of times, so nothing that it learns holds afterwards.
 * Returns whether it leaves the private variables as they were. */
static bool walk_callback(struct walk *w, const uint32_t *inst, spvd_id callback,
                          struct spvd_decoded decoded)
{
    const struct spvd_decoded outer = w->demands.decoded;
    const uint32_t fact = w->fact;
    spvd_symbol *cells = w->variables.cells;
    const uint32_t *parameter = spvd_def(w->module, callback);
    for (uint32_t number = 0; (parameter = spvd_next_parameter(parameter)); number++) {
        pass_argument(w, inst, parameter, spvd_callback_argument(inst, number));
        spvd_callback_define(&w->values, inst, callback, number, parameter[2]);
        if (number == 0 && decoded.bytes)
            decoded.block = parameter[2];
    }
    w->demands.decoded = decoded;
    const struct way *way = walk_callee(w, callback);
    w->demands.decoded = outer;
    w->fact = fact;
    w->variables.cells = cells;
    w->variables.owns_cells = false;
    while (way && spvd_variables_agree(&w->variables, way->cells))
        way = way->next;
    return !way;
}

/* The instruction's own demands start at first_demand. One walk stands for every call, unless a
 * call can change what the next one sees. */
static void walk_callbacks(struct walk *w, const uint32_t *inst, uint32_t first_demand)
{
    spvd_id callbacks[SPVD_MAX_CALLEES];
    const uint32_t count = spvd_callees_of(inst, callbacks);
    struct spvd_decoded decoded = { .first_demand = first_demand,
                                    .end_demand = w->graph->demands.count };
    if (count > 0 && spvd_inst_op(inst) == SPVD_OP_MATRIX_LOAD_TENSOR)
        decoded.bytes = spvd_decoded_bytes_symbol(&w->values, inst);
    bool are_alike = true;
    for (uint32_t i = 0; are_alike && i < count; i++)
        are_alike = walk_callback(w, inst, callbacks[i], decoded);
    if (are_alike)
        return;
    w->graph->demands.count = decoded.end_demand;
    spvd_variables_forget_private(&w->variables);
    for (uint32_t i = 0; i < count; i++)
        walk_callback(w, inst, callbacks[i], decoded);
}

/* Returns whether an invocation can come to its end. */
static bool walk_body(struct walk *w, const struct spvd_block *block)
{
    SPVD_EACH_INST (w->module, inst, block->body, block->tail) {
        if (--w->graph->work_left <= 0)
            return false;
        const uint32_t first_demand = w->graph->demands.count;
        spvd_demands_add(&w->demands, inst, w->fact);
        if (spvd_inst_op(inst) == SpvOpFunctionCall) {
            if (!walk_call(w, inst))
                return false;
            continue;
        }
        if (spvd_variables_follow(&w->variables, inst))
            continue;
        walk_callbacks(w, inst, first_demand);
        if (spvd_op_info(spvd_inst_op(inst))->result_at == 2 && spvd_is_layout(w->module, inst[1]))
            spvd_layout_compute(&w->values, inst);
        else
            spvd_value_compute(&w->values, inst);
    }
    return true;
}

/* Returns its ways out. */
static struct way *walk_function(struct walk *w, const struct spvd_function *function)
{
    struct frame frame = { .cfg = spvd_cfg_of(w->values.analysis, function) };
    frame.stops = SPVD_NEW(w->graph->context, struct stop, frame.cfg->count);
    w->graph->work_left -= frame.cfg->count;
    spvd_variables_enter(&w->variables, function);
    add_way(w, &frame.stops[0].ways, 0, w->fact);
    for (; frame.rpo < frame.cfg->count && w->graph->work_left > 0; frame.rpo++) {
        const struct spvd_node *node = &frame.cfg->nodes[frame.rpo];
        if (!frame.stops[frame.rpo].ways)
            continue;
        enter_block(w, &frame.stops[frame.rpo], node);
        if (walk_body(w, node->block))
            leave_block(w, &frame, spvd_terminator_at(frame.cfg, frame.rpo));
    }
    return w->graph->work_left > 0 ? frame.returns : NULL;
}

bool spvd_summary_walk(struct spvd_graph *graph, struct spvd_analysis *analysis,
                       const struct spvd_entry_point *entry, struct spvd_map checks)
{
    const struct spvd_module *module = analysis->module;
    *graph = (struct spvd_graph){
        .context = module->context,
        .work_left = MIN(LEAST_WORK + WORK_A_WORD * (int64_t)module->word_count, MOST_WORK),
    };
    *SPVD_APPEND(graph->context, graph->symbols) = (struct spvd_expression){ .kind = SPVD_IS_ANY };
    *SPVD_APPEND(graph->context, graph->facts) = (struct spvd_path_fact){ 0 };
    struct walk w = { .graph = graph, .module = module };
    w.demands = (struct spvd_demands){ &w.values, .checks = checks };
    spvd_values_create(&w.values, graph, analysis);
    spvd_variables_create(&w.variables, &w.values, entry);
    walk_function(&w, spvd_function_of(module, entry->function));
    return graph->work_left > 0;
}
