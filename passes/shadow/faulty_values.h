/* For a check whose fault only makes a value undefined, and so is reported once that is used. A
 * failed site sets its bit in a batch's mask, as any does, and also in the value's shadow. A sink
 * gathers the shadows' bits, and the report is of those rows that have both.
 *
 * So no fault hides another, and none is taken for another. A value is used by going wherever it is
 * not followed: to shared memory, another invocation or any output. */
#ifndef SPVD_PASSES_SHADOW_FAULTY_VALUES_H
#define SPVD_PASSES_SHADOW_FAULTY_VALUES_H

#include "passes/shadow/tracer.h"

extern const struct spvd_rules spvd_faulty_value_rules;

/* For its is_source: whether a shader may drop all of a result, or with by_scalar any part of it.
 * Otherwise the check is better off with an ordinary site, which needs no shadows. */
bool spvd_may_be_dropped(struct spvd_guard *g, const uint32_t *inst, bool by_scalar);

/* Lists a site that spoils each scalar of the result for which passes is false, unless its check is
 * off. The last of the conditions holds for the rest. Returns the site's number, or 0 if
 * the last plane is full, and the site is listed as unchecked. */
uint32_t spvd_expect_when_used(struct spvd_tracer *t, const struct spvd_site *site, uint32_t what,
                               const spvd_id *passes, uint32_t count);
/* The same for the whole result, with the values SPVD_VALUE_WHERE and SPVD_VALUE_LIMIT. */
void spvd_expect_index_when_used(struct spvd_tracer *t, struct spvd_site *site, spvd_id passes,
                                 struct spvd_operand index, struct spvd_operand limit);

#endif
