/* A run of reads shares one quick test, which compares each index with a count that a driver can
 * work out before a loop. Where it passes, the reads run side by side with no guard,
 * so a driver can merge them and overlap their latency. Elsewhere each has its own. */
#ifndef SPVD_PASSES_GUARD_FAST_READS_H
#define SPVD_PASSES_GUARD_FAST_READS_H

#include "passes/analysis/read_runs.h"
#include "passes/guard/guard.h"

/* The run that starts at a load, or NULL if it is not worth a test. It lasts until the next call.
 */
const struct spvd_read_run *spvd_fast_reads_find(struct spvd_guard *g, const uint32_t *load);
/* Emits its reads, once what moves before them has been emitted. */
void spvd_fast_reads_emit(struct spvd_guard *g);
/* Whether an instruction has been emitted with a run, before its own place. */
bool spvd_ran_early(const struct spvd_guard *g, const uint32_t *inst);

#endif
