/* Reads the notes that the shaders of a batch have left. */
#ifndef SPVD_LAYER_CHECKS_HAZARDS_TOUCHES_H
#define SPVD_LAYER_CHECKS_HAZARDS_TOUCHES_H

#include "order.h"

/* Lists them as the batch's touches, in the order of their positions. Returns false if some found
 * no room. It takes the state's lock, and must come before the program can change its descriptors.
 */
bool touches_read(struct state *state, const struct timeline *timeline, struct batch *batch);

/* The other command that a touch has met. False if there is none, or it is long gone. */
bool touch_rival(const struct timeline *timeline, const struct placed_access *touch,
                 struct placed_access *out);

#endif
