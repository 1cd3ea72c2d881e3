/* Reads and marks the shadows of <spvd/written.h>. Each function works at the cursor, by a call,
 * and takes a view: a uvec4 that holds a struct spvd_shadow_view. Offsets count from the view's
 * first byte, and are below 2^31. */
#ifndef SPVD_PASSES_RUNTIME_WRITTEN_H
#define SPVD_PASSES_RUNTIME_WRITTEN_H

#include <spvd/written.h>

#include "passes/runtime/memory.h"

/* Its shadow is unknown unless exists holds. */
spvd_id spvd_view_of_slot(struct spvd_runtime *rt, spvd_id slot, spvd_id exists);
spvd_id spvd_view_at_address(struct spvd_runtime *rt, spvd_id address);
#define SPVD_VIEW_FIELD(b, view, field)                                                            \
    spvd_extract(b, view, offsetof(struct spvd_shadow_view, field) / 4)

#define SPVD_MOST_BYTES_AT_ONCE 16u

/* A bit for each of that many bytes that nothing wrote. is_aligned: they start on a word. */
spvd_id spvd_unwritten_bytes(struct spvd_runtime *rt, spvd_id view, spvd_id offset, uint32_t size,
                             bool is_aligned);
/* Marks whole words as written; or as not, each that has its bit in undefined. */
void spvd_mark_words(struct spvd_runtime *rt, spvd_id view, spvd_id offset, uint32_t count,
                     spvd_id undefined);
void spvd_mark_bytes(struct spvd_runtime *rt, spvd_id view, spvd_id offset, spvd_id size);

/* Whether none is written of those that may be meant, as a struct spvd_sampled has them.
 * is_clamped: one beyond the view stands for its last, and not for none. */
spvd_id spvd_is_level_unwritten(struct spvd_runtime *rt, spvd_id view, spvd_id level, spvd_id layer,
                                bool is_clamped);
void spvd_mark_level(struct spvd_runtime *rt, spvd_id view, spvd_id level, spvd_id layer);

/* For a store that may go anywhere in the view's resource. */
void spvd_mark_whole(struct spvd_runtime *rt, spvd_id view);

#endif
