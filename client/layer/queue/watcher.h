/* A thread of the layer's. It reads the records of work that the program never waits for, so that
 * they arrive although the work hangs or the process ends abruptly. It runs only while a device is
 * watched, takes no signal, and calls neither Vulkan nor the program. */
#ifndef SPVD_LAYER_QUEUE_WATCHER_H
#define SPVD_LAYER_QUEUE_WATCHER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

/* Close looks are at least this far apart. */
enum { CLOSE_LOOK_MS = 300 };

struct watch {
    LIST_ENTRY(watch) link;
    atomic_bool is_listed;
    /* Called every few milliseconds, and every so often with closely set. Returns whether work is
     * pending. */
    bool (*look)(void *user, bool closely);
    /* Called in place of further looks when the process exits, before the driver's own handlers. */
    void (*finish)(void *user);
    void *user;
};

/* Call it when work has become pending. It is cheap unless the thread sleeps or has to start. */
void watcher_wake(struct watch *watch);
/* No look is running once this returns. */
void watcher_remove(struct watch *watch);
/* For the exit of the process: finishes every watch, once, and ends the thread for good. */
void watcher_finish(void);

#endif
