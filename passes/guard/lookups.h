/* Looks up a pointer's buffer before the outermost loop that leaves the pointer as it is. In the
 * loop, an access then only compares its offset with the room that the pointer has. Invocations
 * also search together there, often by a uniform address. A look-up reports nothing. */
#ifndef SPVD_PASSES_GUARD_LOOKUPS_H
#define SPVD_PASSES_GUARD_LOOKUPS_H

#include "passes/guard/guard.h"
#include "passes/runtime/memory.h"

struct spvd_lookup {
    struct spvd_address base;
    spvd_id room; /* so many bytes from base on, at least, lie in one live buffer */
};

/* At the end of a block, which a loop may follow. */
void spvd_look_up_before_loop(struct spvd_guard *g);
/* The look-up for an access, or NULL. The access must still compare its own base with that one. */
const struct spvd_lookup *spvd_lookup_for(const struct spvd_guard *g,
                                          const struct spvd_access *access);

#endif
