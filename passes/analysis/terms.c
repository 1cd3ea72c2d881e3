#include "passes/analysis/terms.h"

#include <stdlib.h>

/* Instructions are ordered by their block's rpo, then by their word. */
struct local_store {
    uint64_t position;
    spvd_id value;
};

/* A scalar variable of the function. */
struct spvd_term_variable {
    SPVD_LIST(struct local_store) stores;
    bool escapes; /* something other than a load or store names it */
};

static uint64_t position_of(uint32_t rpo, uint32_t word)
{
    return (uint64_t)rpo << 32 | word;
}

static uint32_t rpo_at(uint64_t position)
{
    return (uint32_t)(position >> 32);
}

/* 0 unless the type is an integer or a boolean. */
static uint32_t width_of(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    if (spvd_inst_op(def) == SpvOpTypeInt)
        return def[2] <= 64 ? def[2] : 0;
    return spvd_inst_op(def) == SpvOpTypeBool;
}

static uint32_t add_term(struct spvd_terms *terms, struct spvd_term term)
{
    *SPVD_APPEND(terms->module->context, terms->all) = term;
    return terms->all.count - 1;
}

static uint32_t add_opaque(struct spvd_terms *terms, spvd_id id, uint32_t loop)
{
    uint32_t width = width_of(terms->module, spvd_type_of(terms->module, id));
    return add_term(
        terms,
        (struct spvd_term){ .kind = SPVD_TERM_OPAQUE, .width = width, .loop = loop, .source = id });
}

static struct spvd_term_variable *local_of(const struct spvd_terms *terms, spvd_id id)
{
    uint32_t number = spvd_def_op(terms->module, id) == SpvOpVariable
                          ? spvd_map_get(&terms->local_numbers, id)
                          : 0;
    return number ? &terms->locals.items[number - 1] : NULL;
}

static void list_local_uses(struct spvd_terms *terms, uint32_t rpo, const uint32_t *inst)
{
    const struct spvd_module *module = terms->module;
    struct spvd_context *context = module->context;
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    struct local_store store = { position_of(rpo, spvd_inst_offset(module, inst)), 0 };
    if (op == SpvOpVariable && rpo == 0 && width_of(module, spvd_pointee(module, inst[1]))) {
        struct spvd_term_variable *local = SPVD_APPEND(context, terms->locals);
        *local = (struct spvd_term_variable){ 0 };
        *spvd_map_at(context, &terms->local_numbers, inst[2]) = terms->locals.count;
        store.value = spvd_inst_word(inst, 4);
        *SPVD_APPEND(context, local->stores) = store;
        return;
    }
    if (op == SpvOpLoad || spvd_is_debug_info(module, inst))
        return;
    for (uint32_t word = info->result_at + 1; word < spvd_inst_words(inst); word++) {
        bool may_be_id = spvd_op_word_is_id(info, word) ||
                         (!(info->flags & SPVD_OP_EXACT_IDS) && op != SpvOpSwitch);
        struct spvd_term_variable *local = may_be_id ? local_of(terms, inst[word]) : NULL;
        if (local && op == SpvOpStore && word == 1) {
            store.value = inst[2];
            *SPVD_APPEND(context, local->stores) = store;
        } else if (local) {
            local->escapes = true;
        }
    }
}

uint32_t spvd_term_at(struct spvd_terms *terms, spvd_id id, uint32_t rpo)
{
    const struct spvd_module *module = terms->module;
    uint32_t number = id ? spvd_map_get(&terms->by_id, id) : 0;
    uint32_t width = width_of(module, spvd_type_of(module, id));
    int64_t value;
    if (!number && width && spvd_constant_value(module, id, &value)) {
        number = add_term(terms, (struct spvd_term){
                                     .kind = SPVD_TERM_CONSTANT,
                                     .width = width,
                                     .value = (uint64_t)value & UINT64_MAX >> (64 - width),
                                 });
        *spvd_map_at(module->context, &terms->by_id, id) = number;
    } else if (!number && width) {
        /* It comes from outside the function's blocks. */
        number = add_opaque(terms, id, 0);
        *spvd_map_at(module->context, &terms->by_id, id) = number;
    }
    /* After its loop, a counter has whichever value the last round left. */
    return spvd_loop_holds(terms->branches, terms->all.items[number].loop, rpo) ? number : 0;
}

