/* Which of a vertex shader's inputs an instruction reads. */
#ifndef SPVD_PASSES_ANALYSIS_VERTEX_INPUTS_H
#define SPVD_PASSES_ANALYSIS_VERTEX_INPUTS_H

#include "passes/analysis/analysis.h"

struct spvd_inputs_read {
    uint32_t locations; /* a bit for each */
    const char *lack;   /* why it may read others too, or NULL */
};

/* An index that varies reads all of its variable that is sure to be there. */
struct spvd_inputs_read spvd_vertex_inputs_read(struct spvd_analysis *analysis,
                                                const uint32_t *inst);

#endif
