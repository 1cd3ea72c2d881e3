/* Decides which reports are new, counts the others, and sends the new ones to standard error, the
 * report file and the program's messengers. There is one reporter for the process, and any thread
 * may call it, under any of the layer's locks. */
#ifndef SPVD_LAYER_REPORT_REPORTER_H
#define SPVD_LAYER_REPORT_REPORTER_H

#include "context.h"

void reporter_start(void);
/* Writes what is left. Later reports are ignored. */
void reporter_finish(void);

/* Whether the finding would fail the gate if no rule suppressed it. */
bool finding_is_error(const struct finding *finding);

/* Ask these in order, since each needs more to be known of a finding, which costs more. One that
 * returns true has counted the finding, and nothing is left to do. */
bool reporter_suppresses_site(const struct finding *finding);
bool reporter_suppresses_command(const struct finding *finding, const struct context *context);
bool reporter_counts_repeat(const struct finding *finding);

void reporter_publish(struct messengers *messengers, const struct finding *finding,
                      const struct context *context);

/* Writes to the file what the repeats have added up to. */
void reporter_flush_repeats(void);

#endif
