/* Which texel of an image an instruction names by integer coordinates. */
#ifndef SPVD_PASSES_ANALYSIS_TEXELS_H
#define SPVD_PASSES_ANALYSIS_TEXELS_H

#include "passes/analysis/access.h"

struct spvd_texel {
    uint32_t dimensions; /* 2 for a cube */
    bool is_arrayed, is_cube;
    bool has_levels;
    spvd_id coordinate;
    spvd_id offset, level, sample; /* each may be 0 */
    const char *problem;           /* why its range cannot be asked for, or NULL */
};

/* False for anything else: a sample, a query, a texel buffer, an input attachment. */
bool spvd_texel_of(const struct spvd_module *module, const struct spvd_access *access,
                   struct spvd_texel *texel);

#endif
