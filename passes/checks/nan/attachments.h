/* A finite colour that is too great for an attachment of halves. The store that put it into its
 * output is the maker. It gets no shadow, since the shader may read it back and scale it down. */
#ifndef SPVD_PASSES_CHECKS_NAN_ATTACHMENTS_H
#define SPVD_PASSES_CHECKS_NAN_ATTACHMENTS_H

#include "passes/shadow/tracer.h"

/* Whether an instruction stores what may be such a colour. */
bool spvd_stores_colour(struct spvd_analysis *analysis, const uint32_t *inst);

/* Before such a store, and at the end of each block. */
void spvd_colour_note_store(struct spvd_tracer *t, const uint32_t *store);
void spvd_colours_judge(struct spvd_tracer *t);

#endif
