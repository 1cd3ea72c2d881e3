/* The bits in the shadow of an undefined value, and how a check gives a value such a shadow. */
#ifndef SPVD_PASSES_SHADOW_BITS_H
#define SPVD_PASSES_SHADOW_BITS_H

#include "passes/shadow/tracer.h"

/* It has only been copied, so that a copy into a buffer is no use of it. */
#define SPVD_SHADOW_IS_COPY 0x80000000u
/* It came through an element of a cooperative matrix, whose others may be good. */
#define SPVD_SHADOW_IS_PARTIAL 0x40000000u
/* It stems from memory that nothing wrote. */
#define SPVD_SHADOW_IS_UNWRITTEN 0x20000000u
/* Of two shadows the greater is kept. This lifts the other errors above every warning. */
#define SPVD_SHADOW_IS_ERROR 0x10000000u
#define SPVD_ERROR_SHADOW(what) (SPVD_SHADOW_IS_ERROR | SPVD_SHADOW_WHAT(what))
#define SPVD_UNWRITTEN_SHADOW(memory)                                                              \
    (SPVD_SHADOW_IS_COPY | SPVD_SHADOW_IS_UNWRITTEN | SPVD_SHADOW_WHAT(memory))

/* From a check's hook: a scalar of the current instruction's result has that shadow, if it is not
 * zero. */
void spvd_spoil(struct spvd_tracer *t, uint32_t index, spvd_id shadow);
/* The shadow where the condition holds, and else zero. */
spvd_id spvd_shadow_if(struct spvd_builder *b, spvd_id condition, spvd_id shadow);

#endif
