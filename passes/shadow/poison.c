#include "passes/shadow/poison.h"

#include "passes/runtime/invocation.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/bits.h"
#include "passes/shadow/neighbours.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/shared_table.h"
#include "passes/shadow/slice.h"

struct first_read {
    spvd_id variable;
    uint32_t number;
};

struct spvd_poison {
    const uint32_t *store; /* whose value is replaced */
    spvd_id replacement;
    spvd_id is_replaced;   /* of a lone share, or 0 */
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
         !(info->flags & SPVD_OP_ATOMIC) && !spvd_tile_pointer(analysis, inst)) ||
        spvd_storage_class(analysis->module, spvd_type_of(analysis->module, pointer)) !=
            SpvStorageClassWorkgroup)
        return NULL;
    const struct spvd_local_variable *variable = spvd_local_of(analysis, pointer);
    return variable && variable->starts_unwritten ? variable : NULL;
}

bool spvd_points_to_poison(struct spvd_analysis *analysis, spvd_id pointer)
{
    const struct spvd_module *module = analysis->module;
    return spvd_names_share(analysis, pointer) ||
           spvd_type_holds_poison(analysis, spvd_pointee(module, spvd_type_of(module, pointer)));
}

bool spvd_is_poisoned(struct spvd_analysis *analysis, const uint32_t *inst)
{
    const struct spvd_local_variable *variable = spvd_shared_accessed(analysis, inst);
    return variable && !spvd_why_no_poison(analysis, variable);
}

void spvd_poison_fill(struct spvd_tracer *t, const struct spvd_local_variable *const *variables,
                      uint32_t count)
{
    struct spvd_builder *b = t->b;
    spvd_id invocations = spvd_workgroup_invocations(t->g->rt),
            scope = spvd_u32(b, SpvScopeWorkgroup);
    for (uint32_t i = 0; i < count; i++)
        spvd_fill_with_poison(t->g, variables[i], invocations);
    spvd_emit(
        b, SpvOpControlBarrier, scope, scope,
        spvd_u32(b, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask));
    poison_of(t)->has_filled = true;
}

static spvd_id bits_at(struct spvd_tracer *t, spvd_id value, uint32_t index)
{
    return spvd_word_in_value(t->g, value, spvd_type_of(t->module, value), index);
}

/* Whether a scalar lies in a word that is the poison, or 0 if it cannot. */
static spvd_id holds_poison(struct spvd_tracer *t, spvd_id value, uint32_t index)
{
    spvd_id bits = bits_at(t, value, index);
    return bits ? spvd_is_poison(t->b, bits) : 0;
}

static spvd_id element_is_poison(struct spvd_tracer *t, spvd_id pointer, spvd_id index)
{
    spvd_id element = spvd_load_neighbour(t->g, pointer, index), all = 0;
    spvd_id type = spvd_pointee(t->module, spvd_type_of(t->module, pointer));
    if (spvd_names_share(t->analysis, pointer))
        return spvd_is_share(t->g, pointer, element, index);
    for (uint32_t i = 0; i < spvd_scalars_in(t->analysis, type); i++)
        all = spvd_and(t->b, all, spvd_is_poison(t->b, spvd_word_in_value(t->g, element, type, i)));
    return all;
}

/* The poison if a matrix's whole tile holds it, and else zero. A shader may well drop the rows that
 * an unwritten part spoils. */
static spvd_id word_of_tile(struct spvd_tracer *t, const uint32_t *load)
{
    struct spvd_builder *b = t->b;
    spvd_id first = spvd_own_index(t->g, load[3]);
    struct spvd_if may_be_poison =
        spvd_if_begin(b, element_is_poison(t, load[3], first), SpvSelectionControlDontFlattenMask);
    struct spvd_tile_loop tile = spvd_tile_begin(t->g, load, spvd_u32(b, SPVD_POISON));
    spvd_id word = spvd_shadow_if(
        b, element_is_poison(t, load[3], spvd_math(b, SpvOpIAdd, first, tile.distance)),
        tile.carried);
    spvd_tile_end(t->g, &tile, word);
    spvd_if_end(b, &may_be_poison);
    return spvd_if_phi(b, &may_be_poison, 0, b->u32, word, spvd_u32(b, 0));
}

