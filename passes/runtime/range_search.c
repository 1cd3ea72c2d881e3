#include "passes/runtime/range_search.h"

spvd_id spvd_load_top_table(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    struct spvd_array head = spvd_array_at(rt, SPVD_VIEW_PAIRS, SPVD_ROOT_PAIR(rt, ranges));
    spvd_id zero = spvd_u32(b, 0);
    spvd_id pointer = spvd_value(b, SpvOpAccessChain, rt->memory->views[head.view].element_pointer,
                                 head.pointer, zero, zero);
    return spvd_value(b, SpvOpLoad, b->uvec2, pointer,
                      SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask, 8);
}

/* The last of a table's entries that starts at or before the address. */
static spvd_id search_table(struct spvd_runtime *rt, struct spvd_array table, spvd_id count,
                            struct spvd_address address)
{
    struct spvd_builder *b = rt->b;
    const spvd_id start[] = { spvd_u32(b, 1), count };
    struct spvd_loop loop = spvd_loop_begin(b, start, 2);
    spvd_id half = spvd_math_k(b, SpvOpShiftRightLogical, loop.values[1], 1);
    spvd_id middle = spvd_math(b, SpvOpIAdd, loop.values[0], half);
    spvd_id is_before = spvd_address_is_at_most(
        b, spvd_address_split(b, spvd_array_load(rt, table, middle)), address);
    spvd_id next[2];
    next[0] = spvd_select(b, is_before, middle, loop.values[0]);
    next[1] = spvd_math(b, SpvOpISub, loop.values[1], half);
    spvd_loop_end(b, &loop, spvd_test_k(b, SpvOpUGreaterThan, next[1], 1), next);
    return spvd_array_load(rt, table, next[0]);
}

/* The state of a search is its goal, with these. */
enum { GOAL_MASK = 0x3, GOES_LOWER = 0x4, IS_DONE = 0x8 };

/* The state after the lowest table has given an entry with that reach. */
static spvd_id state_after_descent(struct spvd_builder *b, spvd_id goal, struct spvd_address base,
                                   struct spvd_address address, struct spvd_address reach)
{
    spvd_id done = spvd_math_k(b, SpvOpBitwiseOr, goal, IS_DONE);
    spvd_id before = spvd_u32(b, SPVD_GOAL_ADDRESS_BEFORE_BASE),
            alone = spvd_u32(b, SPVD_GOAL_ADDRESS_ALONE);
    spvd_id if_owned = spvd_select(b, spvd_address_is_at_most(b, base, address), done, before);
    spvd_id after_base = spvd_select(b, spvd_address_is_at_most(b, reach, base), alone, if_owned);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, goal, SPVD_GOAL_BASE), after_base, done);
}

/* Its results are phis, since lavapipe 22 loses what an invocation loaded in its last round if
 * others go on. Zeros start it: lavapipe also loads where no invocation is active, and a phi that
 * none has set is zero. */
struct spvd_found_entry spvd_search_tables(struct spvd_runtime *rt, struct spvd_address top,
                                           struct spvd_address base,
                                           const struct spvd_address *address)
{
    struct spvd_builder *b = rt->b;
    spvd_id zero = spvd_u32(b, 0);
    struct spvd_loop descent = spvd_loop_begin(b, SPVD_WORDS(zero, zero, zero, zero, zero));
    spvd_id state = descent.values[4];
    struct spvd_found_entry last = { { descent.values[0], descent.values[1] },
                                     { descent.values[2], descent.values[3] },
                                     address ? spvd_math_k(b, SpvOpBitwiseAnd, state, GOAL_MASK)
                                             : zero };
    spvd_loop_break_if(b, &descent, spvd_has_bits(b, state, IS_DONE));

    struct spvd_address current =
        spvd_address_choose(b, spvd_has_bits(b, state, GOES_LOWER), last.reach, top);
    struct spvd_array table =
        spvd_array_at(rt, SPVD_VIEW_FIXED_QUADS, spvd_address_join(b, current));
    spvd_id header = spvd_array_load(rt, table, zero);
    struct spvd_address sought =
        address ? spvd_address_choose(b, spvd_test_k(b, SpvOpIEqual, last.goal, SPVD_GOAL_BASE),
                                      base, *address)
                : base;
    spvd_id entry = search_table(rt, table, spvd_extract(b, header, 0), sought);
    spvd_id next[5];
    for (uint32_t i = 0; i < 4; i++)
        next[i] = spvd_extract(b, entry, i);
    spvd_id if_higher = spvd_u32(b, GOES_LOWER), if_lowest = spvd_u32(b, IS_DONE);
    if (address) {
        if_higher = spvd_math(b, SpvOpBitwiseOr, last.goal, if_higher);
        if_lowest = state_after_descent(b, last.goal, base, *address,
                                        (struct spvd_address){ next[2], next[3] });
    }
    next[4] = spvd_select(b, spvd_test_k(b, SpvOpIEqual, spvd_extract(b, header, 1), 0), if_lowest,
                          if_higher);
    spvd_loop_end(b, &descent, spvd_constant(b, SpvOpConstantTrue, b->bool_type), next);
    return last;
}

static void build_find_entry(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id parameters[2];
    spvd_function_add(b, id, "spvd_find_entry", SPVD_WORDS(b->uvec4, b->uvec2, b->uvec2),
                      parameters);
    struct spvd_address top = spvd_address_split(b, parameters[0]);
    struct spvd_found_entry entry =
        spvd_search_tables(rt, top, spvd_address_split(b, parameters[1]), NULL);
    spvd_function_return(b, spvd_value(b, SpvOpCompositeConstruct, b->uvec4, entry.start.low,
                                       entry.start.high, entry.reach.low, entry.reach.high));
}

struct spvd_found_entry spvd_find_entry(struct spvd_runtime *rt, spvd_id top,
                                        struct spvd_address address)
{
    struct spvd_builder *b = rt->b;
    spvd_id sought = spvd_address_join(b, address);
    spvd_id words = spvd_value(b, SpvOpFunctionCall, b->uvec4, spvd_helper(rt, build_find_entry, 0),
                               top, sought);
    struct spvd_found_entry entry = { .start = spvd_address_split(b, words) };
    entry.reach.low = spvd_extract(b, words, 2);
    entry.reach.high = spvd_extract(b, words, 3);
    return entry;
}
