#include "passes/shadow/poison_layout.h"

#include "passes/analysis/workgroup.h"
#include "passes/runtime/invocation.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/neighbours.h"

#define MAX_DEPTH SPVD_MAX_POISON_DEPTH

/* A variable as arrays of elements. */
struct arrays {
    spvd_id element, innermost;
    spvd_id lengths[MAX_DEPTH];
    uint32_t count;
};

static struct arrays arrays_of(const struct spvd_module *module, spvd_id type)
{
    struct arrays arrays = { .element = type };
    while (arrays.count < MAX_DEPTH && spvd_def_op(module, arrays.element) == SpvOpTypeArray) {
        arrays.innermost = arrays.element;
        arrays.lengths[arrays.count++] = spvd_def(module, arrays.innermost)[3];
        arrays.element = spvd_def(module, arrays.innermost)[2];
    }
    return arrays;
}

/* How many scalars of a type hold the poison between them, or 0. */
static uint32_t scalars_in_word(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    bool is_number =
        spvd_inst_op(def) == SpvOpTypeInt ||
        (spvd_inst_op(def) == SpvOpTypeFloat && spvd_inst_words(def) == 3 && def[2] >= 16);
    if (!is_number || (def[2] != 8 && def[2] != 16 && def[2] != 32 && def[2] != 64))
        return 0;
    return MAX(32 / def[2], 1);
}

struct spvd_poison_scalar spvd_poison_scalar_at(struct spvd_analysis *analysis, spvd_id type,
                                                uint32_t index)
{
    struct spvd_poison_scalar scalar = { 0 };
    for (uint32_t neighbours = 1; scalar.depth < MAX_DEPTH; scalar.depth++) {
        const uint32_t *def = spvd_def(analysis->module, type);
        uint32_t op = spvd_inst_op(def), part = 0;
        if (op != SpvOpTypeStruct && op != SpvOpTypeArray && op != SpvOpTypeMatrix &&
            op != SpvOpTypeVector) {
            scalar.per_word = scalars_in_word(analysis->module, type);
            scalar.type = scalar.per_word && neighbours % scalar.per_word == 0 ? type : 0;
            break;
        }
        neighbours = op == SpvOpTypeStruct ? 1 : spvd_scalars_in(analysis, type);
        if (op != SpvOpTypeStruct)
            part = index / MAX(spvd_scalars_in(analysis, def[2]), 1);
        for (uint32_t end = 0; op == SpvOpTypeStruct && 2 + part < spvd_inst_words(def) &&
                               (end += spvd_scalars_in(analysis, def[2 + part])) <= index;)
            part++;
        scalar.path[scalar.depth] = part;
        index -= spvd_enter_part(analysis, &type, part);
    }
    return scalar;
}

spvd_id spvd_share_of(struct spvd_builder *b, uint32_t word,
                      const struct spvd_poison_scalar *scalar)
{
    return spvd_number(b, scalar->type, word >> 32 / scalar->per_word * spvd_place_in_word(scalar));
}

/* value is 0 for OpCompositeExtract. */
static spvd_id at_path(struct spvd_builder *b, uint32_t op, spvd_id type, spvd_id value,
                       spvd_id whole, const struct spvd_poison_scalar *scalar)
{
    uint32_t operands[2 + MAX_DEPTH] = { value, whole };
    if (scalar->depth == 0)
        return value ? value : whole;
    memcpy(operands + 2, scalar->path, scalar->depth * sizeof(scalar->path[0]));
    return spvd_put_value(b, b->out, op, type, operands + !value, scalar->depth + 1 + !!value);
}

spvd_id spvd_extract_scalar(struct spvd_builder *b, spvd_id whole,
                            const struct spvd_poison_scalar *scalar)
{
    return at_path(b, SpvOpCompositeExtract, scalar->type, 0, whole, scalar);
}

spvd_id spvd_insert_scalar(struct spvd_builder *b, spvd_id type, spvd_id whole,
                           const struct spvd_poison_scalar *scalar, spvd_id value)
{
    return at_path(b, SpvOpCompositeInsert, type, value, whole, scalar);
}

static uint32_t count_holders(struct spvd_analysis *analysis, spvd_id type)
{
    uint32_t count = spvd_scalars_in(analysis, type), holders = 0;
    for (uint32_t i = 0; count <= SPVD_MAX_VALUE_SCALARS && i < count; i++)
        holders += spvd_poison_scalar_at(analysis, type, i).type != 0;
    return holders;
}

bool spvd_type_holds_poison(struct spvd_analysis *analysis, spvd_id type)
{
    uint32_t holders = count_holders(analysis, type);
    return holders && holders == spvd_scalars_in(analysis, type);
}

