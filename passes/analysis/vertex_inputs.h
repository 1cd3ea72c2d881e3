/* Which of a vertex shader's inputs an instruction reads. */
#ifndef SPVD_PASSES_ANALYSIS_VERTEX_INPUTS_H
#define SPVD_PASSES_ANALYSIS_VERTEX_INPUTS_H

#include "passes/analysis/analysis.h"

/* A bit for each location. An index that varies reads all of its variable that is sure to be
 * there. */
uint32_t spvd_vertex_inputs_read(struct spvd_analysis *analysis, const uint32_t *inst);

#endif
