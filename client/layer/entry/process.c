#include "process.h"

#include "client/layer/queue/submissions.h"
#include "client/layer/report/reporter.h"
#include "client/layer/report/summary.h"

static atomic_bool has_started;

static void start(void)
{
    summary_start();
    reporter_start();
    has_started = true;
}

void process_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

static void collect_if_orphaned(void *any)
{
    struct device *device = any;
    if (!device->instance || !device->instance->is_ending)
        return;
    if (device->work.watch.is_listed) {
        watcher_remove(&device->work.watch);
        submissions_finish(device);
    }
    device->instance = NULL;
}

void process_leave_instance(struct instance *instance)
{
    instance->is_ending = true;
    devices_each(collect_if_orphaned);
}

/* Later than the program's own exit handlers, which may still use Vulkan. */
__attribute__((destructor)) static void finish(void)
{
    if (has_started)
        reporter_finish();
    summary_finish();
}
