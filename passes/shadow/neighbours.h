/* The other elements of the shared array or vector that a pointer names one of: those beside it,
 * and those of the tile that a cooperative matrix loads or stores from there. */
#ifndef SPVD_PASSES_SHADOW_NEIGHBOURS_H
#define SPVD_PASSES_SHADOW_NEIGHBOURS_H

#include "passes/guard/guard.h"

/* The type of that array or vector, or 0 if there is none or the way to it is not known. */
spvd_id spvd_array_around(struct spvd_analysis *analysis, spvd_id pointer);
/* At the cursor: the pointer's index into it, and its length. */
spvd_id spvd_own_index(struct spvd_guard *g, spvd_id pointer);
spvd_id spvd_length_around(struct spvd_guard *g, spvd_id pointer);
/* Any index is safe, as are those on the way there: it loads the nearest element. */
spvd_id spvd_load_neighbour(struct spvd_guard *g, spvd_id pointer, spvd_id index);

/* The pointer of a cooperative matrix's load or store in shared memory, if its tile is known. */
spvd_id spvd_tile_pointer(struct spvd_analysis *analysis, const uint32_t *inst);

/* A loop over the elements of such a tile, which carries one word from round to round. */
struct spvd_tile_loop {
    spvd_id distance; /* of this round's element from the first */
    spvd_id carried;
    struct spvd_loop loop;
    spvd_id rounds;
};
struct spvd_tile_loop spvd_tile_begin(struct spvd_guard *g, const uint32_t *inst, spvd_id carried);
void spvd_tile_end(struct spvd_guard *g, const struct spvd_tile_loop *tile, spvd_id carried);

#endif
