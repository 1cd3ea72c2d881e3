/* Operations on floats whose result is undefined for some operands, and on which drivers differ. */
#ifndef SPVD_PASSES_CHECKS_ARITH_DOMAINS_H
#define SPVD_PASSES_CHECKS_ARITH_DOMAINS_H

#include "passes/guard/guard.h"

/* The fault that an instruction may have, or 0 if it needs no check. */
enum spvd_arithmetic_fault spvd_domain_fault_of(struct spvd_analysis *analysis,
                                                const uint32_t *inst);

/* After such an instruction: whether one component is free of that fault. */
spvd_id spvd_is_in_domain(struct spvd_guard *g, const uint32_t *inst, uint32_t index);

#endif
