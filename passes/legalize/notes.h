/* The names and decorations of ids that are copied or removed. */
#ifndef SPVD_PASSES_LEGALIZE_NOTES_H
#define SPVD_PASSES_LEGALIZE_NOTES_H

#include "passes/ir/builder.h"

/* Gives a copy the decorations of its original. */
void spvd_decorate_as(struct spvd_builder *b, spvd_id copy, spvd_id original,
                      bool with_non_uniform);
/* removed is by id. Call it once for a builder. */
void spvd_forget_all(struct spvd_builder *b, const bool *removed);

#endif
