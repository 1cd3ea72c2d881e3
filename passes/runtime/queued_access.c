#include "passes/runtime/queued_access.h"

#include "passes/runtime/command_state.h"
#include "passes/runtime/places.h"

#define DESCRIPTOR_FORMS                                                                           \
    (SPVD_FORM_BIT(BUFFER) | SPVD_FORM_BIT(TEXEL_BUFFER) | SPVD_FORM_BIT(TEXEL) |                  \
     SPVD_FORM_BIT(LEVEL))
#define BYTE_HIGH_MASK ((1u << (SPVD_BYTE_PLACE_BITS - 32)) - 1)

spvd_id spvd_has_form(struct spvd_builder *b, const struct spvd_resolved_access *access,
                      uint32_t forms)
{
    if (!(access->forms & forms) || !(access->forms & ~forms))
        return spvd_constant(b, access->forms & forms ? SpvOpConstantTrue : SpvOpConstantFalse,
                             b->bool_type);
    spvd_id bit = spvd_math(b, SpvOpShiftRightLogical, spvd_u32(b, forms), access->form);
    return spvd_has_bits(b, bit, 1);
}

/* Where the access has that form, it touches those bytes. */
static void resolve(struct spvd_builder *b, struct spvd_resolved_access *access, uint32_t form,
                    struct spvd_address first, spvd_id size, spvd_id is_inside)
{
    spvd_id has = spvd_has_form(b, access, form);
    if (!(form & (SPVD_FORM_BIT(TEXEL) | SPVD_FORM_BIT(LEVEL))))
        first.high = spvd_math_k(b, SpvOpBitwiseAnd, first.high, BYTE_HIGH_MASK);
    access->first = spvd_address_choose(b, has, first, access->first);
    access->size = spvd_select(b, has, size, access->size);
    access->is_inside = spvd_value(b, SpvOpSelect, b->bool_type, has, is_inside, access->is_inside);
}

/* The layer numbers the texels of a view by their size, whose order stands above them. */
static void resolve_texel_buffer(struct spvd_builder *b, struct spvd_resolved_access *access,
                                 struct spvd_bound_place place)
{
    spvd_id texel = access->queued.offset;
    spvd_id order = spvd_math_k(
        b, SpvOpISub, spvd_bit_field(b, place.start.high, SPVD_BYTE_PLACE_BITS - 32, 3), 1);
    spvd_id size = spvd_math(b, SpvOpShiftLeftLogical, spvd_u32(b, 1),
                             spvd_math_k(b, SpvOpBitwiseAnd, order, 7));
    struct spvd_address at = spvd_address_move(b, SpvOpIAddCarry, place.start, texel), first;
    first.low = spvd_wide_math(b, SpvOpUMulExtended, at.low, size, &first.high);
    first.high = spvd_math(b, SpvOpIAdd, first.high, spvd_math(b, SpvOpIMul, at.high, size));
    spvd_id end = spvd_math_k(b, SpvOpIAdd, spvd_min(b, texel, spvd_u32(b, INT32_MAX)), 1);
    resolve(b, access, SPVD_FORM_BIT(TEXEL_BUFFER), first, size,
            spvd_fits_state(b, end, place.state));
}