/* Whether the elements are narrow scalars, enough to fill a word. */
static bool has_lone_shares(struct spvd_analysis *analysis, const struct arrays *arrays)
{
    uint32_t per_word = scalars_in_word(analysis->module, arrays->element);
    return per_word > 1 && spvd_scalars_in(analysis, arrays->innermost) >= per_word;
}

bool spvd_names_share(struct spvd_analysis *analysis, spvd_id pointer)
{
    const struct spvd_module *module = analysis->module;
    spvd_id around = spvd_array_around(analysis, pointer);
    if (!around || scalars_in_word(module, spvd_def(module, around)[2]) < 2)
        return false;
    const struct arrays arrays = arrays_of(module, spvd_local_of(analysis, pointer)->type);
    return around == arrays.innermost ? has_lone_shares(analysis, &arrays)
                                      : spvd_type_holds_poison(analysis, around);
}

const char *spvd_why_no_poison(struct spvd_analysis *analysis,
                               const struct spvd_local_variable *variable)
{
    const uint32_t flags = spvd_info(analysis->module, variable->type)->flags;
    const struct arrays arrays = arrays_of(analysis->module, variable->type);
    if (!spvd_workgroup_sides(analysis))
        return "shared memory is followed only for one entry point at a time";
    if (flags & SPVD_ID_BLOCK)
        return "shared blocks lie on top of each other";
    return !(flags & (SPVD_ID_STORAGE_ONLY | SPVD_ID_HOLDS_ADDRESS)) &&
                   (has_lone_shares(analysis, &arrays) || count_holders(analysis, arrays.element))
               ? NULL
               : SPVD_ONLY_SHARED_WORDS;
}

spvd_id spvd_share_at(struct spvd_builder *b, uint32_t word, spvd_id type, spvd_id index)
{
    const uint32_t per_word = scalars_in_word(b->module, type);
    spvd_id share = spvd_number(b, type, word), place = spvd_math_k(b, SpvOpUMod, index, per_word);
    for (uint32_t i = 1; i < per_word; i++)
        share = spvd_value(b, SpvOpSelect, type, spvd_test_k(b, SpvOpIEqual, place, i),
                           spvd_number(b, type, word >> 32 / per_word * i), share);
    return share;
}

/* index is the element's own in the innermost array. */
static spvd_id poisoned_element(struct spvd_guard *g, const struct arrays *arrays, spvd_id index)
{
    struct spvd_builder *b = g->b;
    const spvd_id type = arrays->element;
    if (has_lone_shares(g->analysis, arrays))
        return spvd_share_at(b, SPVD_POISON, type, index);
    spvd_id element = spvd_zero(b, type);
    for (uint32_t i = 0; i < spvd_scalars_in(g->analysis, type); i++) {
        const struct spvd_poison_scalar scalar = spvd_poison_scalar_at(g->analysis, type, i);
        if (scalar.type)
            element = spvd_insert_scalar(b, type, element, &scalar,
                                         spvd_share_of(b, SPVD_POISON, &scalar));
    }
    return element;
}

void spvd_fill_with_poison(struct spvd_guard *g, const struct spvd_local_variable *variable,
                           spvd_id invocations)
{
    struct spvd_builder *b = g->b;
    struct arrays arrays = arrays_of(g->module, variable->type);
    spvd_id chain[1 + MAX_DEPTH] = { variable->id }, total = spvd_u32(b, 1);
    for (uint32_t i = 0; i < arrays.count; i++) {
        arrays.lengths[i] = spvd_index_value(b, arrays.lengths[i]);
        total = spvd_math(b, SpvOpIMul, total, arrays.lengths[i]);
    }

    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_built_in(g->rt, SPVD_LOCAL_INDEX)));
    spvd_loop_break_if(b, &loop, spvd_test(b, SpvOpUGreaterThanEqual, loop.values[0], total));
    spvd_id rest = loop.values[0];
    for (uint32_t i = arrays.count; i-- > 0;
         rest = spvd_math(b, SpvOpUDiv, rest, arrays.lengths[i]))
        chain[1 + i] = spvd_math(b, SpvOpUMod, rest, arrays.lengths[i]);
    spvd_id type = spvd_type(b, SpvOpTypePointer, SpvStorageClassWorkgroup, arrays.element);
    spvd_id element = poisoned_element(g, &arrays, chain[arrays.count]);
    const uint32_t store[] = {
        spvd_put_value(b, b->out, SpvOpAccessChain, type, chain, 1 + arrays.count), element,
        SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessNonPrivatePointerMask,
        spvd_u32(b, SpvScopeWorkgroup)
    };
    spvd_put(b, b->out, SpvOpStore, store, spvd_has_vulkan_model(g->module) ? 4 : 2);
    spvd_id next = spvd_math(b, SpvOpIAdd, loop.values[0], invocations);
    spvd_loop_end(b, &loop, spvd_constant(b, SpvOpConstantTrue, b->bool_type), &next);
}

