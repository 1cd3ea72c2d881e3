/* Reads the places of <spvd/shader.h>, which tell where each descriptor lies. */
#ifndef SPVD_PASSES_RUNTIME_PLACES_H
#define SPVD_PASSES_RUNTIME_PLACES_H

#include "passes/runtime/memory.h"

/* Where a descriptor starts, and its state whichever checks are on. */
struct spvd_bound_place {
    struct spvd_address start;
    spvd_id state;
};

/* A null descriptor gets the state of one that is not there. */
struct spvd_bound_place spvd_load_place(struct spvd_runtime *rt, struct spvd_operand slot);
/* An element of a table that the command's state points to, or zeros if that is not there. */
spvd_id spvd_load_from_table(struct spvd_runtime *rt, enum spvd_view view,
                             struct spvd_address table, spvd_id index);
/* The same for a descriptor's slot, where sets is a table of the addresses of such tables. */
spvd_id spvd_load_for_slot(struct spvd_runtime *rt, enum spvd_view view, struct spvd_address sets,
                           spvd_id slot);

/* Whether that many bytes or texels fit a state. They must be fewer than SPVD_MOST_BYTES. */
static inline spvd_id spvd_fits_state(struct spvd_builder *b, spvd_id end, spvd_id state)
{
    return spvd_test(b, SpvOpULessThan, spvd_math_k(b, SpvOpIAdd, end, SPVD_STATE_DESTROYED - 1),
                     state);
}

#endif
