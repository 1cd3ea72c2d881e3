#include "passes/runtime/places.h"

#include "passes/runtime/command_state.h"

spvd_id spvd_load_from_table(struct spvd_runtime *rt, enum spvd_view view,
                             struct spvd_address table, spvd_id index)
{
    struct spvd_builder *b = rt->b;
    spvd_id is_null = spvd_address_is_null(b, table);
    table = spvd_scratch_if(rt, is_null, table);
    index = spvd_select(b, is_null, spvd_u32(b, 0), index);
    return spvd_array_load(rt, spvd_array_at(rt, view, spvd_address_join(b, table)), index);
}

spvd_id spvd_load_for_slot(struct spvd_runtime *rt, enum spvd_view view, struct spvd_address sets,
                           spvd_id slot)
{
    struct spvd_builder *b = rt->b;
    spvd_id set = spvd_math_k(b, SpvOpShiftRightLogical, slot, SPVD_SLOT_BITS);
    spvd_id entry = spvd_math_k(b, SpvOpBitwiseAnd, slot, (1u << SPVD_SLOT_BITS) - 1);
    spvd_id table = spvd_load_from_table(rt, SPVD_VIEW_FIXED_PAIRS, sets, set);
    return spvd_load_from_table(rt, view, spvd_address_split(b, table), entry);
}

struct spvd_bound_place spvd_load_place(struct spvd_runtime *rt, struct spvd_operand own_slot)
{
    struct spvd_builder *b = rt->b;
    spvd_id slot = spvd_use(rt, own_slot);
    const struct spvd_address sets = SPVD_COMMAND_ADDRESS(rt, places);
    struct spvd_address start =
        spvd_address_split(b, spvd_load_for_slot(rt, SPVD_VIEW_FIXED_PAIRS, sets, slot));
    if (own_slot.kind != SPVD_OPERAND_CONSTANT)
        own_slot = spvd_run_time(slot);
    spvd_id state = spvd_extract(b, spvd_load_slot(rt, own_slot, 0), 0);
    spvd_id is_null = spvd_test_k(b, SpvOpIEqual, start.low, SPVD_PLACE_NOWHERE);
    is_null = spvd_and(b, is_null, spvd_test_k(b, SpvOpIEqual, start.high, 0));
    return (struct spvd_bound_place){
        start, spvd_select(b, is_null, spvd_u32(b, SPVD_STATE_OUT_OF_RANGE), state)
    };
}
