#include "client/ctl/parallel.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/macros.h"

#define MAX_THREADS 16

struct progress {
    const struct ctl_work *work;
    pthread_mutex_t lock;
    bool *finished;
    size_t begun, reported;
    bool given_up;
    bool shows_progress;
};

static void report_in_order(struct progress *progress)
{
    if (progress->shows_progress)
        fputs("\r\033[K", stderr);
    while (progress->reported < progress->begun && progress->finished[progress->reported])
        progress->work->report(progress->work->user, progress->reported++);
    if (progress->shows_progress) {
        fflush(stdout);
        fprintf(stderr, "%zu of %zu", progress->reported, progress->work->count);
    }
}

static void *take_items(void *argument)
{
    struct progress *progress = argument;
    pthread_mutex_lock(&progress->lock);
    while (!progress->given_up && progress->begun < progress->work->count) {
        size_t item = progress->begun++;
        pthread_mutex_unlock(&progress->lock);
        bool go_on = progress->work->run(progress->work->user, item);
        pthread_mutex_lock(&progress->lock);
        progress->given_up |= !go_on;
        progress->finished[item] = true;
        report_in_order(progress);
    }
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

size_t ctl_run_parallel(const struct ctl_work *work)
{
    struct progress progress = { .work = work,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .finished = calloc(work->count + 1, sizeof(bool)),
                                 .shows_progress = work->count > 1 && isatty(STDERR_FILENO) };
    if (!progress.finished)
        return 0;
    /* Two for each core, so that a request is waiting whenever a worker finishes. */
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t wanted = MIN(work->count, (size_t)MIN(2 * MAX(cores, 1), MAX_THREADS));
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < wanted &&
           pthread_create(&threads[started], NULL, take_items, &progress) == 0)
        started++;
    take_items(&progress);
    while (started > 0)
        pthread_join(threads[--started], NULL);

    if (progress.shows_progress)
        fputs("\r\033[K", stderr);
    free(progress.finished);
    return progress.reported;
}
