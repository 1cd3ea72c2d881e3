/* Finds the values and variables that a source reaches, and that reach a sink. A variable is one
 * node, whatever its parts, and a parameter one for all its calls. */
#ifndef SPVD_PASSES_SHADOW_SLICE_H
#define SPVD_PASSES_SHADOW_SLICE_H

#include "passes/shadow/tracer.h"

/* Leaves the tracer's ids NULL if the module has no source. */
void spvd_trace_slice(struct spvd_tracer *t);
/* Before the walk: makes next the plane after t, unless t is the last. */
bool spvd_trace_next_plane(const struct spvd_tracer *t, struct spvd_tracer *next);
/* Lets a shadow flow from one value or variable to another. Call it from the rules' link. */
void spvd_link(struct spvd_tracer *t, spvd_id from, spvd_id to);

/* What a block gives to the phis after it, as a list. */
struct spvd_phi_input {
    spvd_id phi, value;
    const struct spvd_phi_input *next;
};
const struct spvd_phi_input *spvd_phi_inputs_from(const struct spvd_tracer *t,
                                                  const struct spvd_block *block);

#endif
