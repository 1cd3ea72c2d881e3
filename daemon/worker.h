/* The worker process: spvd again, with a socket for its standard input. */
#ifndef SPVD_DAEMON_WORKER_H
#define SPVD_DAEMON_WORKER_H

#include "common/hash.h"

/* Followed by the memory cap in bytes. */
#define WORKER_FLAG "--as-worker"

/* Everything that a result depends on beside its request. */
struct spvd_hash worker_identity(void);
int worker_main(uint64_t memory_cap);

#endif
