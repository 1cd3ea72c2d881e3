/* Whatever is computed from an undefined value is undefined too, unless a zero masks it. */
#ifndef SPVD_PASSES_SHADOW_SPREAD_H
#define SPVD_PASSES_SHADOW_SPREAD_H

#include "passes/shadow/tracer.h"

/* The rules' passes_on and compute, within one invocation. */
bool spvd_spreads_from(struct spvd_tracer *t, const uint32_t *inst, uint32_t word);
void spvd_spread(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out);

#endif
