/* An index into an array, a vector or a matrix, against the length of its type. */
#ifndef SPVD_PASSES_CHECKS_LOCAL_INDICES_H
#define SPVD_PASSES_CHECKS_LOCAL_INDICES_H

#include "passes/guard/forecast.h"

bool spvd_is_proven_inside(struct spvd_guard *g, spvd_id type, spvd_id index, uint32_t rpo);
bool spvd_may_overrun(struct spvd_guard *g, const struct spvd_step *step);
struct spvd_operand spvd_step_index(struct spvd_guard *g, const struct spvd_step *step);

/* Returns the condition under which SPVD_VALUE_WHERE is in range, or 0 if it always is, and
 * completes the site and the values. ceiling may be 0. */
spvd_id spvd_test_index(struct spvd_guard *g, struct spvd_site *site, spvd_id type, spvd_id ceiling,
                        struct spvd_operand values[SPVD_FAULT_VALUES]);
/* The index is constant where it is 0. */
void spvd_foresee_index(struct spvd_guard *g, struct spvd_forecast *forecast, spvd_id type,
                        spvd_id index, int64_t constant);

#endif
