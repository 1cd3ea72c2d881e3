#include "process.h"

#include "report/summary.h"
#include "reporter.h"
#include "submissions.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A child of fork() has a copy of all this, but none of the work. */
static _Atomic pid_t owner;

static void start(void)
{
    summary_start();
    owner = getpid();
}

void process_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

bool lock_soon(pthread_mutex_t *lock)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return pthread_mutex_timedlock(lock, &deadline) == 0;
}

static void collect_from(void *device)
{
    if (!((struct device *)device)->instance)
        return;
    submissions_finish_at_exit(device);
    coverage_save(device);
}

static void collect_if_orphaned(void *any)
{
    struct device *device = any;
    if (!device->instance || !device->instance->is_ending)
        return;
    collect_from(device);
    device->instance = NULL;
}

void process_leave_instance(struct instance *instance)
{
    instance->is_ending = true;
    devices_each(collect_if_orphaned);
}

static void collect_at_exit(void)
{
    if (owner == getpid())
        devices_each(collect_from);
}

void process_watch_exit(void)
{
    static atomic_flag watching = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&watching))
        atexit(collect_at_exit);
}

/* Later than the program's own exit handlers, which may still use Vulkan. */
__attribute__((destructor)) static void finish(void)
{
    if (owner == getpid())
        reporter_finish();
    summary_finish();
}
