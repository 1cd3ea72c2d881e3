/* The state of the rewrite, and the two files that it hands instructions to. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_REWRITER_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_REWRITER_H

#include "passes/ir/builder.h"
#include "passes/transforms/legalize/paths.h"

struct spvd_rewriter {
    struct spvd_builder *b;
    const struct spvd_module *module;
    struct spvd_trace *trace;
    bool *switched; /* by id: a variable that a join's use now names */
    uint32_t split; /* the word of the last instruction that became a switch */
};

/* ---- dispatch.c ---- */

/* Emits an instruction once for each element that its operand at that word may name, with a
 * constant index, and runs one of them at run time. Its result keeps its id. */
void spvd_dispatch(struct spvd_rewriter *r, const uint32_t *inst, uint32_t word);

/* ---- encode.c ---- */

/* An encoded pointer or image, taken apart. The innermost index comes first. */
struct spvd_encoding {
    spvd_id tag; /* 0 if only one path is possible */
    spvd_id indices[SPVD_MAX_LINKS];
};

spvd_id spvd_encoded_type(struct spvd_rewriter *r, struct spvd_reference *reference);
/* The id that stands for a value where it reaches a converted join. */
spvd_id spvd_encoded_id(struct spvd_rewriter *r, spvd_id value);
/* Defines that id for a derived reference. */
void spvd_encode(struct spvd_rewriter *r, struct spvd_reference *reference);
struct spvd_encoding spvd_decode_join(struct spvd_rewriter *r, struct spvd_reference *join);
/* In place of an OpSelect. */
void spvd_encode_select(struct spvd_rewriter *r, const uint32_t *select);

#endif
