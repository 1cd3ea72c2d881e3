/* Requests that nothing known answers: each joins a job, gets a new one, or is refused for lack of
 * room. */
#ifndef SPVD_DAEMON_ADMISSION_H
#define SPVD_DAEMON_ADMISSION_H

#include "daemon/jobs.h"

/* May keep the frame by moving it out. */
void admission_submit(struct jobs *jobs, const struct ask *ask, struct spvd_buffer *frame);
/* Answers when the key's job has something to give, or at once without one. */
void admission_watch(struct jobs *jobs, const struct ask *ask);

#endif
