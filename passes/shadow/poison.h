/* Finds the words of shared memory that nothing wrote, with no memory of its own. The workgroup
 * first fills its variables with one unlikely word, the poison, and a load that finds it is a
 * source. An undefined value is stored as poison too, with one bit changed, and leaves its own
 * source in the table of shared_table.h.
 *
 * A workgroup that stores that very word as a value leaves a veto in that table, and then reports
 * nothing about its shared memory. */
#ifndef SPVD_PASSES_SHADOW_POISON_H
#define SPVD_PASSES_SHADOW_POISON_H

#include "passes/shadow/poison_layout.h"

/* The shared variable that starts unwritten, if an instruction accesses one. */
const struct spvd_local_variable *spvd_shared_accessed(struct spvd_analysis *analysis,
                                                       const uint32_t *inst);
/* Whether all that a pointer into such a variable names can hold the poison. */
bool spvd_points_to_poison(struct spvd_analysis *analysis, spvd_id pointer);
/* Whether an instruction accesses a variable that gets filled. */
bool spvd_is_poisoned(struct spvd_analysis *analysis, const uint32_t *inst);

/* At the entry point's start. It ends with a barrier. */
void spvd_poison_fill(struct spvd_tracer *t, const struct spvd_local_variable *const *variables,
                      uint32_t count);
/* After a load or an atomic: the shadows of what it found. site is the read's own. */
void spvd_poison_read(struct spvd_tracer *t, const uint32_t *read, const struct spvd_site *site,
                      struct spvd_shadow *out);
/* For a report: a shadow that names its source and no place, or zero after a veto. */
spvd_id spvd_poison_origin(struct spvd_tracer *t, spvd_id shadow);
/* The rules' link: it finds the variables in which an undefined value may be stored. */
void spvd_poison_link(struct spvd_tracer *t, const uint32_t *inst);

/* Before a store of a value in the slice. */
bool spvd_can_poison(struct spvd_tracer *t, const uint32_t *store);
void spvd_poison_store(struct spvd_tracer *t, const uint32_t *store,
                       const struct spvd_shadow *shadow);
/* Before any store or atomic, and after it. */
void spvd_poison_before_write(struct spvd_tracer *t, const uint32_t *inst);
void spvd_poison_after_write(struct spvd_tracer *t, const uint32_t *inst);

#endif