static spvd_id join_shares(struct spvd_builder *b, spvd_id type, const spvd_id *shares,
                           uint32_t count)
{
    return spvd_value(b, SpvOpBitcast, b->u32,
                      spvd_put_value(b, b->out, SpvOpCompositeConstruct,
                                     spvd_type_vector(b, type, count), shares, count));
}

spvd_id spvd_word_in_value(struct spvd_guard *g, spvd_id value, spvd_id type, uint32_t index)
{
    struct spvd_builder *b = g->b;
    struct spvd_poison_scalar scalar = spvd_poison_scalar_at(g->analysis, type, index);
    if (!scalar.type)
        return 0;
    if (scalar.per_word == 1) {
        spvd_id own = spvd_extract_scalar(b, value, &scalar);
        if (spvd_scalar_bits(g->module, scalar.type) == 64)
            return spvd_extract(b, spvd_value(b, SpvOpBitcast, b->uvec2, own), 0);
        return scalar.type == b->u32 ? own : spvd_value(b, SpvOpBitcast, b->u32, own);
    }
    spvd_id shares[4];
    uint32_t *last = &scalar.path[scalar.depth - 1];
    *last -= spvd_place_in_word(&scalar);
    for (uint32_t i = 0; i < scalar.per_word; i++, ++*last)
        shares[i] = spvd_extract_scalar(b, value, &scalar);
    return join_shares(b, scalar.type, shares, scalar.per_word);
}

static spvd_id type_behind(const struct spvd_module *module, spvd_id pointer)
{
    return spvd_pointee(module, spvd_type_of(module, pointer));
}

/* The word, with the value in the place of the element at index. */
static spvd_id put_share(struct spvd_guard *g, spvd_id type, spvd_id word, spvd_id value,
                         spvd_id index)
{
    struct spvd_builder *b = g->b;
    const uint32_t per_word = scalars_in_word(g->module, type), bits = spvd_def(g->module, type)[2];
    spvd_id own = spvd_def_op(g->module, type) == SpvOpTypeInt
                      ? spvd_value(b, SpvOpUConvert, b->u32, value)
                      : spvd_bits_of_pair(b, type, value, value);
    spvd_id offset = spvd_math_k(b, SpvOpIMul, spvd_math_k(b, SpvOpUMod, index, per_word), bits);
    return spvd_value(b, SpvOpBitFieldInsert, b->u32, word, own, offset, spvd_u32(b, bits));
}

spvd_id spvd_is_share(struct spvd_guard *g, spvd_id pointer, spvd_id value, spvd_id index)
{
    return spvd_is_poison(g->b, put_share(g, type_behind(g->module, pointer),
                                          spvd_u32(g->b, SPVD_POISON), value, index));
}

/* The scalars after an array's last whole word make one with those before them. Others may be
 * writing the neighbours, but whatever is found there decides no more than a report. */
spvd_id spvd_word_in_memory(struct spvd_guard *g, spvd_id pointer, spvd_id value)
{
    struct spvd_builder *b = g->b;
    const spvd_id type = type_behind(g->module, pointer), own = spvd_own_index(g, pointer);
    const uint32_t per_word = scalars_in_word(g->module, type);
    struct spvd_if may_be_poison =
        spvd_if_begin(b, spvd_is_share(g, pointer, value, own), SpvSelectionControlDontFlattenMask);
    spvd_id first = spvd_min(b, spvd_math_k(b, SpvOpBitwiseAnd, own, -per_word),
                             spvd_math_k(b, SpvOpISub, spvd_length_around(g, pointer), per_word));
    spvd_id word = spvd_u32(b, 0);
    for (uint32_t i = 0; i < per_word; i++) {
        spvd_id index = spvd_math_k(b, SpvOpIAdd, first, i);
        word = put_share(g, type, word, spvd_load_neighbour(g, pointer, index), index);
    }
    spvd_if_end(b, &may_be_poison);
    return spvd_if_phi(b, &may_be_poison, 0, b->u32, word, spvd_u32(b, 0));
}

spvd_id spvd_is_poison(struct spvd_builder *b, spvd_id word)
{
    return spvd_test_k(b, SpvOpIEqual,
                       spvd_math_k(b, SpvOpBitwiseAnd, word, ~SPVD_POISON_WAS_STORED), SPVD_POISON);
}
