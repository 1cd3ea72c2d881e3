#include "passes/runtime/command_state.h"

#include "passes/runtime/memory.h"

struct spvd_command_words {
    struct spvd_prologue_value address, words[sizeof(struct spvd_command_state) / 4];
};

/* The start of the scratch block is zero, and stands in for a null address. */
static spvd_id find_state(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    spvd_id pair = SPVD_ROOT_PAIR(rt, command_state);
    spvd_id is_null = spvd_address_is_null(b, spvd_address_split(b, pair));
    return spvd_select_typed(b, 0, b->uvec2, 2, is_null, spvd_scratch_address(rt), pair);
}

static spvd_id load_word(struct spvd_runtime *rt, uint32_t word)
{
    spvd_id address = SPVD_IN_PROLOGUE(rt, &rt->command_words->address, rt->b->uvec2,
                                       "spvd_command_state", find_state(rt));
    struct spvd_array pairs = spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, address);
    return spvd_extract(rt->b, spvd_array_load(rt, pairs, spvd_u32(rt->b, word / 2)), word % 2);
}

spvd_id spvd_command_word(struct spvd_runtime *rt, size_t byte)
{
    if (!rt->command_words)
        rt->command_words = SPVD_NEW(rt->context, struct spvd_command_words, 1);
    return SPVD_IN_PROLOGUE(rt, &rt->command_words->words[byte / 4], rt->b->u32,
                            "spvd_command_word", load_word(rt, (uint32_t)byte / 4));
}

spvd_id spvd_load_limits(struct spvd_runtime *rt, size_t byte)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_address given = SPVD_COMMAND_ADDRESS(rt, limits);
    const struct spvd_address zeros = spvd_address_split(b, spvd_scratch_address(rt));
    spvd_id is_null = spvd_address_is_null(b, given);
    spvd_id address = spvd_address_join(b, spvd_address_choose(b, is_null, zeros, given));
    return spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, address),
                           spvd_u32(b, (uint32_t)byte / 8));
}
