/* Finds the shadows of <spvd/written.h>, and reads and sets their words. A view is a uvec4 that
 * holds a struct spvd_shadow_view. */
#ifndef SPVD_PASSES_RUNTIME_WRITTEN_H
#define SPVD_PASSES_RUNTIME_WRITTEN_H

#include <spvd/written.h>

#include "passes/runtime/memory.h"

/* These work at the cursor, by a call. The view's shadow is unknown unless exists holds. */
spvd_id spvd_view_of_slot(struct spvd_runtime *rt, spvd_id slot, spvd_id exists);
spvd_id spvd_view_at_address(struct spvd_runtime *rt, spvd_id address);
#define SPVD_VIEW_FIELD(b, view, field)                                                            \
    spvd_extract(b, view, offsetof(struct spvd_shadow_view, field) / 4)

/* For a store that may go anywhere in the view's resource. */
void spvd_mark_whole(struct spvd_runtime *rt, spvd_id view);

/* ---- For the functions that written_buffers.c and written_images.c add ---- */

struct spvd_written_shadow {
    struct spvd_array words;
    spvd_id tag, word_count;
};

/* The added function returns if_written at once where the whole resource counts as written. */
struct spvd_written_shadow spvd_written_begin_read(struct spvd_runtime *rt, spvd_id view,
                                                   spvd_id if_written);
/* The added function returns at once where the view has no shadow. If that is only unknown, the
 * store may have gone anywhere, and first excuses every resource that takes stores. */
struct spvd_written_shadow spvd_written_begin_store(struct spvd_runtime *rt, spvd_id view);

/* The bits of one word. Beyond the shadow's end they are all set. */
spvd_id spvd_written_bits(struct spvd_runtime *rt, const struct spvd_written_shadow *shadow,
                          spvd_id index);
void spvd_written_add_bits(struct spvd_runtime *rt, const struct spvd_written_shadow *shadow,
                           spvd_id index, spvd_id bits);
/* Whether a write that was not followed may have reached the resource. */
spvd_id spvd_written_is_excused(struct spvd_runtime *rt, const struct spvd_written_shadow *shadow);
/* Loads that field of struct spvd_written. */
spvd_id spvd_sure_levels(struct spvd_runtime *rt);

#endif
