/* Looks up a pointer's buffer before the outermost loop that leaves the pointer as it is, or else
 * before its first read. An access then only compares its offset with the room that the pointer
 * has. Invocations also search together there, often by a uniform address. A look-up reports
 * nothing. */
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
/* The look-up that has been made for an access, or NULL. */
const struct spvd_lookup *spvd_lookup_for(struct spvd_guard *g, const struct spvd_access *access);
/* Whether it has one, or is worth one. */
bool spvd_suits_lookup(struct spvd_guard *g, const struct spvd_access *access);
/* For such an access: makes it at the cursor if there is none. */
const struct spvd_lookup *spvd_look_up(struct spvd_guard *g, const struct spvd_access *access);
/* The room after an access's own base. A driver mostly sees that it is what was looked up. Where no
 * invocation is active, lavapipe may have another, and there is then none. */
spvd_id spvd_room_of(struct spvd_builder *b, const struct spvd_lookup *lookup,
                     struct spvd_address base);

#endif
