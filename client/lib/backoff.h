/* Keeps a daemon that hangs from costing each call its deadline. A missed deadline alone is no
 * hang, so after one the daemon is sent a hello, which even a busy one answers at once. Calls are
 * held back only for as long as that is unanswered. Every function is thread-safe. */
#ifndef SPVD_CLIENT_LIB_BACKOFF_H
#define SPVD_CLIENT_LIB_BACKOFF_H

#include <pthread.h>
#include <stdatomic.h>

#include "client/lib/connection.h"

struct spvd_backoff {
    atomic_bool is_active;
    pthread_mutex_t lock;
    struct spvd_connection probe; /* closed also while the daemon's backlog is full */
    uint64_t began_ms, looked_ms;
};

void spvd_backoff_init(struct spvd_backoff *backoff);
void spvd_backoff_destroy(struct spvd_backoff *backoff);

/* After a call has missed its deadline. */
void spvd_backoff_begin(struct spvd_backoff *backoff, const struct sockaddr_un *address);
/* Whether a call should do without the daemon. It waits for a small part of the time-out at most.
 */
bool spvd_backoff_holds(struct spvd_backoff *backoff, const struct sockaddr_un *address,
                        uint32_t timeout_ms);

#endif
