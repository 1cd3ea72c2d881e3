/* This process's tally, its summary and its exit status. */
#ifndef SPVD_LAYER_REPORT_SUMMARY_H
#define SPVD_LAYER_REPORT_SUMMARY_H

#include "client/run/tally.h"

#include <stdbool.h>

/* Reads the settings and the suppressions, and opens the sinks. Call it once, before the rest. */
void summary_start(void);

/* Any thread may take the tally, under any of the layer's locks, and may write to the sinks while
 * it has it. A child of fork() gets a fresh one at its first use, and then a summary of its own. */
struct tally *summary_lock(void);
void summary_unlock(void);
/* For use at exit: whether the tally can be had. */
bool summary_is_free(void);

/* Call it last, at the exit of any process. If this one has a tally, it writes the summary, and may
 * end the process for --error-exitcode, unless `spvctl run` does that. */
void summary_finish(void);

#endif
