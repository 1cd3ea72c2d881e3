/* What becomes of a job when its worker replies, dies or is late: who is told, and what is stored
 * or remembered. */
#ifndef SPVD_DAEMON_OUTCOMES_H
#define SPVD_DAEMON_OUTCOMES_H

#include "daemon/pool.h"

/* For the pool of a struct jobs. */
extern const struct pool_events outcomes_events;

#endif
