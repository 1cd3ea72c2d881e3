/* The bytes that an access touches, in 32-bit arithmetic that saturates and never wraps. */
#ifndef SPVD_PASSES_GUARD_EXTENT_H
#define SPVD_PASSES_GUARD_EXTENT_H

#include "passes/guard/descriptors.h"

/* Returns why the size is not known, or NULL. */
const char *spvd_size_of(struct spvd_guard *g, const struct spvd_access *access,
                         struct spvd_operand *size);

/* Of a cooperative matrix: the bytes of a row or column, whichever lies together. */
spvd_id spvd_matrix_line_size(struct spvd_guard *g, const struct spvd_access *access);

/* From the buffer's start to the pointer plus displacement, which may be 0. A start before the
 * buffer's gives ceiling. */
struct spvd_operand spvd_offset_of(struct spvd_guard *g, const struct spvd_origin *origin,
                                   const struct spvd_descriptor *descriptor, spvd_id displacement,
                                   uint32_t ceiling);

/* The state of an opaque storage buffer, with the size that the device gives, which may be too
 * large by rounding. Returns 0 if its type has no array to ask about. */
spvd_id spvd_opaque_state(struct spvd_guard *g, const struct spvd_origin *origin,
                          const struct spvd_descriptor *descriptor, uint32_t *rounding);
/* That size alone, in bytes. */
spvd_id spvd_opaque_size(struct spvd_guard *g, const struct spvd_origin *origin,
                         const struct spvd_descriptor *descriptor);
/* A descriptor's state, lowered to a limit unless size, which a null descriptor has as 0, is 0. */
spvd_id spvd_limit_state(struct spvd_guard *g, const struct spvd_descriptor *descriptor,
                         spvd_id size, spvd_id limit);

#endif
