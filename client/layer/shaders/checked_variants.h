/* Making the fully checked variant of a pipeline from its recipe. */
#ifndef SPVD_LAYER_SHADERS_CHECKED_VARIANTS_H
#define SPVD_LAYER_SHADERS_CHECKED_VARIANTS_H

#include "executables.h"

/* Makes it on the first call, which any other waits for. NULL if that has failed. */
struct executable *checked_variant_of(struct recipe *recipe);

/* Has a chain name the checked variants of its libraries. False if one cannot be had. */
bool name_checked_libraries(struct state *state, struct spvd_arena *arena, const void **chain);
/* Before a pipeline's destruction, once nothing else is at work on its recipe. */
void checked_variant_discard(struct recipe *recipe);

#endif
