/* The code of a search: it computes a scalar again, step by step, and blames each step. */
#ifndef SPVD_PASSES_SHADOW_RETRACE_H
#define SPVD_PASSES_SHADOW_RETRACE_H

#include "passes/shadow/tracer.h"

#define SPVD_MAX_FLOATS 16u /* in one value */

struct spvd_settled {
    spvd_id shadow;
    spvd_id in_search; /* the same in the form of blame.h, for later searches */
    struct spvd_code_point where;
};

/* A value of floats whose shadow is worked out only on demand. */
struct spvd_deferred {
    bool is_move, is_product;
    uint32_t steps;                 /* that its search would take */
    uint32_t number, operand_count; /* of its site, if it has one */
    struct {
        struct spvd_scalar_name moved; /* of a move: from what is none */
        struct spvd_settled settled;   /* of any other */
    } scalars[];
};

/* Looks through moves. */
struct spvd_scalar_name spvd_first_name(const struct spvd_tracer *t, struct spvd_scalar_name name);
/* Whether the scalar of such a name has its shadow at the cursor, with no search. */
bool spvd_is_settled(const struct spvd_tracer *t, struct spvd_scalar_name name, spvd_id *shadow);

/* Starts a search. The scalars that have a bit in which are judged by their own values. */
void spvd_retrace_begin(struct spvd_tracer *t, const struct spvd_scalar_name *tested,
                        uint64_t which);
spvd_id spvd_tested_magnitude(struct spvd_tracer *t, struct spvd_scalar_name name);
/* The shadow of such a scalar, in the form of blame.h. */
spvd_id spvd_retrace(struct spvd_tracer *t, struct spvd_scalar_name name);

#endif
