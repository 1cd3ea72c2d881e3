/* For exit() and fork(), which may come from a signal handler, when the owner of a lock may never
 * let go. Both give up after a second. */
#ifndef SPVD_LAYER_CORE_LOCK_H
#define SPVD_LAYER_CORE_LOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

static inline bool lock_soon(pthread_mutex_t *lock)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return pthread_mutex_timedlock(lock, &deadline) == 0;
}

static inline bool is_free_soon(pthread_mutex_t *lock)
{
    return lock_soon(lock) && pthread_mutex_unlock(lock) == 0;
}

#endif
