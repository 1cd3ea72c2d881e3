#include "passes/checks/race/locations.h"

#include "passes/analysis/locals.h"
#include "passes/analysis/texels.h"
#include "passes/guard/extent.h"
#include "passes/guard/handles.h"
#include "passes/guard/mapped.h"
#include "passes/guard/scalar_places.h"
#include "passes/guard/texel_numbers.h"
#include "passes/runtime/invocation.h"
#include "passes/runtime/places.h"

/* Each holds three registers from the shader's start. */
#define MAX_EARLY_PLACES 24u

struct spvd_early_places {
    uint32_t slots[MAX_EARLY_PLACES], count;
    struct spvd_prologue_value values[MAX_EARLY_PLACES];
};

/* The upper word of a place that is the descriptor's own, as shader.h sets those apart. */
static spvd_id own_place(struct spvd_builder *b, spvd_id slot)
{
    enum { SLOT_BITS = 25, OWN_PLACES = 1 << 30 };
    spvd_id set = spvd_math_k(b, SpvOpShiftRightLogical, slot, SPVD_SLOT_BITS);
    return spvd_value(b, SpvOpBitFieldInsert, b->u32,
                      spvd_math_k(b, SpvOpBitwiseAnd, slot, (1u << SLOT_BITS) - 1),
                      spvd_math_k(b, SpvOpBitwiseOr, set, OWN_PLACES >> SLOT_BITS),
                      spvd_u32(b, SLOT_BITS), spvd_u32(b, 32 - SLOT_BITS));
}

static spvd_id load_place(struct spvd_guard *g, struct spvd_operand slot)
{
    struct spvd_builder *b = g->b;
    struct spvd_bound_place place = spvd_load_place(g->rt, slot);
    spvd_id high = spvd_select(b, spvd_address_is_null(b, place.start),
                               own_place(b, spvd_use(g->rt, slot)), place.start.high);
    return spvd_value(b, SpvOpCompositeConstruct, spvd_type_vector(b, b->u32, 3), place.start.low,
                      high, place.state);
}

static struct spvd_bound_place place_of(struct spvd_guard *g, struct spvd_survey *survey,
                                        struct spvd_operand slot)
{
    struct spvd_builder *b = g->b;
    if (!survey->early_places)
        survey->early_places = SPVD_NEW(g->context, struct spvd_early_places, 1);
    struct spvd_early_places *early = survey->early_places;
    uint32_t at = slot.kind == SPVD_OPERAND_CONSTANT ? 0 : MAX_EARLY_PLACES;
    while (at < early->count && early->slots[at] != slot.word)
        at++;
    spvd_id words;
    if (at < MAX_EARLY_PLACES) {
        early->slots[at] = slot.word;
        early->count = MAX(early->count, at + 1);
        words = SPVD_IN_PROLOGUE(g->rt, &early->values[at], spvd_type_vector(b, b->u32, 3),
                                 "spvd_place", load_place(g, slot));
    } else {
        words = load_place(g, slot);
    }
    struct spvd_address start = spvd_address_split(b, words);
    return (struct spvd_bound_place){ start, spvd_extract(b, words, 2) };
}

static uint32_t size_of(const struct spvd_racer *racer)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < racer->runs.count; i++)
        end = MAX(end, racer->runs.items[i].first + racer->runs.items[i].size);
    return MIN(end, INT32_MAX);
}

/* A robust access past the range touches nothing, least of all what lies behind it. */
static spvd_id find_bytes(struct spvd_guard *g, const struct spvd_racer *racer,
                          const struct spvd_descriptor *descriptor, spvd_id state,
                          spvd_id *is_inside)
{
    struct spvd_builder *b = g->b;
    const struct spvd_origin *origin = racer->access.origin;
    const uint32_t ceiling = SPVD_MOST_BYTES - size_of(racer);
    spvd_id offset = spvd_use(g->rt, spvd_offset_of(g, origin, descriptor, 0, ceiling));
    spvd_id end = spvd_math_k(b, SpvOpIAdd, offset, size_of(racer));
    *is_inside = spvd_and(b, spvd_test_k(b, SpvOpULessThan, offset, ceiling),
                          spvd_fits_state(b, end, state));
    spvd_id measured = spvd_origin_is_opaque(origin) ? spvd_opaque_size(g, origin, descriptor) : 0;
    if (measured)
        *is_inside = spvd_and(b, *is_inside, spvd_test(b, SpvOpULessThanEqual, end, measured));
    return offset;
}

static spvd_id find_texel(struct spvd_guard *g, const struct spvd_access *access, spvd_id is_live,
                          spvd_id *is_inside)
{
    spvd_id number = spvd_number_texel(g, access, is_live).number;
    *is_inside = spvd_test_k(g->b, SpvOpINotEqual, number, UINT32_MAX);
    return number;
}

