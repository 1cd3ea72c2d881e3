/* Numbers the texel that an access names, as the places of <spvd/shader.h> do. */
#ifndef SPVD_PASSES_GUARD_TEXEL_NUMBERS_H
#define SPVD_PASSES_GUARD_TEXEL_NUMBERS_H

#include "passes/guard/guard.h"

struct spvd_numbered_texel {
    spvd_id number;  /* all ones outside the image */
    spvd_id is_last; /* of its layer, or of a 3D image */
};

/* In the view's first level. Only a descriptor for which is_live holds is asked for its size. */
struct spvd_numbered_texel spvd_number_texel(struct spvd_guard *g, const struct spvd_access *access,
                                             spvd_id is_live);

#endif
