#include "debugger.h"

#include "client/run/settings.h"

#include <signal.h>
#include <stdatomic.h>

void debugger_break_once(void)
{
    static atomic_flag has_broken = ATOMIC_FLAG_INIT;
    if (!settings.breaks || atomic_flag_test_and_set(&has_broken))
        return;
    /* The watcher blocks every signal, and so may a thread of the program's. */
    sigset_t trap, before;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    pthread_sigmask(SIG_UNBLOCK, &trap, &before);
    raise(SIGTRAP);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
