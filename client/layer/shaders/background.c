#include "background.h"

#include "checked_variants.h"
#include "client/layer/core/thread.h"

#include <stdlib.h>
#include <time.h>

/* The driver's own exit handlers must not run under a compilation, nor may an exit hang. */
enum { EXIT_PATIENCE_S = 10 };

static struct background {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, recipe) queue;
    const struct recipe *current;
    bool has_thread, has_exited;
} background;

static atomic_bool is_started;

static void start_afresh(void)
{
    background =
        (struct background){ PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };
    TAILQ_INIT(&background.queue);
}

static void dequeue(struct recipe *recipe)
{
    if (recipe->is_queued)
        TAILQ_REMOVE(&background.queue, recipe, link);
    recipe->is_queued = false;
}

/* It ends with its work, so that none outlives a device. */
static void *run(void *unused)
{
    pthread_mutex_lock(&background.lock);
    for (struct recipe *recipe;
         !background.has_exited && (recipe = TAILQ_FIRST(&background.queue));) {
        dequeue(recipe);
        background.current = recipe;
        pthread_mutex_unlock(&background.lock);
        checked_variant_of(recipe);
        pthread_mutex_lock(&background.lock);
        background.current = NULL;
        pthread_cond_broadcast(&background.changed);
    }
    background.has_thread = false;
    pthread_mutex_unlock(&background.lock);
    return unused;
}

void background_finish(void)
{
    if (!is_started)
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_PATIENCE_S;
    if (pthread_mutex_timedlock(&background.lock, &deadline) != 0)
        return;
    const bool has_waited = background.has_exited;
    background.has_exited = true;
    while (!has_waited && background.current &&
           pthread_cond_timedwait(&background.changed, &background.lock, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&background.lock);
}

static void start(void)
{
    start_afresh();
    pthread_atfork(NULL, NULL, start_afresh);
    (void)atexit(background_finish);
    is_started = true;
}

static void lock_background(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    pthread_mutex_lock(&background.lock);
}

void background_queue(struct recipe *recipe)
{
    if (recipe->was_queued || atomic_exchange(&recipe->was_queued, true))
        return;
    lock_background();
    TAILQ_INSERT_TAIL(&background.queue, recipe, link);
    recipe->is_queued = true;
    pthread_t thread;
    if (!background.has_thread &&
        (background.has_thread = thread_start(&thread, run, "spvd compiler")))
        pthread_detach(thread);
    pthread_mutex_unlock(&background.lock);
}

void background_withdraw(struct recipe *recipe)
{
    if (!recipe->was_queued)
        return;
    lock_background();
    dequeue(recipe);
    while (background.current == recipe)
        pthread_cond_wait(&background.changed, &background.lock);
    pthread_mutex_unlock(&background.lock);
}

void background_withdraw_all(const struct instrumenter *instrumenter)
{
    lock_background();
    for (struct recipe *recipe = TAILQ_FIRST(&background.queue), *next; recipe; recipe = next) {
        next = TAILQ_NEXT(recipe, link);
        if (recipe->call.instrumenter == instrumenter)
            dequeue(recipe);
    }
    while (background.current && background.current->call.instrumenter == instrumenter)
        pthread_cond_wait(&background.changed, &background.lock);
    pthread_mutex_unlock(&background.lock);
}
