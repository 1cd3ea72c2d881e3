/* The code that writes records: at the cursor, or in an added function that the cursor calls. A
 * driver inlines calls at a price, so code that a shader needs once is better at the cursor. */
#ifndef SPVD_PASSES_RUNTIME_RECORDS_H
#define SPVD_PASSES_RUNTIME_RECORDS_H

#include "passes/runtime/runtime.h"

#define SPVD_OUTPUT_WORD(field) ((uint32_t)offsetof(struct spvd_output, field) / 4)

/* Merges a fault into the table at once. spvd_expect costs far less at a site. */
void spvd_write_fault(struct spvd_runtime *rt, spvd_id site,
                      const spvd_id values[SPVD_FAULT_VALUES]);
void spvd_write_fault_here(struct spvd_runtime *rt, spvd_id site,
                           const spvd_id values[SPVD_FAULT_VALUES]);
/* At the cursor, for a driver that may end loops. It tries few slots before it counts as dropped.
 */
void spvd_write_fault_without_loops(struct spvd_runtime *rt, spvd_id site,
                                    const spvd_id values[SPVD_FAULT_VALUES]);
/* At the cursor, on any driver. The values have no say in which faults share a slot. */
void spvd_write_fault_of_any_values(struct spvd_runtime *rt, spvd_id site,
                                    const spvd_id values[SPVD_FAULT_VALUES]);

/* Whether the output's print_at takes in this invocation. */
spvd_id spvd_invocation_may_print(struct spvd_runtime *rt);

#define SPVD_MAX_LOG_WORDS 4096u

/* Appends a record with count words after its source. */
void spvd_write_log_here(struct spvd_runtime *rt, enum spvd_log_kind kind, spvd_id item,
                         const spvd_id *payload, uint32_t count);

#endif
