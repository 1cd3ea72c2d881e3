#ifndef SPVD_LAYER_CORE_LOCK_H
#define SPVD_LAYER_CORE_LOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

/* For exit() and fork(), when the owner of a lock may never let go. Gives up after a second. */
static inline bool lock_soon(pthread_mutex_t *lock)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return pthread_mutex_timedlock(lock, &deadline) == 0;
}

#endif
