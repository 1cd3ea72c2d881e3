#include "passes/runtime/memory.h"

static const struct {
    const char *name;
    uint32_t words;
    bool is_fixed, is_coherent;
} views[SPVD_VIEW_COUNT] = {
    [SPVD_VIEW_FIXED_PAIRS] = { "spvd_fixed_pairs", 2, true, false },
    [SPVD_VIEW_FIXED_QUADS] = { "spvd_fixed_quads", 4, true, false },
    [SPVD_VIEW_WORDS] = { "spvd_words", 1, false, false },
    [SPVD_VIEW_PAIRS] = { "spvd_pairs", 2, false, false },
    [SPVD_VIEW_QUADS] = { "spvd_quads", 4, false, false },
    [SPVD_VIEW_COHERENT_QUADS] = { "spvd_coherent_quads", 4, false, true },
    [SPVD_VIEW_COHERENT_WORDS] = { "spvd_coherent_words", 1, false, true },
};

void spvd_memory_create(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    struct spvd_memory *memory = rt->memory = SPVD_NEW(rt->context, struct spvd_memory, 1);
    memory->root = (struct spvd_prologue_value){ b->uvec2, spvd_new_id(b), .name = "spvd_root" };
    memory->invocation =
        (struct spvd_prologue_value){ b->uvec4, spvd_new_id(b), .name = "spvd_invocation" };
    /* Under the Vulkan memory model, Device scope needs a feature of its own. */
    memory->scope =
        spvd_u32(b, spvd_has_vulkan_model(rt->module) ? SpvScopeQueueFamily : SpvScopeDevice);
}

static void declare_view(struct spvd_runtime *rt, enum spvd_view view)
{
    struct spvd_builder *b = rt->b;
    const uint32_t storage = SpvStorageClassPhysicalStorageBuffer;
    spvd_id element = spvd_type_vector(b, b->u32, views[view].words);
    spvd_id array = spvd_type_unique(b, SpvOpTypeRuntimeArray, &element, 1);
    spvd_id block = spvd_type_unique(b, SpvOpTypeStruct, &array, 1);
    spvd_name(b, block, views[view].name);
    spvd_decorate(b, array, SpvDecorationArrayStride, views[view].words * 4);
    spvd_decorate(b, block, SpvDecorationBlock);
    spvd_decorate_member(b, block, 0, SpvDecorationOffset, 0);
    if (views[view].is_fixed) {
        spvd_decorate_member(b, block, 0, SpvDecorationNonWritable);
        spvd_decorate_member(b, block, 0, SpvDecorationRestrict);
    }
    if (views[view].is_coherent && !spvd_has_vulkan_model(rt->module)) {
        spvd_decorate_member(b, block, 0, SpvDecorationCoherent);
        spvd_decorate_member(b, block, 0, SpvDecorationVolatile);
    }
    rt->memory->views[view].element = element;
    rt->memory->views[view].element_pointer = spvd_type(b, SpvOpTypePointer, storage, element);
    rt->memory->views[view].pointer =
        spvd_type_unique(b, SpvOpTypePointer, SPVD_WORDS(storage, block));
}

struct spvd_array spvd_array_at(struct spvd_runtime *rt, enum spvd_view view, spvd_id address)
{
    if (!rt->memory->views[view].pointer)
        declare_view(rt, view);
    spvd_id pointer = spvd_value(rt->b, SpvOpBitcast, rt->memory->views[view].pointer, address);
    return (struct spvd_array){ view, pointer, false };
}

/* Appends those of a load or a store, where coherence is what the Vulkan model needs for it. */
static uint32_t add_memory_operands(struct spvd_runtime *rt, struct spvd_array array,
                                    uint32_t coherence, uint32_t *operands, uint32_t count)
{
    const enum spvd_view view = array.view;
    const bool is_aligned = array.is_aligned || views[view].is_fixed || views[view].is_coherent;
    bool has_scope = views[view].is_coherent && spvd_has_vulkan_model(rt->module);
    operands[count++] = SpvMemoryAccessAlignedMask |
                        (has_scope ? coherence | SpvMemoryAccessNonPrivatePointerMask : 0);
    operands[count++] = is_aligned ? views[view].words * 4 : 4;
    operands[count] = rt->memory->scope;
    return count + has_scope;
}

static spvd_id element_at(struct spvd_runtime *rt, struct spvd_array array, spvd_id index)
{
    return spvd_value(rt->b, SpvOpAccessChain, rt->memory->views[array.view].element_pointer,
                      array.pointer, spvd_u32(rt->b, 0), index);
}

spvd_id spvd_array_load(struct spvd_runtime *rt, struct spvd_array array, spvd_id index)
{
    uint32_t operands[4] = { element_at(rt, array, index) };
    return spvd_put_value(
        rt->b, rt->b->out, SpvOpLoad, rt->memory->views[array.view].element, operands,
        add_memory_operands(rt, array, SpvMemoryAccessMakePointerVisibleMask, operands, 1));
}