static struct spvd_race_location locate_in_descriptor(struct spvd_guard *g,
                                                      struct spvd_survey *survey,
                                                      const struct spvd_racer *racer,
                                                      const struct spvd_descriptor *descriptor)
{
    struct spvd_builder *b = g->b;
    const struct spvd_bound_place place = place_of(g, survey, descriptor->fields[SPVD_FIELD_SLOT]);
    spvd_id exists = spvd_names_descriptor(g, descriptor), is_inside;
    spvd_id is_live = spvd_and(b, exists, spvd_fits_state(b, spvd_u32(b, 1), place.state));
    spvd_id offset = racer->memory == SPVD_IN_BUFFERS
                         ? find_bytes(g, racer, descriptor, place.state, &is_inside)
                         : find_texel(g, &racer->access, is_live, &is_inside);
    struct spvd_address start = spvd_address_move(b, SpvOpIAddCarry, place.start, offset);
    return (struct spvd_race_location){ start, spvd_and(b, exists, is_inside) };
}

static spvd_id may_lie_in(struct spvd_guard *g, const struct spvd_racer *racer,
                          struct spvd_address start, struct spvd_bound_place target)
{
    struct spvd_builder *b = g->b;
    if (racer->memory == SPVD_IN_IMAGES)
        return spvd_test(b, SpvOpIEqual, start.high, target.start.high);
    struct spvd_address last = spvd_address_plus(b, start, size_of(racer) - 1);
    struct spvd_address end = spvd_address_move(b, SpvOpIAddCarry, target.start, target.state);
    spvd_id reaches = spvd_address_is_at_most(b, target.start, last);
    return spvd_and(b, reaches, spvd_address_is_at_most(b, start, end));
}

/* Most reads are of what the shader never writes, and need no record. Gives 0 for always. */
static spvd_id may_be_written(struct spvd_guard *g, struct spvd_survey *survey,
                              const struct spvd_racer *racer, struct spvd_address start)
{
    struct spvd_builder *b = g->b;
    const struct spvd_surveyed_memory *memory = &survey->memory[racer->memory];
    if (racer->writes || memory->is_written_anywhere ||
        spvd_is_target(memory, racer->access.origin->resource))
        return 0;
    spvd_id any = spvd_constant(b, SpvOpConstantFalse, b->bool_type);
    for (uint32_t i = 0; i < memory->target_count; i++) {
        const struct spvd_resource *resource = memory->targets[i];
        uint32_t first = resource->row.set << SPVD_SLOT_BITS | resource->first_slot;
        for (uint32_t slot = first; slot < first + resource->row.count; slot++) {
            struct spvd_bound_place target = place_of(g, survey, spvd_literal(slot));
            any = spvd_test(b, SpvOpLogicalOr, any, may_lie_in(g, racer, start, target));
        }
    }
    return any;
}

/* The variables lie one after another, and so do the workgroups. */
static struct spvd_race_location locate_in_shared(struct spvd_guard *g,
                                                  const struct spvd_survey *survey,
                                                  const struct spvd_racer *racer)
{
    struct spvd_builder *b = g->b;
    spvd_id pointer = racer->access.inst[racer->access.word];
    const struct spvd_local_variable *variable = spvd_local_of(g->analysis, pointer);
    spvd_id workgroup = spvd_built_in(g->rt, SPVD_WORKGROUP_ID), number = spvd_u32(b, 0);
    spvd_id counts = spvd_built_in(g->rt, SPVD_WORKGROUP_COUNT);
    for (uint32_t i = 3; i-- > 0;) {
        number = spvd_math(b, SpvOpIMul, number, spvd_extract(b, counts, i));
        number = spvd_math(b, SpvOpIAdd, number, spvd_extract(b, workgroup, i));
    }
    spvd_id place = spvd_use(g->rt, spvd_place_of(g, pointer));
    spvd_id is_inside = spvd_test(b, SpvOpULessThan, place, spvd_scalar_count(g, variable->type));
    place = spvd_math(b, SpvOpIAdd, place, spvd_map_get(&survey->shared_starts, variable->id));
    place = spvd_math(b, SpvOpIAdd, place, spvd_math(b, SpvOpIMul, number, survey->shared_scalars));
    return (struct spvd_race_location){ { place, spvd_u32(b, 0) }, is_inside };
}

const char *spvd_why_no_location(struct spvd_guard *g, const struct spvd_racer *racer,
                                 const struct spvd_probe *probe)
{
    const struct spvd_access *access = &racer->access;
    struct spvd_texel texel = { 0 };
    if (probe->problem || spvd_why_no_entry(access->origin))
        return probe->problem ? probe->problem : spvd_why_no_entry(access->origin);
    if (probe->is_address)
        return spvd_why_no_bits(g->module, access->inst[access->word]);
    if (racer->memory != SPVD_IN_IMAGES)
        return NULL;
    if (!spvd_texel_of(g->module, access, &texel) && access->footprint != SPVD_FOOTPRINT_TEXEL)
        return "its texel is not known";
    return texel.problem ? texel.problem : spvd_why_no_query(g, access);
}

struct spvd_race_location spvd_locate(struct spvd_guard *g, struct spvd_survey *survey,
                                      const struct spvd_racer *racer,
                                      const struct spvd_probe *probe)
{
    if (!probe)
        return locate_in_shared(g, survey, racer);
    struct spvd_race_location at = { .matters = probe->passes };
    if (probe->is_address)
        at.start = spvd_pointer_bits(g->b, racer->access.inst[racer->access.word]);
    else
        at = locate_in_descriptor(g, survey, racer, probe->descriptor);
    at.matters = spvd_and(g->b, at.matters, may_be_written(g, survey, racer, at.start));
    return at;
}
