/* The sources of the NaNs, infinities and undefined values that lie in shared memory. A shader may
 * use all of its shared memory, so they go in a hash table in the root's scratch block, which only
 * such a value ever touches. Another entry may push one out. */
#ifndef SPVD_PASSES_SHADOW_SHARED_TABLE_H
#define SPVD_PASSES_SHADOW_SHARED_TABLE_H

#include "passes/shadow/tracer.h"

/* Whether a pointer names floats in a shared variable, at a place that can be worked out. */
bool spvd_names_shared_floats(struct spvd_analysis *analysis, spvd_id pointer);
/* The place of a scalar of such a variable, as the low bits of a shadow. */
spvd_id spvd_shared_place(struct spvd_tracer *t, spvd_id pointer, uint32_t index);

/* Enters the shadows of the scalars that are stored there, but for those that are zero. */
void spvd_shared_put(struct spvd_tracer *t, spvd_id pointer, const spvd_id *shadows,
                     uint32_t count);
void spvd_shared_put_at(struct spvd_tracer *t, spvd_id place, spvd_id shadow);
/* Replaces a place in a shadow by its source. */
spvd_id spvd_shared_resolve(struct spvd_tracer *t, spvd_id shadow);
/* Whether a shadow has a place, and that lies in the variable. */
spvd_id spvd_names_place_in(struct spvd_tracer *t, spvd_id shadow, spvd_id variable);

/* Each workgroup also has these words in the table. One that was lost reads as any bits. */
enum spvd_table_place { SPVD_PLACE_OF_COUNT, SPVD_PLACE_OF_SECOND_COUNT };
void spvd_table_store(struct spvd_runtime *rt, enum spvd_table_place place, spvd_id word);
spvd_id spvd_table_load(struct spvd_runtime *rt, enum spvd_table_place place);
/* And a veto, which may hold for some other workgroups of its command too. */
void spvd_table_veto(struct spvd_runtime *rt);
spvd_id spvd_table_has_veto(struct spvd_runtime *rt);

/* Leaves for the rest of the workgroup the shadow of an input of the maker with that number. Its
 * maker may be lost, but its class is kept for the whole command, as a veto is. */
void spvd_table_put_input(struct spvd_tracer *t, uint32_t number, spvd_id shadow);
/* After a barrier: the greatest such shadow, or zero. */
spvd_id spvd_table_get_input(struct spvd_tracer *t, uint32_t number);

#endif
