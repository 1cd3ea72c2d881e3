/* A barrier that not all of a workgroup reaches. Within a subgroup a ballot shows it. Between
 * subgroups, each leaves its count of barriers in the table of shared_table.h when it ends, and one
 * that has passed more barriers than another ends later, and so finds the lesser count. */
#ifndef SPVD_PASSES_CHECKS_DIVERGE_BARRIERS_H
#define SPVD_PASSES_CHECKS_DIVERGE_BARRIERS_H

#include "passes/guard/guard.h"

/* Before the walk, for each instruction. Returns whether it is to be checked. */
bool spvd_barriers_note(struct spvd_guard *g, const uint32_t *inst);

/* Hooks. */
void spvd_barriers_enter_block(struct spvd_guard *g);
void spvd_barriers_check(struct spvd_guard *g, const uint32_t *inst);
void spvd_barriers_compare(struct spvd_guard *g);

#endif
