#include "passes/guard/memory.h"

#include "passes/guard/ranges.h"

static const struct {
    const char *name;
    uint32_t words;
    bool is_fixed;
} views[SPVD_VIEW_COUNT] = {
    [SPVD_VIEW_FIXED_PAIRS] = { "spvd_fixed_pairs", 2, true },
    [SPVD_VIEW_FIXED_QUADS] = { "spvd_fixed_quads", 4, true },
    [SPVD_VIEW_WORDS] = { "spvd_words", 1, false },
    [SPVD_VIEW_PAIRS] = { "spvd_pairs", 2, false },
    [SPVD_VIEW_QUADS] = { "spvd_quads", 4, false },
};

void spvd_memory_create(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    struct spvd_memory *memory = g->memory = SPVD_NEW(g->context, struct spvd_memory, 1);
    memory->root.type = b->uvec2;
    memory->root.value = spvd_new_id(b);
    memory->root.name = "spvd_root";
    memory->invocation.type = b->uvec4;
    memory->invocation.value = spvd_new_id(b);
    memory->invocation.name = "spvd_invocation";
    /* Under the Vulkan memory model, Device scope needs a feature of its own. */
    bool is_vulkan_model = g->module->words[g->module->memory_model_at + 2] == SpvMemoryModelVulkan;
    memory->scope = spvd_u32(b, is_vulkan_model ? SpvScopeQueueFamily : SpvScopeDevice);
}

static void declare_view(struct spvd_guard *g, enum spvd_view view)
{
    struct spvd_builder *b = g->b;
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
    g->memory->views[view].element = element;
    g->memory->views[view].element_pointer = spvd_type(b, SpvOpTypePointer, storage, element);
    g->memory->views[view].pointer =
        spvd_type_unique(b, SpvOpTypePointer, SPVD_WORDS(storage, block));
}

struct spvd_array spvd_array_at(struct spvd_guard *g, enum spvd_view view, spvd_id address)
{
    if (!g->memory->views[view].pointer)
        declare_view(g, view);
    spvd_id pointer = spvd_value(g->b, SpvOpBitcast, g->memory->views[view].pointer, address);
    return (struct spvd_array){ view, pointer };
}

static uint32_t alignment_of(enum spvd_view view)
{
    return views[view].is_fixed ? views[view].words * 4 : 4;
}

static spvd_id element_at(struct spvd_guard *g, struct spvd_array array, spvd_id index)
{
    return spvd_value(g->b, SpvOpAccessChain, g->memory->views[array.view].element_pointer,
                      array.pointer, spvd_u32(g->b, 0), index);
}

spvd_id spvd_array_load(struct spvd_guard *g, struct spvd_array array, spvd_id index)
{
    return spvd_value(g->b, SpvOpLoad, g->memory->views[array.view].element,
                      element_at(g, array, index), SpvMemoryAccessAlignedMask,
                      alignment_of(array.view));
}

void spvd_array_store(struct spvd_guard *g, struct spvd_array array, spvd_id index, spvd_id value)
{
    spvd_emit(g->b, SpvOpStore, element_at(g, array, index), value, SpvMemoryAccessAlignedMask,
              alignment_of(array.view));
}

spvd_id spvd_array_atomic(struct spvd_guard *g, struct spvd_array array, uint32_t op, spvd_id index,
                          spvd_id value)
{
    struct spvd_builder *b = g->b;
    spvd_id pointer = element_at(g, array, index);
    spvd_id scope = g->memory->scope;
    spvd_id zero = spvd_u32(b, 0);
    if (op == SpvOpAtomicCompareExchange)
        return spvd_value(b, op, b->u32, pointer, scope, zero, zero, value, zero);
    return spvd_put_value(b, b->out, op, b->u32, (const uint32_t[]){ pointer, scope, zero, value },
                          value ? 4 : 3);
}

spvd_id spvd_address_after(struct spvd_builder *b, spvd_id address, spvd_id bytes)
{
    return spvd_address_join(
        b, spvd_address_move(b, SpvOpIAddCarry, spvd_address_split(b, address), bytes));
}

spvd_id spvd_root_pair(struct spvd_guard *g, spvd_id index)
{
    spvd_id root = spvd_shared_value(g, &g->memory->root);
    return spvd_array_load(g, spvd_array_at(g, SPVD_VIEW_FIXED_PAIRS, root), index);
}

#define FIRST_SET_PAIR ((uint32_t)offsetof(struct spvd_root, sets) / 8)

spvd_id spvd_set_address(struct spvd_guard *g, uint32_t set)
{
    return SPVD_SHARE(g, &g->memory->sets[set], g->b->uvec2, "spvd_set",
                      spvd_root_pair(g, spvd_u32(g->b, FIRST_SET_PAIR + set)));
}

spvd_id spvd_slot_address(struct spvd_guard *g, spvd_id slot, spvd_id *index)
{
    struct spvd_builder *b = g->b;
    const struct spvd_resources *resources = g->analysis->resources;
    uint32_t last_set = resources->bindings[resources->binding_count - 1].set;
    *index = last_set ? spvd_math_k(b, SpvOpBitwiseAnd, slot, (1u << SPVD_SLOT_BITS) - 1) : slot;
    if (resources->bindings[0].set == last_set)
        return spvd_root_pair(g, spvd_u32(b, FIRST_SET_PAIR + last_set));
    spvd_id set = spvd_math_k(b, SpvOpShiftRightLogical, slot, SPVD_SLOT_BITS);
    return spvd_root_pair(g, spvd_math_k(b, SpvOpIAdd, set, FIRST_SET_PAIR));
}

spvd_id spvd_scratch_address(struct spvd_guard *g)
{
    return SPVD_SHARE(g, &g->memory->scratch, g->b->uvec2, "spvd_scratch",
                      SPVD_ROOT_PAIR(g, scratch));
}

static spvd_id disabled_checks(struct spvd_guard *g)
{
    return SPVD_SHARE(g, &g->memory->flags, g->b->u32, "spvd_disabled",
                      spvd_extract(g->b, SPVD_ROOT_PAIR(g, command), 1));
}

spvd_id spvd_is_off(struct spvd_guard *g, uint32_t check)
{
    struct spvd_builder *b = g->b;
    if (!(g->checks & check))
        return spvd_constant(b, SpvOpConstantTrue, b->bool_type);
    return SPVD_SHARE(g, &g->memory->off[__builtin_ctz(check)], b->bool_type, "spvd_is_off",
                      spvd_test_k(b, SpvOpINotEqual,
                                  spvd_math_k(b, SpvOpBitwiseAnd, disabled_checks(g), check), 0));
}

spvd_id spvd_off_mask(struct spvd_guard *g, uint32_t check)
{
    struct spvd_builder *b = g->b;
    uint32_t bit = (uint32_t)__builtin_ctz(check);
    if (!(g->checks & check))
        return spvd_u32(b, UINT32_MAX);
    return SPVD_SHARE(g, &g->memory->off_masks[bit], b->u32, "spvd_off_mask",
                      spvd_value(b, SpvOpBitFieldSExtract, b->u32, disabled_checks(g),
                                 spvd_u32(b, bit), spvd_u32(b, 1)));
}
