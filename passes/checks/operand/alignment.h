/* Where cooperative matrices and vectors start in memory, and their strides. */
#ifndef SPVD_PASSES_CHECKS_OPERAND_ALIGNMENT_H
#define SPVD_PASSES_CHECKS_OPERAND_ALIGNMENT_H

#include "passes/guard/guard.h"

bool spvd_needs_alignment(const uint32_t *inst);
void spvd_check_alignment(struct spvd_guard *g, const uint32_t *inst);

#endif
