/* An entry point has at most one push-constant block, so the root's address must be a member of it.
 * The block's type may have other users, so it is left alone, and a wider copy stands in for it. */
#ifndef SPVD_PASSES_RUNTIME_PUSH_H
#define SPVD_PASSES_RUNTIME_PUSH_H

#include "passes/runtime/runtime.h"

void spvd_push_create(struct spvd_runtime *rt);
/* The stand-in for a pointer to a whole block or to a member that has become wider; else 0. */
spvd_id spvd_push_stand_in(struct spvd_runtime *rt, spvd_id pointer);
/* For a chain or a copy whose operand at word points into push constants. */
void spvd_push_rewrite(struct spvd_runtime *rt, const uint32_t *inst, uint32_t word);
/* A load or memory copy through such a pointer: whether inst is one, and what is emitted for it. */
bool spvd_reads_wide_push(struct spvd_runtime *rt, const uint32_t *inst);
void spvd_push_load(struct spvd_runtime *rt, const uint32_t *inst, spvd_id result);
void spvd_push_copy_block(struct spvd_runtime *rt, const uint32_t *inst, spvd_id target);
/* Loads the root's address for an entry point, and gives the variable that holds it. */
spvd_id spvd_push_load_root(struct spvd_runtime *rt, spvd_id function, spvd_id *variable);

#endif