void spvd_array_store(struct spvd_runtime *rt, struct spvd_array array, spvd_id index,
                      spvd_id value)
{
    uint32_t operands[5] = { element_at(rt, array, index), value };
    spvd_put(rt->b, rt->b->out, SpvOpStore, operands,
             add_memory_operands(rt, array, SpvMemoryAccessMakePointerAvailableMask, operands, 2));
}

spvd_id spvd_array_exchange_if(struct spvd_runtime *rt, struct spvd_array array, spvd_id index,
                               spvd_id expected, spvd_id value)
{
    struct spvd_builder *b = rt->b;
    spvd_id pointer = element_at(rt, array, index), relaxed = spvd_u32(b, 0);
    return spvd_value(b, SpvOpAtomicCompareExchange, b->u32, pointer, rt->memory->scope, relaxed,
                      relaxed, value, expected);
}

spvd_id spvd_array_atomic(struct spvd_runtime *rt, struct spvd_array array, uint32_t op,
                          spvd_id index, spvd_id value)
{
    struct spvd_builder *b = rt->b;
    spvd_id zero = spvd_u32(b, 0);
    if (op == SpvOpAtomicCompareExchange)
        return spvd_array_exchange_if(rt, array, index, zero, value);
    const uint32_t operands[] = { element_at(rt, array, index), rt->memory->scope, zero, value };
    return spvd_put_value(b, b->out, op, b->u32, operands, value ? 4 : 3);
}

struct spvd_address spvd_address_split(struct spvd_builder *b, spvd_id pair)
{
    spvd_id low = spvd_extract(b, pair, 0);
    return (struct spvd_address){ low, spvd_extract(b, pair, 1) };
}

spvd_id spvd_address_is_null(struct spvd_builder *b, struct spvd_address address)
{
    return spvd_test_k(b, SpvOpIEqual, spvd_math(b, SpvOpBitwiseOr, address.low, address.high), 0);
}

spvd_id spvd_address_join(struct spvd_builder *b, struct spvd_address address)
{
    return spvd_value(b, SpvOpCompositeConstruct, b->uvec2, address.low, address.high);
}

struct spvd_address spvd_address_move(struct spvd_builder *b, uint32_t op,
                                      struct spvd_address address, spvd_id bytes)
{
    spvd_id carry;
    spvd_id low = spvd_wide_math(b, op, address.low, bytes, &carry);
    return (struct spvd_address){ low, spvd_math(b, op == SpvOpIAddCarry ? SpvOpIAdd : SpvOpISub,
                                                 address.high, carry) };
}

struct spvd_address spvd_address_plus(struct spvd_builder *b, struct spvd_address address,
                                      int64_t bytes)
{
    if (bytes == 0)
        return address;
    return spvd_address_move(b, bytes > 0 ? SpvOpIAddCarry : SpvOpISubBorrow, address,
                             spvd_u32(b, (uint32_t)(bytes > 0 ? bytes : -bytes)));
}

struct spvd_address spvd_address_add(struct spvd_builder *b, struct spvd_address left,
                                     struct spvd_address right)
{
    left = spvd_address_move(b, SpvOpIAddCarry, left, right.low);
    left.high = spvd_math(b, SpvOpIAdd, left.high, right.high);
    return left;
}

struct spvd_address spvd_address_subtract(struct spvd_builder *b, struct spvd_address left,
                                          struct spvd_address right)
{
    left = spvd_address_move(b, SpvOpISubBorrow, left, right.low);
    left.high = spvd_math(b, SpvOpISub, left.high, right.high);
    return left;
}

struct spvd_address spvd_pointer_bits(struct spvd_builder *b, spvd_id pointer)
{
    return spvd_address_split(b, spvd_address_bits(b, pointer, spvd_type_of(b->module, pointer)));
}

spvd_id spvd_address_after(struct spvd_builder *b, spvd_id address, spvd_id bytes)
{
    return spvd_address_join(
        b, spvd_address_move(b, SpvOpIAddCarry, spvd_address_split(b, address), bytes));
}

spvd_id spvd_root_pair(struct spvd_runtime *rt, spvd_id index)
{
    spvd_id root = spvd_from_prologue(rt, &rt->memory->root);
    return spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, root), index);
}

#define FIRST_SET_PAIR ((uint32_t)offsetof(struct spvd_root, sets) / 8)

static spvd_id set_address(struct spvd_runtime *rt, uint32_t set)
{
    return SPVD_IN_PROLOGUE(rt, &rt->memory->sets[set], rt->b->uvec2, "spvd_set",
                            spvd_root_pair(rt, spvd_u32(rt->b, FIRST_SET_PAIR + set)));
}

