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

/* Emits an instruction. If the output lacks its operand at that word, it does so once for each
 * element that the operand may name, with a constant index, and one of them runs. Its result keeps
 * its id. */
void spvd_emit_use(struct spvd_rewriter *r, const uint32_t *inst, uint32_t word);
/* Whether it is a load of a half that cannot leave its switch with every bit. Each of its stores
 * then goes through spvd_dispatch_copy, which loads it anew and stores it within each case. */
bool spvd_is_reloaded(struct spvd_rewriter *r, const uint32_t *load);
void spvd_dispatch_copy(struct spvd_rewriter *r, const uint32_t *load, const uint32_t *store);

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
