#ifndef SPVD_LAYER_CORE_THREAD_H
#define SPVD_LAYER_CORE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Starts one that takes none of the program's signals. */
static inline bool thread_start(pthread_t *thread, void *(*run)(void *), const char *name)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(thread, NULL, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        pthread_setname_np(*thread, name);
    return has_started;
}

#endif
