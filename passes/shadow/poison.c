#include "passes/shadow/poison.h"

#include "passes/analysis/workgroup.h"
#include "passes/runtime/invocation.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/bits.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/shared_table.h"
#include "passes/shadow/slice.h"

/* As a float it is about 4e-32, so that a shader which multiplies it by zero goes on working.
 * Sixteen bits alone are too likely, so such scalars hold it in pairs, where a vector has those. */
#define POISON 0x0b5d7a3cu
/* With this bit it stands for an undefined value that was stored. */
#define WAS_STORED 1u
#define MAX_DEPTH 8u

struct first_read {
    spvd_id variable;
    uint32_t number;
};

struct spvd_poison {
    const uint32_t *store; /* whose value is replaced */
    spvd_id replacement;
    uint32_t emitted_from; /* in the builder's code */
    bool has_filled;
    /* A read of each variable that may hold such a value, to blame if its origin is lost. */
    SPVD_LIST(struct first_read) first_reads;
    struct spvd_map has_first_read; /* by variable */
};

static struct spvd_poison *poison_of(struct spvd_tracer *t)
{
    return t->poison ? t->poison : (t->poison = SPVD_NEW(t->g->context, struct spvd_poison, 1));
}

const struct spvd_local_variable *spvd_shared_accessed(struct spvd_analysis *analysis,
                                                       const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    spvd_id pointer = spvd_inst_word(inst, info->result_at + 1u);
    if ((spvd_inst_op(inst) != SpvOpLoad && spvd_inst_op(inst) != SpvOpStore &&
         !(info->flags & SPVD_OP_ATOMIC)) ||
        spvd_storage_class(analysis->module, spvd_type_of(analysis->module, pointer)) !=
            SpvStorageClassWorkgroup)
        return NULL;
    const struct spvd_local_variable *variable = spvd_local_of(analysis, pointer);
    return variable && variable->starts_unwritten ? variable : NULL;
}

/* Lists the outer arrays' lengths, and returns the type of their elements. */
static spvd_id peel(const struct spvd_module *module, spvd_id type, spvd_id lengths[MAX_DEPTH],
                    uint32_t *depth)
{
    for (*depth = 0; *depth < MAX_DEPTH && spvd_def_op(module, type) == SpvOpTypeArray;
         type = spvd_def(module, type)[2])
        lengths[(*depth)++] = spvd_def(module, type)[3];
    return type;
}

/* How many scalars of a type make a word: 1, 2, or else 0. */
static uint32_t scalars_in_word(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    bool is_number = spvd_inst_op(def) == SpvOpTypeInt ||
                     (spvd_inst_op(def) == SpvOpTypeFloat && spvd_inst_words(def) == 3);
    return is_number && (def[2] == 32 || def[2] == 16) ? 32 / def[2] : 0;
}

/* The type of one scalar, and the indices that lead to it. Returns 0 if they are too many, or if it
 * cannot hold its share of the poison. */
static spvd_id find_scalar(struct spvd_analysis *analysis, spvd_id type, uint32_t index,
                           uint32_t path[MAX_DEPTH], uint32_t *depth)
{
    bool has_pairs = false;
    for (*depth = 0; *depth < MAX_DEPTH; ++*depth) {
        const uint32_t *def = spvd_def(analysis->module, type);
        uint32_t op = spvd_inst_op(def), part = 0;
        if (op != SpvOpTypeStruct && op != SpvOpTypeArray && op != SpvOpTypeMatrix &&
            op != SpvOpTypeVector) {
            uint32_t count = scalars_in_word(analysis->module, type);
            return count == 1 || (count == 2 && has_pairs) ? type : 0;
        }
        has_pairs = op == SpvOpTypeVector && def[3] % 2 == 0;
        if (op != SpvOpTypeStruct)
            part = index / MAX(spvd_scalars_in(analysis, def[2]), 1);
        for (uint32_t end = 0; op == SpvOpTypeStruct && 2 + part < spvd_inst_words(def) &&
                               (end += spvd_scalars_in(analysis, def[2 + part])) <= index;)
            part++;
        path[*depth] = part;
        index -= spvd_enter_part(analysis, &type, part);
    }
    return 0;
}

bool spvd_can_hold_poison(struct spvd_analysis *analysis, spvd_id value)
{
    uint32_t path[MAX_DEPTH], depth, count = spvd_scalars_of(analysis, value);
    for (uint32_t i = 0; i < count; i++)
        if (!find_scalar(analysis, spvd_type_of(analysis->module, value), i, path, &depth))
            return false;
    return count;
}

