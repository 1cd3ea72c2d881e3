/* A guarded load of a half that cannot pass through a phi (see analysis/halves.h) yields a float. A
 * conversion takes that float, and a store loads the half anew. */
#ifndef SPVD_PASSES_GUARD_HALVES_H
#define SPVD_PASSES_GUARD_HALVES_H

#include "passes/guard/guard.h"

/* The type in which an instruction's result goes through its guard's phi. Where nothing else keeps
 * every bit, that is its own, and the module gets the capability. */
spvd_id spvd_phi_type(struct spvd_guard *g, const uint32_t *inst);

/* Defines the result of a load from wide, its value or zero in that type. It ran through pointer
 * where runs holds, which only a half that is stored needs to know. */
void spvd_narrow_result(struct spvd_guard *g, const uint32_t *load, spvd_id pointer, spvd_id runs,
                        spvd_id wide);
bool spvd_is_widened_half(const struct spvd_guard *g, spvd_id value);

/* These emit an OpFConvert of such a half, and an OpStore of one to target. */
void spvd_half_convert(struct spvd_guard *g, const uint32_t *convert);
void spvd_half_store(struct spvd_guard *g, const uint32_t *store, spvd_id target);

#endif
