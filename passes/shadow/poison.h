/* Finds the words of shared memory that nothing wrote, with no memory of its own. The workgroup
 * first fills its variables with one unlikely word, the poison, and a load that finds it is a
 * source. An undefined value is stored as poison too.
 *
 * A workgroup that stores that very word as a value leaves a veto in the table of shared_table.h,
 * and then reports nothing about its shared memory. */
#ifndef SPVD_PASSES_SHADOW_POISON_H
#define SPVD_PASSES_SHADOW_POISON_H

#include "passes/shadow/tracer.h"

/* The shared variable that starts unwritten, if an instruction accesses one. */
const struct spvd_local_variable *spvd_shared_accessed(struct spvd_analysis *analysis,
                                                       const uint32_t *inst);
#define SPVD_ONLY_SHARED_WORDS                                                                     \
    "in shared memory only 32-bit scalars and 16-bit pairs, of small elements, are followed"
/* Whether every scalar of a value is such. */
bool spvd_can_hold_poison(struct spvd_analysis *analysis, spvd_id value);
/* NULL if it can be filled. */
const char *spvd_why_no_poison(struct spvd_analysis *analysis,
                               const struct spvd_local_variable *variable);
/* Whether an instruction accesses a variable that gets filled. */
bool spvd_is_poisoned(struct spvd_analysis *analysis, const uint32_t *inst);

/* At the entry point's start. It ends with a barrier. */
void spvd_poison_fill(struct spvd_tracer *t, const struct spvd_local_variable *const *variables,
                      uint32_t count);
/* Whether a scalar of a value lies in a word that is the poison, or 0 if it is too narrow or wide
 * for that. */
spvd_id spvd_is_poison(struct spvd_tracer *t, spvd_id value, uint32_t index);
spvd_id spvd_unless_vetoed(struct spvd_tracer *t, spvd_id shadow);

/* Before a store of a value in the slice. */
bool spvd_can_poison(struct spvd_tracer *t, const uint32_t *store);
void spvd_poison_store(struct spvd_tracer *t, const uint32_t *store,
                       const struct spvd_shadow *shadow);
/* Before any store or atomic, and after it. */
void spvd_poison_before_write(struct spvd_tracer *t, const uint32_t *inst);
void spvd_poison_after_write(struct spvd_tracer *t, const uint32_t *inst);

#endif