/* The place in its word of a scalar that find_scalar has found. */
static uint32_t place_in_word(const struct spvd_module *module, spvd_id scalar,
                              const uint32_t *path, uint32_t depth)
{
    return scalars_in_word(module, scalar) == 2 ? path[depth - 1] % 2 : 0;
}

static spvd_id share_of(struct spvd_builder *b, uint32_t word, spvd_id scalar, const uint32_t *path,
                        uint32_t depth)
{
    return spvd_number(b, scalar, word >> 16 * place_in_word(b->module, scalar, path, depth));
}

const char *spvd_why_no_poison(struct spvd_analysis *analysis,
                               const struct spvd_local_variable *variable)
{
    const struct spvd_module *module = analysis->module;
    uint32_t path[MAX_DEPTH], depth;
    spvd_id element = peel(module, variable->type, path, &depth);
    uint32_t count = spvd_scalars_in(analysis, element);
    if (!spvd_workgroup_sides(analysis))
        return "shared memory is followed only for one entry point at a time";
    if (spvd_info(module, variable->type)->flags & SPVD_ID_BLOCK)
        return "shared blocks lie on top of each other";
    if (spvd_info(module, variable->type)->flags & (SPVD_ID_STORAGE_ONLY | SPVD_ID_HOLDS_ADDRESS) ||
        count > SPVD_MAX_VALUE_SCALARS)
        count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (find_scalar(analysis, element, i, path, &depth))
            return NULL;
    return SPVD_ONLY_SHARED_WORDS;
}

bool spvd_is_poisoned(struct spvd_analysis *analysis, const uint32_t *inst)
{
    const struct spvd_local_variable *variable = spvd_shared_accessed(analysis, inst);
    return variable && !spvd_why_no_poison(analysis, variable);
}

/* op is OpCompositeExtract, or OpCompositeInsert with the scalar to put in. */
static spvd_id at_path(struct spvd_builder *b, uint32_t op, spvd_id type, spvd_id scalar,
                       spvd_id whole, const uint32_t *path, uint32_t depth)
{
    uint32_t operands[2 + MAX_DEPTH] = { scalar, whole };
    if (depth == 0)
        return scalar ? scalar : whole;
    memcpy(operands + 2, path, depth * sizeof(*path));
    return spvd_put_value(b, b->out, op, type, operands + !scalar, depth + 1 + !!scalar);
}

static void fill_variable(struct spvd_tracer *t, const struct spvd_local_variable *variable,
                          spvd_id invocations)
{
    struct spvd_builder *b = t->b;
    spvd_id chain[1 + MAX_DEPTH] = { variable->id }, lengths[MAX_DEPTH], total = spvd_u32(b, 1);
    uint32_t path[MAX_DEPTH], depth, dimensions;
    spvd_id type = peel(t->module, variable->type, lengths, &dimensions),
            element = spvd_zero(b, type);
    for (uint32_t i = 0; i < spvd_scalars_in(t->analysis, type); i++) {
        spvd_id scalar = find_scalar(t->analysis, type, i, path, &depth);
        if (scalar)
            element = at_path(b, SpvOpCompositeInsert, type,
                              share_of(b, POISON, scalar, path, depth), element, path, depth);
    }
    for (uint32_t i = 0; i < dimensions; i++)
        total = spvd_math(b, SpvOpIMul, total, lengths[i] = spvd_index_value(b, lengths[i]));

    struct spvd_loop loop =
        spvd_loop_begin(b, SPVD_WORDS(spvd_built_in(t->g->rt, SPVD_LOCAL_INDEX)));
    spvd_loop_break_if(b, &loop, spvd_test(b, SpvOpUGreaterThanEqual, loop.values[0], total));
    spvd_id rest = loop.values[0];
    for (uint32_t i = dimensions; i-- > 0; rest = spvd_math(b, SpvOpUDiv, rest, lengths[i]))
        chain[1 + i] = spvd_math(b, SpvOpUMod, rest, lengths[i]);
    spvd_id pointer = spvd_put_value(b, b->out, SpvOpAccessChain,
                                     spvd_type(b, SpvOpTypePointer, SpvStorageClassWorkgroup, type),
                                     chain, 1 + dimensions);
    const uint32_t store[] = { pointer, element,
                               SpvMemoryAccessMakePointerAvailableMask |
                                   SpvMemoryAccessNonPrivatePointerMask,
                               spvd_u32(b, SpvScopeWorkgroup) };
    spvd_put(b, b->out, SpvOpStore, store, spvd_has_vulkan_model(t->module) ? 4 : 2);
    spvd_id next = spvd_math(b, SpvOpIAdd, loop.values[0], invocations);
    spvd_loop_end(b, &loop, spvd_constant(b, SpvOpConstantTrue, b->bool_type), &next);
}

