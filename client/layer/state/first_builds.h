/* Under `mismatch`: which top-level acceleration structures have never been built. One counts as
 * built from the submission of a command that writes it, since that may run at any time after. */
#ifndef SPVD_LAYER_STATE_FIRST_BUILDS_H
#define SPVD_LAYER_STATE_FIRST_BUILDS_H

#include "resources.h"

/* For a new structure that rests on its buffer. */
void first_builds_expect(struct resource *structure, VkAccelerationStructureTypeKHR type,
                         uint64_t offset);
/* Whether a write of it would be news. */
bool first_builds_await(struct state *state, VkAccelerationStructureKHR handle);
/* Takes the state's lock. */
void first_builds_note(struct state *state, VkAccelerationStructureKHR handle);

#endif
