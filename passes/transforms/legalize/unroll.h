/* Replaces a counted loop by a copy for each round, and a last one that ends at its test. Only the
 * test is folded, so all else runs as often as it did. A break leaves a loop that runs once around
 * all the copies; a continue leaves a switch around its own. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_UNROLL_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_UNROLL_H

#include "passes/analysis/branches.h"
#include "passes/ir/builder.h"

/* What lasts from one level of unrolling to the next. The maps are by a header's label. */
struct spvd_unroll_budget {
    uint32_t copies;       /* allowed of any instruction */
    uint64_t words;        /* that may still be added */
    struct spvd_map spent; /* the copies that there already are of a loop */
    struct spvd_map refused;
};

/* A loop whose test passes a known number of times. Blocks are named by their rpo. */
struct spvd_unrolled_loop {
    uint32_t header, continuing, merge;
    uint32_t test;
    uint32_t stay;   /* where the test goes while it passes */
    uint32_t leave;  /* where it goes at last: the merge, or one block before it */
    uint32_t rounds; /* how often the test passes */
    bool has_breaks, has_continues;
};

/* The loops are in order and apart. One that cannot be copied is left, and added to the refused. */
void spvd_unroll(struct spvd_builder *b, const struct spvd_function *function,
                 const struct spvd_branches *branches, const struct spvd_unrolled_loop *loops,
                 uint32_t count, struct spvd_unroll_budget *budget);

#endif