void spvd_poison_fill(struct spvd_tracer *t, const struct spvd_local_variable *const *variables,
                      uint32_t count)
{
    struct spvd_builder *b = t->b;
    spvd_id invocations = spvd_workgroup_invocations(t->g->rt),
            scope = spvd_u32(b, SpvScopeWorkgroup);
    for (uint32_t i = 0; i < count; i++)
        fill_variable(t, variables[i], invocations);
    spvd_emit(
        b, SpvOpControlBarrier, scope, scope,
        spvd_u32(b, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask));
    poison_of(t)->has_filled = true;
}

/* Of the word that a scalar is in. */
static spvd_id bits_at(struct spvd_tracer *t, spvd_id value, uint32_t index)
{
    struct spvd_builder *b = t->b;
    uint32_t path[MAX_DEPTH], depth;
    spvd_id type = find_scalar(t->analysis, spvd_type_of(t->module, value), index, path, &depth);
    if (type && scalars_in_word(t->module, type) == 2) {
        path[depth - 1] &= ~1u;
        spvd_id low = at_path(b, SpvOpCompositeExtract, type, 0, value, path, depth);
        path[depth - 1]++;
        return spvd_bits_of_pair(b, type, low,
                                 at_path(b, SpvOpCompositeExtract, type, 0, value, path, depth));
    }
    spvd_id scalar = type ? at_path(b, SpvOpCompositeExtract, type, 0, value, path, depth) : 0;
    return !scalar || type == b->u32 ? scalar : spvd_value(b, SpvOpBitcast, b->u32, scalar);
}

static spvd_id are_poison(struct spvd_builder *b, spvd_id bits, uint32_t poison)
{
    return spvd_test_k(b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, bits, ~WAS_STORED), poison);
}

/* Whether a scalar lies in a word that is the poison, or 0 if it cannot. */
static spvd_id holds_poison(struct spvd_tracer *t, spvd_id value, uint32_t index)
{
    spvd_id bits = bits_at(t, value, index);
    return bits ? are_poison(t->b, bits, POISON) : 0;
}

void spvd_poison_link(struct spvd_tracer *t, const uint32_t *inst)
{
    if (spvd_can_poison(t, inst))
        spvd_link(t, inst[2], inst[1]);
}

void spvd_poison_read(struct spvd_tracer *t, const uint32_t *read, const struct spvd_site *site,
                      struct spvd_shadow *out)
{
    struct spvd_builder *b = t->b;
    struct spvd_poison *poison = poison_of(t);
    const uint32_t kind = SPVD_UNWRITTEN_SHADOW(SPVD_MEMORY_SHARED);
    const struct first_read own = { spvd_shared_accessed(t->analysis, read)->id,
                                    spvd_number_site(t, site) };
    bool may_be_stored = spvd_traced(t, own.variable)->checks & t->unwritten_check;
    if (may_be_stored && !(*spvd_map_at(t->g->context, &poison->has_first_read, own.variable))++)
        *SPVD_APPEND(t->g->context, poison->first_reads) = own;
    spvd_id is_on = spvd_not(b, spvd_is_off(t->g->rt, site->checks));
    spvd_shadow_clear(out, spvd_scalars_of(t->analysis, read[2]));
    for (uint32_t i = 0; i < out->count; i++) {
        spvd_id bits = bits_at(t, read[2], i), shadow = spvd_u32(b, kind | own.number);
        if (!bits)
            continue;
        if (may_be_stored) {
            spvd_id place = spvd_math_k(b, SpvOpBitwiseOr, spvd_shared_place(t, read[3], i),
                                        kind | SPVD_SHADOW_IS_PLACE);
            shadow = spvd_select(b, spvd_has_bits(b, bits, WAS_STORED), place, shadow);
        }
        out->words[i] = spvd_shadow_if(b, spvd_and(b, is_on, are_poison(b, bits, POISON)), shadow);
    }
}

static void build_veto(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    spvd_function_add(rt->b, id, "spvd_veto", &rt->b->void_type, 1, NULL);
    spvd_table_store(rt, SPVD_PLACE_OF_VETO, spvd_u32(rt->b, 0));
    spvd_function_return(rt->b, 0);
}

static void veto_if(struct spvd_tracer *t, spvd_id condition)
{
    if (!condition)
        return;
    struct spvd_if vetoes = spvd_if_begin(t->b, condition, SpvSelectionControlDontFlattenMask);
    spvd_call(t->b, spvd_helper(t->g->rt, build_veto, 0));
    spvd_if_end(t->b, &vetoes);
}

