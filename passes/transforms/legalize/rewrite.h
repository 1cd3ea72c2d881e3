/* The last stage: what could not be folded becomes a switch at each use. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_REWRITE_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_REWRITE_H

#include "passes/ir/builder.h"
#include "passes/transforms/legalize/paths.h"

void spvd_rewrite_module(struct spvd_builder *b, struct spvd_trace *trace);

#endif
