/* The names and decorations of ids that are removed. */
#ifndef SPVD_PASSES_LEGALIZE_NOTES_H
#define SPVD_PASSES_LEGALIZE_NOTES_H

#include "passes/ir/builder.h"

/* removed is by id. Call it once for a builder. */
void spvd_forget_all(struct spvd_builder *b, const bool *removed);

#endif
