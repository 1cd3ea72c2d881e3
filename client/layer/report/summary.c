#include "summary.h"

#include "client/run/settings.h"
#include "client/run/suppressions.h"
#include "sink.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tally private_tally, *tally;
static int report_fd = -1;

/* The file stays open and locked, which tells spvctl that this process still lives. */
static struct tally *share_tally(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return NULL;
    void *shared = lockf(fd, F_TLOCK, 0) == 0 && posix_fallocate(fd, 0, sizeof(*tally)) == 0
                       ? mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                       : MAP_FAILED;
    if (shared != MAP_FAILED)
        return shared;
    close(fd);
    return NULL;
}

struct tally *summary_lock(void)
{
    pthread_mutex_lock(&lock);
    if (tally)
        return tally;
    tally = settings.tally_folder ? share_tally(settings.tally_folder) : NULL;
    if (!tally)
        tally = &private_tally;
    *tally = (struct tally){ .pid = (uint32_t)getpid() };
    return tally;
}

void summary_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void start_afresh_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tally = NULL;
}

void summary_start(void)
{
    settings_read();
    if (settings.suppressions_path)
        suppressions_load(settings.suppressions_path);
    report_fd = sink_start();
    pthread_atfork(NULL, NULL, start_afresh_in_child);
    summary_lock();
    summary_unlock();
}

void summary_finish(void)
{
    if (!tally || tally->pid != (uint32_t)getpid())
        return;
    tally_write(summary_lock(), report_fd);
    bool fails = tally->faults > 0 && tally == &private_tally;
    summary_unlock();
    if (fails && settings.error_exitcode) {
        fflush(NULL);
        _exit((int)settings.error_exitcode);
    }
}
