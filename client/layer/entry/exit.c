#include "exit.h"

#include "client/layer/queue/watcher.h"
#include "client/layer/shaders/background.h"

#include <unistd.h>

/* glibc's destructors of a thread, which exit() calls first. No header declares them for C. */
extern int add_thread_destructor(void (*destroy)(void *), void *object,
                                 void *library) __asm__("__cxa_thread_atexit_impl");
extern void *this_library __asm__("__dso_handle") __attribute__((visibility("hidden")));

static void finish(void *unused)
{
    (void)unused;
    watcher_finish();
    background_finish();
}

void exit_prepare(void)
{
    static _Thread_local bool is_prepared;
    /* Any other thread may end while the process goes on. */
    if (!is_prepared && gettid() == getpid())
        is_prepared = add_thread_destructor(finish, NULL, &this_library) == 0;
}
