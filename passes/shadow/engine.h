/* Runs a tracer for each set of rules among the request's checks. To the guard it is one more
 * check. */
#ifndef SPVD_PASSES_SHADOW_ENGINE_H
#define SPVD_PASSES_SHADOW_ENGINE_H

#include "passes/shadow/tracer.h"

extern const struct spvd_hooks spvd_shadow_hooks;

/* The tracer of a check, or NULL if it has nothing to follow. */
struct spvd_tracer *spvd_tracer_of(const struct spvd_guard *g, uint32_t check);
/* The same, if an instruction is one of the check's sources. */
struct spvd_tracer *spvd_tracer_of_source(const struct spvd_guard *g, const uint32_t *inst,
                                          uint32_t check);
/* Whether the walk is in an entry point's function. Only for a check that has a tracer. */
bool spvd_is_in_entry(const struct spvd_guard *g);

#endif
