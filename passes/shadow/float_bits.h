/* Tells a finite float from an infinity and a NaN by its bits, since a driver may fold OpIsNan. */
#ifndef SPVD_PASSES_SHADOW_FLOAT_BITS_H
#define SPVD_PASSES_SHADOW_FLOAT_BITS_H

#include "passes/shadow/tracer.h"

/* A magnitude is a word that is this for an infinity of any width, and more for a NaN. */
#define SPVD_INFINITE_MAGNITUDE 0x7f800000u
/* That of the least 32-bit float which rounds to an infinite half: 65,520. */
#define SPVD_HALF_OVERFLOW_MAGNITUDE 0x477ff000u

/* The scalar type of a float, or of a vector or matrix of them, that can be computed with; or 0. */
spvd_id spvd_float_type_of(const struct spvd_module *module, spvd_id value);
/* One scalar of such a value, whose type is that of the original like. */
spvd_id spvd_float_at(struct spvd_builder *b, spvd_id value, spvd_id like, uint32_t index);
/* The other way round. */
spvd_id spvd_floats_joined(struct spvd_builder *b, const spvd_id *scalars, spvd_id like);

/* The word that two 16-bit scalars of that type make. */
spvd_id spvd_bits_of_pair(struct spvd_builder *b, spvd_id type, spvd_id low, spvd_id high);

spvd_id spvd_magnitude(struct spvd_builder *b, spvd_id scalar, spvd_id type);
/* Of one scalar of an original value. */
spvd_id spvd_magnitude_at(struct spvd_builder *b, spvd_id value, uint32_t index);
/* Of the half in the low bits of a word. */
spvd_id spvd_half_magnitude(struct spvd_builder *b, spvd_id word);
/* SPVD_SHADOW_WHAT of enum spvd_non_finite, or zero. */
spvd_id spvd_class_of(struct spvd_builder *b, spvd_id magnitude);
/* The bits of the nearest 32-bit float. */
spvd_id spvd_single_bits(struct spvd_builder *b, spvd_id scalar, spvd_id type);

#endif