static spvd_id unless_vetoed(struct spvd_tracer *t, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    if (!t->poison || !t->poison->has_filled)
        return shadow;
    const uint32_t kind = SPVD_SHADOW_IS_UNWRITTEN | SPVD_SHADOW_WHAT(15);
    spvd_id is_shared = spvd_test_k(b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, shadow, kind),
                                    SPVD_UNWRITTEN_SHADOW(SPVD_MEMORY_SHARED) & kind);
    return spvd_select(
        b,
        spvd_and(b, is_shared,
                 spvd_test_k(b, SpvOpIEqual, spvd_table_load(t->g->rt, SPVD_PLACE_OF_VETO), 0)),
        spvd_u32(b, 0), shadow);
}

spvd_id spvd_poison_origin(struct spvd_tracer *t, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    shadow = spvd_shared_resolve(t, unless_vetoed(t, shadow));
    for (uint32_t i = 0; t->poison && i < t->poison->first_reads.count; i++) {
        const struct first_read *read = &t->poison->first_reads.items[i];
        shadow = spvd_select(b, spvd_names_place_in(t, shadow, read->variable),
                             spvd_u32(b, SPVD_UNWRITTEN_SHADOW(SPVD_MEMORY_SHARED) | read->number),
                             shadow);
    }
    return shadow;
}

static spvd_id either(struct spvd_builder *b, spvd_id left, spvd_id right)
{
    return left && right ? spvd_test(b, SpvOpLogicalOr, left, right) : left ? left : right;
}

bool spvd_can_poison(struct spvd_tracer *t, const uint32_t *store)
{
    return t->unwritten && spvd_inst_op(store) == SpvOpStore &&
           spvd_is_poisoned(t->analysis, store);
}

/* A value of 16 bits may complete the poison beside a neighbour that nothing wrote. */
static spvd_id is_half_of_poison(struct spvd_tracer *t, spvd_id value)
{
    struct spvd_builder *b = t->b;
    spvd_id type = spvd_type_of(t->module, value);
    if (scalars_in_word(t->module, type) != 2)
        return 0;
    spvd_id bits =
        spvd_math_k(b, SpvOpShiftRightLogical, spvd_bits_of_pair(b, type, value, value), 16);
    return either(b, spvd_test_k(b, SpvOpIEqual, bits, POISON >> 16),
                  are_poison(b, bits, POISON & 0xffff));
}

/* The shadow of a scalar, if nothing wrote any of the word that it lies in; or 0. */
static spvd_id origin_of_word(struct spvd_tracer *t, spvd_id type, const struct spvd_shadow *shadow,
                              uint32_t index)
{
    struct spvd_builder *b = t->b;
    uint32_t path[MAX_DEPTH], depth;
    spvd_id scalar = find_scalar(t->analysis, type, index, path, &depth),
            all = shadow->words[index];
    if (!scalar || !all)
        return 0;
    if (scalars_in_word(t->module, scalar) == 2) {
        spvd_id other =
            shadow->words[place_in_word(t->module, scalar, path, depth) ? index - 1 : index + 1];
        if (!other)
            return 0;
        all = spvd_math(b, SpvOpBitwiseAnd, all, other);
    }
    return spvd_shadow_if(b, spvd_has_bits(b, all, SPVD_SHADOW_IS_UNWRITTEN), shadow->words[index]);
}

/* Returns whether the undefined scalars are to be replaced. After a veto they may be real values
 * that came from one which looked like the poison. */
static spvd_id enter_origins(struct spvd_tracer *t, spvd_id pointer, struct spvd_shadow origins)
{
    struct spvd_builder *b = t->b;
    spvd_id any = spvd_merge_some(t, &origins, UINT64_MAX);
    if (!any)
        return 0;
    for (uint32_t i = 0; i < origins.count; i++)
        origins.words[i] = spvd_or_zero(b, origins.words[i]);
    struct spvd_if enters = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, any, 0),
                                          SpvSelectionControlDontFlattenMask);
    spvd_shared_put(t, pointer, origins.words, origins.count);
    spvd_id veto = spvd_table_load(t->g->rt, SPVD_PLACE_OF_VETO);
    spvd_if_end(b, &enters);
    return spvd_test_k(b, SpvOpINotEqual, spvd_if_phi(b, &enters, 0, b->u32, veto, spvd_u32(b, 0)),
                       0);
}

