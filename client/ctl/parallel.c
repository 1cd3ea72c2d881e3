#include "client/ctl/parallel.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/macros.h"

#define MAX_THREADS 16

struct crew {
    const struct ctl_work *work;
    pthread_mutex_t lock;
    bool *finished;
    size_t begun, reported;
    bool given_up;
    bool shows_progress;
};

static void report_in_order(struct crew *crew)
{
    if (crew->shows_progress)
        fputs("\r\033[K", stderr);
    while (crew->reported < crew->begun && crew->finished[crew->reported])
        crew->work->report(crew->work->user, crew->reported++);
    if (crew->shows_progress) {
        fflush(stdout);
        fprintf(stderr, "%zu of %zu", crew->reported, crew->work->count);
    }
}

static void *take_items(void *argument)
{
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (!crew->given_up && crew->begun < crew->work->count) {
        size_t item = crew->begun++;
        pthread_mutex_unlock(&crew->lock);
        bool go_on = crew->work->run(crew->work->user, item);
        pthread_mutex_lock(&crew->lock);
        crew->given_up |= !go_on;
        crew->finished[item] = true;
        report_in_order(crew);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

size_t ctl_run_parallel(const struct ctl_work *work)
{
    struct crew crew = { .work = work,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .finished = calloc(work->count + 1, sizeof(bool)),
                         .shows_progress = work->count > 1 && isatty(STDERR_FILENO) };
    if (!crew.finished)
        return 0;
    /* Two for each core, so that a request is waiting whenever a worker finishes. */
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t wanted = MIN(work->count, (size_t)MIN(2 * MAX(cores, 1), MAX_THREADS));
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, take_items, &crew) == 0)
        started++;
    take_items(&crew);
    while (started > 0)
        pthread_join(threads[--started], NULL);

    if (crew.shows_progress)
        fputs("\r\033[K", stderr);
    free(crew.finished);
    return crew.reported;
}
