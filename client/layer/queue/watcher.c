#include "watcher.h"

#include "client/layer/core/lock.h"
#include "client/layer/core/thread.h"

#include <stdint.h>
#include <stdlib.h>

enum { PAUSE_MS = 4, LOOKS_A_CLOSE_ONE = CLOSE_LOOK_MS / PAUSE_MS, IDLE_LOOKS_BEFORE_SLEEP = 64 };

static struct watcher {
    pthread_mutex_t lock; /* the thread holds it during a look */
    pthread_cond_t woken;
    LIST_HEAD(, watch) watches;
    pthread_t thread;
    bool has_thread, has_exited;
    atomic_bool is_asleep;
} watcher = { .lock = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER };

static _Thread_local bool locked_for_fork;

static void *run(void *unused)
{
    pthread_mutex_lock(&watcher.lock);
    for (uint32_t looks = 1, idle = 0;
         watcher.has_thread && pthread_equal(watcher.thread, pthread_self()); looks++) {
        /* Set before the look, so that a submission is either seen by it or wakes the thread. */
        watcher.is_asleep = idle >= IDLE_LOOKS_BEFORE_SLEEP;
        bool is_busy = false;
        for (struct watch *w = LIST_FIRST(&watcher.watches); w; w = LIST_NEXT(w, link))
            is_busy |= w->look(w->user, looks % LOOKS_A_CLOSE_ONE == 0);
        idle = is_busy ? 0 : idle + 1;
        if (watcher.is_asleep && !is_busy) {
            pthread_cond_wait(&watcher.woken, &watcher.lock);
            idle = 0;
        } else {
            pthread_mutex_unlock(&watcher.lock);
            nanosleep(&(struct timespec){ .tv_nsec = PAUSE_MS * 1000000L }, NULL);
            pthread_mutex_lock(&watcher.lock);
        }
    }
    pthread_mutex_unlock(&watcher.lock);
    return unused;
}

static void stop_thread_and_unlock(void)
{
    pthread_t thread = watcher.thread;
    bool had_thread = watcher.has_thread;
    watcher.has_thread = false;
    pthread_cond_broadcast(&watcher.woken);
    pthread_mutex_unlock(&watcher.lock);
    if (had_thread)
        pthread_join(thread, NULL);
}

void watcher_finish(void)
{
    if (!lock_soon(&watcher.lock))
        return;
    for (struct watch *w = LIST_FIRST(&watcher.watches); w && !watcher.has_exited;
         w = LIST_NEXT(w, link))
        w->finish(w->user);
    watcher.has_exited = true;
    stop_thread_and_unlock();
}

/* The child must not inherit a lock that the thread holds in the middle of a look. */
static void before_fork(void)
{
    locked_for_fork = lock_soon(&watcher.lock);
}

static void after_fork_in_parent(void)
{
    if (locked_for_fork)
        pthread_mutex_unlock(&watcher.lock);
}

/* The parent's devices, and their work, are not the child's. */
static void after_fork_in_child(void)
{
    for (struct watch *w = LIST_FIRST(&watcher.watches); w; w = LIST_NEXT(w, link))
        w->is_listed = false;
    watcher =
        (struct watcher){ .lock = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER };
}

static void follow_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* If there is no thread to be had, records are still read whenever the program waits. */
static void start_thread(void)
{
    watcher.has_thread = thread_start(&watcher.thread, run, "spvd watcher");
}

void watcher_wake(struct watch *watch)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (watch->is_listed && !watcher.is_asleep)
        return;
    pthread_once(&once, follow_forks);
    pthread_mutex_lock(&watcher.lock);
    if (!watch->is_listed) {
        /* Anew for each first device, whose driver may have been loaded since the last. */
        if (LIST_EMPTY(&watcher.watches) && !watcher.has_exited && atexit(watcher_finish) == 0)
            start_thread();
        LIST_INSERT_HEAD(&watcher.watches, watch, link);
        watch->is_listed = true;
    }
    watcher.is_asleep = false;
    pthread_cond_broadcast(&watcher.woken);
    pthread_mutex_unlock(&watcher.lock);
}

void watcher_remove(struct watch *watch)
{
    if (!watch->is_listed)
        return;
    pthread_mutex_lock(&watcher.lock);
    LIST_REMOVE(watch, link);
    watch->is_listed = false;
    if (LIST_EMPTY(&watcher.watches))
        stop_thread_and_unlock();
    else
        pthread_mutex_unlock(&watcher.lock);
}