/* The word that a scalar of a read's result comes from, or 0 if that holds no poison. */
static spvd_id word_found_by(struct spvd_tracer *t, const uint32_t *read, uint32_t index)
{
    if (spvd_inst_op(read) == SPVD_OP_MATRIX_LOAD_KHR)
        return spvd_points_to_poison(t->analysis, read[3]) ? word_of_tile(t, read) : 0;
    return spvd_names_share(t->analysis, read[3]) ? spvd_word_in_memory(t->g, read[3], read[2])
                                                  : bits_at(t, read[2], index);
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
    bool may_be_stored = spvd_traced(t, own.variable)->checks & t->checks_finding_unwritten;
    if (may_be_stored && !(*spvd_map_at(t->g->context, &poison->has_first_read, own.variable))++)
        *SPVD_APPEND(t->g->context, poison->first_reads) = own;
    spvd_id is_on = spvd_not(b, spvd_is_off(t->g->rt, site->checks));
    spvd_shadow_clear(out, spvd_scalars_of(t->analysis, read[2]));
    for (uint32_t i = 0; i < out->count; i++) {
        spvd_id bits = word_found_by(t, read, i), shadow = spvd_u32(b, kind | own.number);
        if (!bits)
            continue;
        if (may_be_stored) {
            spvd_id place = spvd_math_k(b, SpvOpBitwiseOr, spvd_shared_place(t, read[3], i),
                                        kind | SPVD_SHADOW_IS_PLACE);
            shadow = spvd_select(b, spvd_has_bits(b, bits, SPVD_POISON_WAS_STORED), place, shadow);
        }
        out->words[i] = spvd_shadow_if(b, spvd_and(b, is_on, spvd_is_poison(b, bits)), shadow);
    }
}

static void build_veto(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    spvd_function_add(rt->b, id, "spvd_veto", &rt->b->void_type, 1, NULL);
    spvd_table_veto(rt);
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
    return spvd_select(b, spvd_and(b, is_shared, spvd_table_has_veto(t->g->rt)), spvd_u32(b, 0),
                       shadow);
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

/* Which narrow elements of a matrix are neighbours in memory is not known. */
bool spvd_can_poison(struct spvd_tracer *t, const uint32_t *store)
{
    uint32_t op = spvd_inst_op(store);
    if (!t->unwritten || (op != SpvOpStore && op != SPVD_OP_MATRIX_STORE_KHR) ||
        !spvd_is_poisoned(t->analysis, store))
        return false;
    return op == SpvOpStore ||
           spvd_scalar_bits(t->module, spvd_def(t->module, spvd_type_of(t->module, store[2]))[2]) ==
               32;
}

/* Only such a value may be replaced, as no correct result depends on it. */
static spvd_id is_surely_unwritten(struct spvd_builder *b, spvd_id shadow)
{
    const uint32_t bits = SPVD_SHADOW_IS_UNWRITTEN | SPVD_SHADOW_IS_PARTIAL;
    return spvd_test_k(b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, shadow, bits),
                       SPVD_SHADOW_IS_UNWRITTEN);
}

/* The shadow of a scalar, if nothing wrote any of the word that it lies in; or 0. */
static spvd_id origin_of_word(struct spvd_tracer *t, spvd_id type, const struct spvd_shadow *shadow,
                              uint32_t index)
{
    struct spvd_builder *b = t->b;
    const struct spvd_poison_scalar scalar = spvd_poison_scalar_at(t->analysis, type, index);
    if (!scalar.type)
        return 0;
    const spvd_id *word = &shadow->words[index - spvd_place_in_word(&scalar)];
    spvd_id all = 0;
    for (uint32_t i = 0; i < scalar.per_word; i++) {
        if (!word[i])
            return 0;
        all = spvd_and(b, all, is_surely_unwritten(b, word[i]));
    }
    return spvd_shadow_if(b, all, shadow->words[index]);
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
    spvd_id replaces = spvd_not(b, spvd_table_has_veto(t->g->rt));
    spvd_if_end(b, &enters);
    return spvd_if_phi(b, &enters, 0, b->bool_type, replaces,
                       spvd_constant(b, SpvOpConstantFalse, b->bool_type));
}

/* These return what to store in place of the value. */
static spvd_id replace_share(struct spvd_tracer *t, const uint32_t *store, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    if (!shadow)
        return store[2];
    spvd_id type = spvd_type_of(t->module, store[2]);
    spvd_id origin = spvd_shadow_if(b, is_surely_unwritten(b, shadow), shadow);
    spvd_id replaces = enter_origins(t, store[1], (struct spvd_shadow){ 1, { origin } });
    spvd_id share = spvd_share_at(b, SPVD_POISON | SPVD_POISON_WAS_STORED, type,
                                  spvd_own_index(t->g, store[1]));
    poison_of(t)->is_replaced = replaces;
    return spvd_value(b, SpvOpSelect, type, replaces, share, store[2]);
}