spvd_id spvd_slot_address(struct spvd_runtime *rt, spvd_id slot, spvd_id *index)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_resources *resources = spvd_resources_of(rt->analysis);
    uint32_t last_set = resources->bindings[resources->binding_count - 1].set;
    *index = last_set ? spvd_math_k(b, SpvOpBitwiseAnd, slot, (1u << SPVD_SLOT_BITS) - 1) : slot;
    if (resources->bindings[0].set == last_set)
        return spvd_root_pair(rt, spvd_u32(b, FIRST_SET_PAIR + last_set));
    spvd_id set = spvd_math_k(b, SpvOpShiftRightLogical, slot, SPVD_SLOT_BITS);
    return spvd_root_pair(rt, spvd_math_k(b, SpvOpIAdd, set, FIRST_SET_PAIR));
}

/* The root is aligned, so the lowest bit of its address is zero. */
spvd_id spvd_hidden_zero(struct spvd_runtime *rt)
{
    spvd_id root = spvd_extract(rt->b, spvd_from_prologue(rt, &rt->memory->root), 0);
    return spvd_math_k(rt->b, SpvOpBitwiseAnd, root, 1);
}

spvd_id spvd_hidden_index(struct spvd_runtime *rt, uint32_t index)
{
    /* lavapipe would compile a store for each invocation. */
    return rt->analysis->request->flags & SPVD_REQUEST_SLOW_COMPILER
               ? spvd_u32(rt->b, index)
               : spvd_math_k(rt->b, SpvOpIAdd, spvd_hidden_zero(rt), index);
}

spvd_id spvd_scratch_address(struct spvd_runtime *rt)
{
    return SPVD_IN_PROLOGUE(rt, &rt->memory->scratch, rt->b->uvec2, "spvd_scratch",
                            SPVD_ROOT_PAIR(rt, scratch));
}

struct spvd_address spvd_scratch_if(struct spvd_runtime *rt, spvd_id is_bad,
                                    struct spvd_address address)
{
    const struct spvd_address scratch = spvd_address_split(rt->b, spvd_scratch_address(rt));
    return spvd_address_choose(rt->b, is_bad, scratch, address);
}

static spvd_id disabled_checks(struct spvd_runtime *rt)
{
    return SPVD_IN_PROLOGUE(rt, &rt->memory->flags, rt->b->u32, "spvd_disabled",
                            spvd_extract(rt->b, SPVD_ROOT_PAIR(rt, command), 1));
}

spvd_id spvd_is_off(struct spvd_runtime *rt, uint32_t check)
{
    struct spvd_builder *b = rt->b;
    if (!check)
        return spvd_constant(b, SpvOpConstantTrue, b->bool_type);
    return SPVD_IN_PROLOGUE(rt, &rt->memory->off[__builtin_ctz(check)], b->bool_type, "spvd_is_off",
                            spvd_has_bits(b, disabled_checks(rt), check));
}

spvd_id spvd_off_mask(struct spvd_runtime *rt, uint32_t check)
{
    struct spvd_builder *b = rt->b;
    if (!check)
        return spvd_u32(b, UINT32_MAX);
    uint32_t bit = (uint32_t)__builtin_ctz(check);
    return SPVD_IN_PROLOGUE(rt, &rt->memory->off_masks[bit], b->u32, "spvd_off_mask",
                            spvd_value(b, SpvOpBitFieldSExtract, b->u32, disabled_checks(rt),
                                       spvd_u32(b, bit), spvd_u32(b, 1)));
}

spvd_id spvd_load_slot(struct spvd_runtime *rt, struct spvd_operand first, spvd_id further)
{
    struct spvd_builder *b = rt->b;
    spvd_id set, index;
    if (first.kind == SPVD_OPERAND_CONSTANT) {
        set = set_address(rt, first.word >> SPVD_SLOT_BITS);
        index = spvd_u32(b, first.word & ((1u << SPVD_SLOT_BITS) - 1));
    } else {
        set = spvd_slot_address(rt, spvd_use(rt, first), &index);
    }
    /* The limit changes nothing, but gives each block an address of its own. lavapipe may hold a
     * shared one as zero where no invocation has come, and loads from it all the same. */
    if (further)
        index = spvd_min(b, spvd_math(b, SpvOpIAdd, index, further), spvd_u32(b, ~b->label));
    return spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, set), index);
}

spvd_id spvd_address_is_at_most(struct spvd_builder *b, struct spvd_address left,
                                struct spvd_address right)
{
    spvd_id by_low = spvd_test(b, SpvOpULessThanEqual, left.low, right.low);
    spvd_id by_high = spvd_test(b, SpvOpULessThan, left.high, right.high);
    return spvd_value(b, SpvOpSelect, b->bool_type,
                      spvd_test(b, SpvOpIEqual, left.high, right.high), by_low, by_high);
}

struct spvd_address spvd_address_choose(struct spvd_builder *b, spvd_id condition,
                                        struct spvd_address yes, struct spvd_address no)
{
    spvd_id low = spvd_select(b, condition, yes.low, no.low);
    return (struct spvd_address){ low, spvd_select(b, condition, yes.high, no.high) };
}
