/* A function's integers and booleans as expressions of its loops' counters and of opaque values. A
 * counter is a phi in a loop's header, or a local variable that the loop stores to. */
#ifndef SPVD_PASSES_ANALYSIS_TERMS_H
#define SPVD_PASSES_ANALYSIS_TERMS_H

#include "passes/analysis/branches.h"
#include "passes/analysis/compute.h"

#define SPVD_MAX_SLICE 256u

struct spvd_terms {
    const struct spvd_module *module;
    const struct spvd_branches *branches;
    SPVD_LIST(struct spvd_term) all;
    struct spvd_map by_id, counters, local_numbers;
    SPVD_LIST(struct spvd_term_variable) locals;
    uint32_t visit;
};

struct spvd_terms *spvd_terms_of(struct spvd_analysis *analysis,
                                 const struct spvd_function *function);
/* The term of a value that the block at rpo uses. */
uint32_t spvd_term_at(struct spvd_terms *terms, spvd_id id, uint32_t rpo);

/* All that a term is computed from, in order. */
struct spvd_slice {
    uint32_t items[SPVD_MAX_SLICE];
    uint32_t count;
};
/* Returns false if that is too much, or includes something unknown or opaque. */
bool spvd_slice_find(struct spvd_terms *terms, uint32_t term, struct spvd_slice *slice);
/* Sets each term's value to that of the first round of a loop, or of its next round. The slice's
 * counters must all be that loop's. Returns false if a value is undefined. */
bool spvd_slice_run(struct spvd_terms *terms, const struct spvd_slice *slice, bool is_first);

#endif