static uint32_t counter_of(struct spvd_terms *terms, spvd_id source, uint32_t loop, uint32_t width)
{
    uint32_t *number =
        spvd_map_at(terms->module->context, &terms->counters, position_of(loop, source));
    if (!*number)
        *number = add_term(
            terms, (struct spvd_term){
                       .kind = SPVD_TERM_COUNTER, .width = width, .loop = loop, .source = source });
    return *number;
}

static uint32_t stores_before(const struct spvd_term_variable *local, uint64_t position)
{
    uint32_t low = 0, high = local->stores.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (local->stores.items[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* What a variable holds at a position inside that loop. In structured order only the last store
 * before it can be the one, unless a later store comes round a loop that began after that. */
static uint32_t held_at(struct spvd_terms *terms, spvd_id variable, uint64_t position,
                        uint32_t loop)
{
    const struct spvd_branches *branches = terms->branches;
    const struct spvd_term_variable *local = local_of(terms, variable);
    uint32_t before = local && !local->escapes ? stores_before(local, position) : 0;
    if (before == 0)
        return 0;
    const struct local_store *last = &local->stores.items[before - 1];
    uint32_t stored = rpo_at(last->position);
    if (before < local->stores.count) {
        uint32_t next = rpo_at(last[1].position);
        uint32_t width = width_of(terms->module, spvd_variable_type(terms->module, variable));
        for (uint32_t around = loop; around > stored; around = branches->nodes[around].outer)
            if (spvd_loop_holds(branches, around, next))
                return counter_of(terms, variable, around, width);
    }
    if (!spvd_always_precedes(branches, stored, rpo_at(position)))
        return 0;
    return spvd_term_at(terms, last->value, rpo_at(position));
}

static uint32_t operation_term(struct spvd_terms *terms, uint32_t rpo, const uint32_t *inst,
                               uint32_t width)
{
    uint32_t first;
    struct spvd_term term = { .kind = SPVD_TERM_OPERATION, .width = width };
    term.operation = spvd_operation_of(terms->module, inst, &first);
    uint32_t count = spvd_inst_words(inst) - first;
    if (!term.operation || count == 0 || count > ARRAY_LEN(term.operands))
        return 0;
    bool is_constant = true;
    for (uint32_t i = 0; i < count; i++) {
        term.operands[i] = spvd_term_at(terms, inst[first + i], rpo);
        if (!term.operands[i])
            term.operands[i] = add_opaque(terms, inst[first + i], terms->branches->nodes[rpo].loop);
        const struct spvd_term *operand = &terms->all.items[term.operands[i]];
        term.loop = MAX(term.loop, operand->loop);
        is_constant &= operand->kind == SPVD_TERM_CONSTANT;
    }
    if ((term.operation == SpvOpBitcast || term.operation == SpvOpCopyObject) &&
        terms->all.items[term.operands[0]].width == width)
        return term.operands[0];
    if (!is_constant)
        return add_term(terms, term);
    if (!spvd_compute(terms->all.items, &term))
        return 0;
    return add_term(terms, (struct spvd_term){
                               .kind = SPVD_TERM_CONSTANT, .width = width, .value = term.value });
}

static void define(struct spvd_terms *terms, uint32_t rpo, const uint32_t *inst)
{
    const struct spvd_module *module = terms->module;
    const struct spvd_branch_node *node = &terms->branches->nodes[rpo];
    uint32_t op = spvd_inst_op(inst);
    uint32_t width = spvd_op_info(op)->result_at == 2 ? width_of(module, inst[1]) : 0;
    if (!width)
        return;
    uint32_t number = 0;
    if (op == SpvOpLoad)
        number =
            held_at(terms, inst[3], position_of(rpo, spvd_inst_offset(module, inst)), node->loop);
    else if (op != SpvOpPhi)
        number = operation_term(terms, rpo, inst, width);
    else if (spvd_inst_words(inst) == 5)
        number = spvd_term_at(terms, inst[3], rpo);
    else if (spvd_inst_words(inst) == 7 && node->latch)
        number = counter_of(terms, inst[2], rpo, width);
    if (!number)
        number = add_opaque(terms, inst[2], node->loop);
    *spvd_map_at(module->context, &terms->by_id, inst[2]) = number;
}

static void close_counter(struct spvd_terms *terms, uint32_t number)
{
    const struct spvd_branches *branches = terms->branches;
    uint32_t loop = terms->all.items[number].loop;
    const struct spvd_branch_node *header = &branches->nodes[loop];
    const uint32_t *source = spvd_def(terms->module, terms->all.items[number].source);
    uint32_t first, next;
    if (spvd_inst_op(source) == SpvOpPhi) {
        bool latch_is_first = spvd_rpo_of(branches->cfg, source[4]) == header->latch;
        first = spvd_term_at(terms, source[latch_is_first ? 5 : 3], loop);
        next = spvd_term_at(terms, source[latch_is_first ? 3 : 5], header->latch);
    } else {
        first = held_at(terms, source[2], position_of(loop, 0), header->outer);
        next = held_at(terms, source[2], position_of(header->latch, UINT32_MAX), loop);
    }
    terms->all.items[number].operands[0] = terms->all.items[first].loop < loop ? first : 0;
    terms->all.items[number].operands[1] = next;
}

struct spvd_terms *spvd_terms_of(struct spvd_analysis *analysis,
                                 const struct spvd_function *function)
{
    const struct spvd_module *module = analysis->module;
    if (!analysis->terms)
        analysis->terms = SPVD_NEW(module->context, struct spvd_terms, module->functions.count);
    struct spvd_terms *terms = &analysis->terms[function - module->functions.items];
    if (terms->module)
        return terms;
    const struct spvd_branches *branches = spvd_branches_of(analysis, function);
    terms->module = module;
    terms->branches = branches;
    add_term(terms, (struct spvd_term){ .kind = SPVD_TERM_UNKNOWN });

    for (uint32_t rpo = 0; rpo < branches->cfg->count; rpo++)
        SPVD_EACH_INST (module, inst, spvd_block_at(branches, rpo)->start,
                        spvd_block_at(branches, rpo)->end)
            list_local_uses(terms, rpo, inst);
    for (uint32_t rpo = 0; rpo < branches->cfg->count; rpo++)
        SPVD_EACH_INST (module, inst, spvd_block_at(branches, rpo)->start,
                        spvd_block_at(branches, rpo)->tail)
            define(terms, rpo, inst);
    /* Closing a counter may add one of an outer loop. */
    for (uint32_t number = 0; number < terms->all.count; number++)
        if (terms->all.items[number].kind == SPVD_TERM_COUNTER)
            close_counter(terms, number);
    return terms;
}

static int compare_numbers(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool spvd_slice_find(struct spvd_terms *terms, uint32_t term, struct spvd_slice *slice)
{
    slice->items[0] = term;
    slice->count = 1;
    terms->all.items[term].visit = ++terms->visit;
    for (uint32_t i = 0; i < slice->count; i++) {
        const struct spvd_term *user = &terms->all.items[slice->items[i]];
        if (user->kind == SPVD_TERM_UNKNOWN || user->kind == SPVD_TERM_OPAQUE ||
            (user->kind == SPVD_TERM_COUNTER && (!user->operands[0] || !user->operands[1])))
            return false;
        for (size_t k = 0; k < ARRAY_LEN(user->operands) && user->operands[k]; k++) {
            struct spvd_term *operand = &terms->all.items[user->operands[k]];
            if (operand->visit == terms->visit)
                continue;
            if (slice->count == SPVD_MAX_SLICE)
                return false;
            operand->visit = terms->visit;
            slice->items[slice->count++] = user->operands[k];
        }
    }
    qsort(slice->items, slice->count, sizeof(*slice->items), compare_numbers);
    return true;
}

bool spvd_slice_run(struct spvd_terms *terms, const struct spvd_slice *slice, bool is_first)
{
    struct spvd_term *all = terms->all.items;
    /* Counters change together, as one may take another's old value. */
    uint64_t values[SPVD_MAX_SLICE];
    for (uint32_t i = 0; i < slice->count; i++)
        values[i] = all[all[slice->items[i]].operands[!is_first]].value;
    for (uint32_t i = 0; i < slice->count; i++) {
        struct spvd_term *term = &all[slice->items[i]];
        if (term->kind == SPVD_TERM_COUNTER)
            term->value = values[i];
        else if (term->kind == SPVD_TERM_OPERATION && !spvd_compute(all, term))
            return false;
    }
    return true;
}