/* Its origin is not kept, so a later read of the tile takes the blame. */
static spvd_id replace_matrix(struct spvd_tracer *t, const uint32_t *store, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    if (!shadow)
        return store[2];
    const uint32_t *type = spvd_def(t->module, spvd_type_of(t->module, store[2]));
    spvd_id poisoned = spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpConstantComposite,
                                      type[1], SPVD_WORDS(spvd_number(b, type[2], SPVD_POISON)));
    spvd_id stored = spvd_variable(b, SpvStorageClassFunction, type[1], 0, "spvd_matrix");
    spvd_emit(b, SpvOpStore, stored, store[2]);
    struct spvd_if is_undefined =
        spvd_if_begin(b, is_surely_unwritten(b, shadow), SpvSelectionControlDontFlattenMask);
    struct spvd_if has_no_veto = spvd_if_begin(b, spvd_not(b, spvd_table_has_veto(t->g->rt)), 0);
    spvd_emit(b, SpvOpStore, stored, poisoned);
    spvd_if_end(b, &has_no_veto);
    spvd_if_end(b, &is_undefined);
    return spvd_value(b, SpvOpLoad, type[1], stored);
}

static spvd_id replace_words(struct spvd_tracer *t, const uint32_t *store,
                             const struct spvd_shadow *shadow)
{
    struct spvd_builder *b = t->b;
    spvd_id type = spvd_type_of(t->module, store[2]), whole = store[2];
    struct spvd_shadow origins = { .count = shadow->count };
    for (uint32_t i = 0; i < shadow->count; i++)
        origins.words[i] = origin_of_word(t, type, shadow, i);
    spvd_id may_replace = enter_origins(t, store[1], origins);
    spvd_id stores_poison = 0;
    for (uint32_t i = 0; i < shadow->count; i++) {
        spvd_id is_poison = holds_poison(t, store[2], i);
        if (origins.words[i]) {
            const struct spvd_poison_scalar scalar = spvd_poison_scalar_at(t->analysis, type, i);
            spvd_id replaces =
                spvd_and(b, may_replace, spvd_test_k(b, SpvOpINotEqual, origins.words[i], 0));
            spvd_id own =
                spvd_value(b, SpvOpSelect, scalar.type, replaces,
                           spvd_share_of(b, SPVD_POISON | SPVD_POISON_WAS_STORED, &scalar),
                           spvd_extract_scalar(b, store[2], &scalar));
            whole = spvd_insert_scalar(b, type, whole, &scalar, own);
            is_poison = spvd_and(b, is_poison, spvd_not(b, replaces));
        }
        stores_poison = spvd_or(b, stores_poison, is_poison);
    }
    veto_if(t, stores_poison);
    return whole;
}

void spvd_poison_store(struct spvd_tracer *t, const uint32_t *store,
                       const struct spvd_shadow *shadow)
{
    struct spvd_poison *poison = poison_of(t);
    if (spvd_inst_op(store) == SPVD_OP_MATRIX_STORE_KHR)
        poison->replacement = replace_matrix(t, store, shadow->words[0]);
    else if (spvd_names_share(t->analysis, store[1]))
        poison->replacement = replace_share(t, store, shadow->words[0]);
    else
        poison->replacement = replace_words(t, store, shadow);
    poison->store = store;
    poison->emitted_from = t->b->code.count;
}

void spvd_poison_before_write(struct spvd_tracer *t, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    spvd_id value = op == SpvOpStore ? inst[2] : op == SpvOpAtomicStore ? inst[4] : 0;
    if (!value || poison_of(t)->store == inst)
        return;
    spvd_id stores_poison = 0;
    if (spvd_def_op(t->module, value) == SpvOpConstant &&
        (spvd_def(t->module, value)[3] & ~SPVD_POISON_WAS_STORED) != SPVD_POISON)
        return;
    for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, value); i++)
        stores_poison = spvd_or(t->b, stores_poison, holds_poison(t, value, i));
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

/* A real value may look like its share, beside neighbours that nothing wrote. */
static void veto_completed_word(struct spvd_tracer *t, const uint32_t *store, spvd_id is_replaced)
{
    struct spvd_builder *b = t->b;
    spvd_id is_poison = spvd_is_poison(b, spvd_word_in_memory(t->g, store[1], store[2]));
    veto_if(t, spvd_and(b, is_poison, is_replaced ? spvd_not(b, is_replaced) : 0));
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
        if (b->code.items[at] == inst[0] && b->code.items[at + 1] == inst[1])
            b->code.items[at + 2] = poison->replacement;
    if (spvd_inst_op(inst) == SpvOpStore && spvd_names_share(t->analysis, inst[1]))
        veto_completed_word(t, inst, poison->store == inst ? poison->is_replaced : 0);
    poison->store = NULL;
    poison->is_replaced = 0;
    spvd_id left =
        spvd_inst_result(inst) && spvd_inst_op(inst) != SpvOpAtomicLoad ? bits_left_by(t, inst) : 0;
    if (left)
        veto_if(t, spvd_and(b, spvd_is_poison(b, left), spvd_not(b, holds_poison(t, inst[2], 0))));
}
