/* The state of the rewrite, and the two files that it hands instructions to. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_REWRITER_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_REWRITER_H

#include "passes/ir/builder.h"
#include "passes/transforms/legalize/routes.h"

struct spvd_rewriter {
    struct spvd_builder *b;
    const struct spvd_module *module;
    struct spvd_trace *trace;
    bool *switched; /* by id: a variable that a carrier's use now names */
    uint32_t split; /* the word of the last instruction that became a switch */
};

/* ---- dispatch.c ---- */

/* Emits an instruction once for each element that its operand at that word may name, with a
 * constant index, and picks one of them at run time. Its result keeps its id. */
void spvd_dispatch(struct spvd_rewriter *r, const uint32_t *inst, uint32_t word);

/* ---- carry.c ---- */

/* A carried value, taken apart. The innermost index comes first. */
struct spvd_carried {
    spvd_id tag; /* 0 if only one route is possible */
    spvd_id indices[SPVD_MAX_LINKS];
};

spvd_id spvd_carried_type(struct spvd_rewriter *r, struct spvd_reference *reference);
/* The id that stands for a value where it reaches a converted carrier. */
spvd_id spvd_carried_id(struct spvd_rewriter *r, spvd_id value);
/* Defines that id for a derived reference. */
void spvd_carried_pack(struct spvd_rewriter *r, struct spvd_reference *reference);
struct spvd_carried spvd_carried_unpack(struct spvd_rewriter *r, struct spvd_reference *carrier);
/* In place of an OpSelect. */
void spvd_carried_select(struct spvd_rewriter *r, const uint32_t *select);

#endif
