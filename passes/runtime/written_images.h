/* Reads and marks an image's shadow, which has a word for each layer of each level. Each function
 * works at the cursor, by a call. */
#ifndef SPVD_PASSES_RUNTIME_WRITTEN_IMAGES_H
#define SPVD_PASSES_RUNTIME_WRITTEN_IMAGES_H

#include "passes/runtime/written.h"

/* Whether none is written of those that may be meant, as a struct spvd_sampled has them.
 * is_clamped: one beyond the view stands for its last, and not for none. */
spvd_id spvd_is_level_unwritten(struct spvd_runtime *rt, spvd_id view, spvd_id level, spvd_id layer,
                                bool is_clamped);
void spvd_mark_level(struct spvd_runtime *rt, spvd_id view, spvd_id level, spvd_id layer);

#endif
