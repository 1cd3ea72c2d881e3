/* Where a value stops being carried from one instruction to the next, and has an effect. */
#ifndef SPVD_PASSES_ANALYSIS_USES_H
#define SPVD_PASSES_ANALYSIS_USES_H

#include "passes/analysis/locals.h"

enum spvd_use_kind {
    SPVD_USE_DECIDES,   /* a branch, an index, an address, a coordinate, or the like */
    SPVD_USE_CONVERTED, /* to an integer, which carries it on */
    SPVD_USE_SENT,      /* to other invocations, by a subgroup operation that carries it on */
    SPVD_USE_STORED,    /* in a buffer or an image */
    SPVD_USE_COMBINED,  /* with what a buffer or an image holds, by an atomic */
    SPVD_USE_OUTPUT,    /* stored in an output that other invocations share */
    SPVD_USE_SHARED,    /* stored in shared memory */
    SPVD_USE_GATHERED,  /* into what shared memory holds, by an atomic that builds on that */
    SPVD_USE_LOST,      /* it goes where it cannot be followed */
};

struct spvd_value_use {
    enum spvd_use_kind kind;
    spvd_id value;  /* of a memory copy: the pointer to it */
    uint32_t count; /* of its scalars, from the first, that are used */
};

typedef void spvd_use_visitor(void *user, const uint32_t *inst, struct spvd_value_use use);
void spvd_each_use(struct spvd_analysis *analysis, const uint32_t *inst, spvd_use_visitor *visit,
                   void *user);

/* Of the image that an OpImageWrite writes. */
uint32_t spvd_written_format(const struct spvd_module *module, const uint32_t *write);
uint32_t spvd_written_components(const struct spvd_module *module, const uint32_t *write);

#endif
