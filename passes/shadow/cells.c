#include "passes/shadow/cells.h"

#include "passes/guard/scalar_places.h"

/* Where a shadow lies. */
struct place {
    spvd_id variable, type, pointer_type;
    uint32_t scalars; /* of the whole */
    /* A variable that starts unwritten holds its shadows XOR this, so that null can stand for that.
     */
    uint32_t inverted;
};

struct spvd_cells *spvd_cells_of(struct spvd_tracer *t, spvd_id owner)
{
    struct spvd_traced *traced = spvd_traced(t, owner);
    return traced->cells ? traced->cells
                         : (traced->cells = SPVD_NEW(t->g->context, struct spvd_cells, 1));
}

static struct place place_of(struct spvd_tracer *t, spvd_id owner)
{
    struct spvd_builder *b = t->b;
    const struct spvd_local_variable *local = spvd_local_of(t->analysis, owner);
    struct spvd_cells *cells = spvd_cells_of(t, owner);
    uint32_t op = spvd_def_op(t->module, local ? local->id : owner);
    spvd_id held = local ? local->type : spvd_type_of(t->module, owner);
    bool is_in_function = op == SpvOpPhi || (local && op == SpvOpVariable &&
                                             local->storage == SpvStorageClassFunction);
    uint32_t storage = is_in_function ? SpvStorageClassFunction : SpvStorageClassPrivate;
    struct place place = { .scalars = spvd_scalars_in(t->analysis, held),
                           .pointer_type = spvd_type(b, SpvOpTypePointer, storage, b->u32) };
    if (op == SpvOpVariable && spvd_traced(t, owner)->holds_unwritten)
        place.inverted = t->unwritten;
    cells->length = spvd_scalar_count(t->g, held);
    place.type = place.scalars <= 1 ? b->u32 : spvd_type(b, SpvOpTypeArray, b->u32, cells->length);
    if (!cells->variable)
        cells->variable = spvd_variable(
            b, storage, place.type,
            op == SpvOpPhi ? 0 : spvd_constant(b, SpvOpConstantNull, place.type), "spvd_shadow");
    place.variable = cells->variable;
    return place;
}

/* An index that is out of range, which `local` may or may not guard, gives the last scalars. */
static struct spvd_operand first_cell(struct spvd_tracer *t, spvd_id owner, struct place place,
                                      uint32_t count)
{
    struct spvd_builder *b = t->b;
    if (!spvd_local_of(t->analysis, owner) || place.scalars <= count)
        return spvd_literal(0);
    struct spvd_operand first = spvd_place_of(t->g, owner);
    if (place.scalars == SPVD_SPECIALIZED_SCALARS) {
        spvd_id last = spvd_math_k(b, SpvOpISub, spvd_cells_of(t, owner)->length, count);
        return spvd_run_time(spvd_min(b, spvd_use(t->g->rt, first), last));
    }
    return first.kind == SPVD_OPERAND_CONSTANT
               ? spvd_literal(MIN(first.word, place.scalars - count))
               : spvd_run_time(spvd_min(b, first.word, spvd_u32(b, place.scalars - count)));
}

static spvd_id cell_at(struct spvd_builder *b, struct place place, struct spvd_operand first,
                       uint32_t index)
{
    if (place.scalars <= 1)
        return place.variable;
    spvd_id at = first.kind == SPVD_OPERAND_CONSTANT ? spvd_u32(b, first.word + index)
                 : index                             ? spvd_math_k(b, SpvOpIAdd, first.word, index)
                                                     : first.word;
    return spvd_value(b, SpvOpAccessChain, place.pointer_type, place.variable, at);
}

void spvd_cells_read(struct spvd_tracer *t, spvd_id owner, struct spvd_shadow *shadow)
{
    struct spvd_builder *b = t->b;
    struct place place = place_of(t, owner);
    struct spvd_operand first = first_cell(t, owner, place, shadow->count);
    for (uint32_t i = 0; i < shadow->count; i++) {
        spvd_id word = spvd_value(b, SpvOpLoad, b->u32, cell_at(b, place, first, i));
        shadow->words[i] =
            place.inverted ? spvd_math_k(b, SpvOpBitwiseXor, word, place.inverted) : word;
    }
}

void spvd_cells_write(struct spvd_tracer *t, spvd_id owner, const struct spvd_shadow *shadow)
{
    struct spvd_builder *b = t->b;
    struct place place = place_of(t, owner);
    struct spvd_operand first = first_cell(t, owner, place, shadow->count);
    for (uint32_t i = 0; i < shadow->count; i++) {
        spvd_id word = shadow->words[i];
        if (!word || place.inverted)
            word = word ? spvd_math_k(b, SpvOpBitwiseXor, word, place.inverted)
                        : spvd_u32(b, place.inverted);
        spvd_emit(b, SpvOpStore, cell_at(b, place, first, i), word);
    }
}

void spvd_cells_copy(struct spvd_tracer *t, spvd_id from, spvd_id to)
{
    struct spvd_builder *b = t->b;
    struct place source = from ? place_of(t, from) : (struct place){ 0 }, target = place_of(t, to);
    spvd_emit(b, SpvOpStore, target.variable,
              source.type == target.type && !source.inverted
                  ? spvd_value(b, SpvOpLoad, source.type, source.variable)
                  : spvd_constant(b, SpvOpConstantNull, target.type));
}