static void resolve_descriptor(struct spvd_runtime *rt, struct spvd_resolved_access *access)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_queued_access *queued = &access->queued;
    const struct spvd_resources *resources = spvd_resources_of(rt->analysis);
    spvd_id has = spvd_has_form(b, access, DESCRIPTOR_FORMS);
    /* Any other form gets a slot that exists. */
    spvd_id slot = spvd_select(b, has, queued->slot,
                               spvd_u32(b, resources->bindings[0].set << SPVD_SLOT_BITS));
    const struct spvd_bound_place place = spvd_load_place(rt, spvd_run_time(slot));
    spvd_id is_live = spvd_fits_state(b, spvd_u32(b, 1), place.state);
    access->view = place.start;
    access->is_unknown = spvd_and(b, has, spvd_address_is_null(b, place.start));
    if (access->forms & SPVD_FORM_BIT(BUFFER)) {
        spvd_id end = spvd_math(b, SpvOpIAdd, queued->offset, queued->detail);
        spvd_id fits = spvd_fits_state(b, end, place.state);
        resolve(b, access, SPVD_FORM_BIT(BUFFER),
                spvd_address_move(b, SpvOpIAddCarry, place.start, queued->offset), queued->detail,
                fits);
    }
    if (access->forms & SPVD_FORM_BIT(TEXEL_BUFFER))
        resolve_texel_buffer(b, access, place);
    if (access->forms & (SPVD_FORM_BIT(TEXEL) | SPVD_FORM_BIT(LEVEL))) {
        spvd_id texel = spvd_math(b, SpvOpIAdd, place.start.low, queued->offset);
        const struct spvd_address first = { spvd_math_k(b, SpvOpIMul, texel, 4), place.start.high };
        resolve(b, access, SPVD_FORM_BIT(TEXEL) | SPVD_FORM_BIT(LEVEL), first, spvd_u32(b, 4),
                is_live);
    }
}

static void resolve_vertex_input(struct spvd_runtime *rt, struct spvd_resolved_access *access)
{
    struct spvd_builder *b = rt->b;
    spvd_id location = spvd_math_k(b, SpvOpUMod, access->queued.slot, SPVD_VERTEX_LOCATIONS);
    spvd_id input = spvd_load_from_table(rt, SPVD_VIEW_FIXED_QUADS,
                                         SPVD_COMMAND_ADDRESS(rt, vertex_inputs), location);
    spvd_id limit = spvd_extract(b, input, 2), layout = spvd_extract(b, input, 3);
    spvd_id invocation = spvd_own_invocation(rt);
    spvd_id is_by_instance = spvd_test_k(b, SpvOpINotEqual, spvd_bit_field(b, layout, 24, 8), 0);
    spvd_id vertex = spvd_extract(b, invocation, 1), beyond;
    spvd_id index = spvd_select(b, is_by_instance, spvd_extract(b, invocation, 2), vertex);
    spvd_id offset =
        spvd_wide_math(b, SpvOpUMulExtended, index, spvd_bit_field(b, layout, 0, 16), &beyond);
    spvd_id size = spvd_bit_field(b, layout, 16, 8);
    spvd_id is_inside = spvd_test_k(b, SpvOpIEqual, beyond, 0);
    is_inside = spvd_and(b, is_inside, spvd_test(b, SpvOpULessThan, offset, limit));
    is_inside =
        spvd_and(b, is_inside,
                 spvd_test(b, SpvOpULessThanEqual, size, spvd_math(b, SpvOpISub, limit, offset)));
    resolve(b, access, SPVD_FORM_BIT(VERTEX_INPUT),
            spvd_address_move(b, SpvOpIAddCarry, spvd_address_split(b, input), offset), size,
            is_inside);
}

struct spvd_resolved_access spvd_resolve_access(struct spvd_runtime *rt,
                                                struct spvd_queued_access queued, uint32_t forms)
{
    struct spvd_builder *b = rt->b;
    struct spvd_resolved_access access = { .queued = queued, .forms = forms };
    access.form = spvd_bit_field(b, queued.item, SPVD_ITEM_FORM_SHIFT, 3);
    access.first.low = access.first.high = access.size = spvd_u32(b, 0);
    access.view = access.first;
    access.is_inside = access.is_unknown = spvd_constant(b, SpvOpConstantFalse, b->bool_type);
    if (forms & DESCRIPTOR_FORMS)
        resolve_descriptor(rt, &access);
    if (forms & SPVD_FORM_BIT(ADDRESS))
        resolve(b, &access, SPVD_FORM_BIT(ADDRESS),
                (struct spvd_address){ queued.slot, queued.offset }, queued.detail,
                spvd_constant(b, SpvOpConstantTrue, b->bool_type));
    if (forms & SPVD_FORM_BIT(VERTEX_INPUT))
        resolve_vertex_input(rt, &access);
    return access;
}
