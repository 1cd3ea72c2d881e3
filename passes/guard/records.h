/* The added functions that write records. */
#ifndef SPVD_PASSES_GUARD_RECORDS_H
#define SPVD_PASSES_GUARD_RECORDS_H

#include "passes/guard/guard.h"

/* Merges a fault into the table at once. spvd_expect costs far less at a site. */
void spvd_write_fault(struct spvd_guard *g, spvd_id site, const spvd_id values[SPVD_FAULT_VALUES]);

#define SPVD_MAX_LOG_WORDS 4096u

/* Where condition holds, appends a record with count words after its source. */
void spvd_write_log(struct spvd_guard *g, spvd_id condition, enum spvd_log_kind kind, spvd_id item,
                    const spvd_id *words, uint32_t count);

#endif
