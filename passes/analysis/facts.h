/* The comparisons that are known to hold in a block, from the branches on the way to it. */
#ifndef SPVD_PASSES_ANALYSIS_FACTS_H
#define SPVD_PASSES_ANALYSIS_FACTS_H

#include "passes/analysis/terms.h"

/* It compares two terms. Facts are numbered from 1. */
struct spvd_fact {
    uint32_t left, comparison, right;
    uint32_t earlier; /* the next one that holds wherever this does */
};

struct spvd_block_facts {
    uint32_t facts;      /* the last of those that hold in the block */
    uint32_t back_facts; /* of a loop's header: the same for its back edge */
};

struct spvd_facts {
    struct spvd_terms *terms;
    SPVD_LIST(struct spvd_fact) all;
    struct spvd_block_facts *blocks; /* by rpo */
};

void spvd_facts_find(struct spvd_facts *known, struct spvd_terms *terms);
/* A fact with that term on its left. Its left is 0 if it says nothing of the term. */
struct spvd_fact spvd_fact_about(const struct spvd_facts *known, uint32_t number, uint32_t term);

#endif
