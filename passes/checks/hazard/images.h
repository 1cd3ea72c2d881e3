/* Which texel, or else which level and layer, of a view an instruction touches. */
#ifndef SPVD_PASSES_CHECKS_HAZARD_IMAGES_H
#define SPVD_PASSES_CHECKS_HAZARD_IMAGES_H

#include "passes/guard/descriptors.h"
#include "passes/runtime/marks.h"

struct spvd_image_touch {
    enum spvd_note_form form;
    spvd_id number, detail, layer; /* as in marks.h and <spvd/hazard.h> */
    spvd_id is_inside;             /* 0 for always */
};

/* At the cursor. */
struct spvd_image_touch spvd_locate_in_image(struct spvd_guard *g, const struct spvd_access *access,
                                             const struct spvd_descriptor *descriptor);

#endif