void spvd_poison_store(struct spvd_tracer *t, const uint32_t *store,
                       const struct spvd_shadow *shadow)
{
    struct spvd_builder *b = t->b;
    spvd_id type = spvd_type_of(t->module, store[2]), whole = store[2];
    struct spvd_shadow origins = { .count = shadow->count };
    for (uint32_t i = 0; i < shadow->count; i++)
        origins.words[i] = origin_of_word(t, type, shadow, i);
    spvd_id may_replace = enter_origins(t, store[1], origins);
    spvd_id stores_poison = is_half_of_poison(t, store[2]);
    for (uint32_t i = 0; i < shadow->count; i++) {
        spvd_id is_poison = holds_poison(t, store[2], i);
        if (origins.words[i]) {
            uint32_t path[MAX_DEPTH], depth;
            spvd_id scalar = find_scalar(t->analysis, type, i, path, &depth);
            spvd_id replaces =
                spvd_and(b, may_replace, spvd_test_k(b, SpvOpINotEqual, origins.words[i], 0));
            spvd_id own =
                spvd_value(b, SpvOpSelect, scalar, replaces,
                           share_of(b, POISON | WAS_STORED, scalar, path, depth),
                           at_path(b, SpvOpCompositeExtract, scalar, 0, store[2], path, depth));
            whole = at_path(b, SpvOpCompositeInsert, type, own, whole, path, depth);
            is_poison = spvd_and(b, is_poison, spvd_not(b, replaces));
        }
        stores_poison = either(b, stores_poison, is_poison);
    }
    veto_if(t, stores_poison);
    struct spvd_poison *poison = poison_of(t);
    poison->store = store;
    poison->replacement = whole;
    poison->emitted_from = b->code.count;
}

void spvd_poison_before_write(struct spvd_tracer *t, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    spvd_id value = op == SpvOpStore ? inst[2] : op == SpvOpAtomicStore ? inst[4] : 0;
    if (!value || poison_of(t)->store == inst)
        return;
    spvd_id stores_poison = is_half_of_poison(t, value);
    if (!stores_poison && spvd_def_op(t->module, value) == SpvOpConstant &&
        (spvd_def(t->module, value)[3] & ~WAS_STORED) != POISON)
        return;
    for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, value); i++)
        stores_poison = either(t->b, stores_poison, holds_poison(t, value, i));
    veto_if(t, stores_poison);
}

/* What an atomic leaves in memory, where that is not what it found. */
static spvd_id bits_left_by(struct spvd_tracer *t, const uint32_t *atomic)
{
    static const uint32_t operations[][2] = {
        { SpvOpAtomicIAdd, SpvOpIAdd },      { SpvOpAtomicIIncrement, SpvOpIAdd },
        { SpvOpAtomicISub, SpvOpISub },      { SpvOpAtomicIDecrement, SpvOpISub },
        { SpvOpAtomicAnd, SpvOpBitwiseAnd }, { SpvOpAtomicOr, SpvOpBitwiseOr },
        { SpvOpAtomicXor, SpvOpBitwiseXor },
    };
    uint32_t op = spvd_inst_op(atomic), word = op == SpvOpAtomicCompareExchange ? 7 : 6;
    spvd_id found = bits_at(t, atomic[2], 0);
    spvd_id given =
        word < spvd_inst_words(atomic) ? bits_at(t, atomic[word], 0) : spvd_u32(t->b, 1);
    for (size_t i = 0; found && given && i < ARRAY_LEN(operations); i++)
        if (operations[i][0] == op)
            return spvd_math(t->b, operations[i][1], found, given);
    return found ? given : 0;
}

void spvd_poison_after_write(struct spvd_tracer *t, const uint32_t *inst)
{
    struct spvd_builder *b = t->b;
    struct spvd_poison *poison = poison_of(t);
    spvd_cursor_after(b, inst);
    if (poison->store == inst && *t->copy)
        b->code.items[b->code.count - spvd_inst_words(inst) + 2] = poison->replacement;
    /* The guard may have copied the store into a branch by now. */
    for (uint32_t at = poison->emitted_from; poison->store == inst && at < b->code.count;
         at += spvd_inst_words(b->code.items + at))
        if (spvd_inst_op(b->code.items + at) == SpvOpStore && b->code.items[at + 1] == inst[1])
            b->code.items[at + 2] = poison->replacement;
    poison->store = NULL;
    spvd_id left =
        spvd_inst_result(inst) && spvd_inst_op(inst) != SpvOpAtomicLoad ? bits_left_by(t, inst) : 0;
    if (left)
        veto_if(t,
                spvd_and(b, are_poison(b, left, POISON), spvd_not(b, holds_poison(t, inst[2], 0))));
}
