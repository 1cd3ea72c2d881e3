#include "summary.h"

#include "client/layer/core/lock.h"
#include "client/run/gate.h"
#include "client/run/report_file.h"
#include "client/run/say.h"
#include "client/run/settings.h"
#include "client/run/suppressions.h"
#include "common/fd.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct run_outcome private_outcome = { .processes = 1 };
static struct tally *_Atomic tally;

/* The mapping keeps the file open and locked, whatever descriptors the program closes, and so does
 * its copy in a child of fork(). `spvctl run` waits until the lock is free. */
static struct tally *share_tally(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/XXXXXX", folder);
    int fd = spvd_fd_above_streams(mkostemp(path, O_CLOEXEC));
    if (fd < 0)
        return NULL;
    void *shared = flock(fd, LOCK_EX) == 0 && posix_fallocate(fd, 0, sizeof(*tally)) == 0
                       ? mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                       : MAP_FAILED;
    close(fd);
    return shared == MAP_FAILED ? NULL : shared;
}

struct tally *summary_lock(void)
{
    pthread_mutex_lock(&lock);
    if (tally)
        return tally;
    struct tally *fresh = settings.tally_folder ? share_tally(settings.tally_folder) : NULL;
    if (!fresh)
        fresh = &private_outcome.total;
    *fresh =
        (struct tally){ .pid = (uint32_t)getpid(), .report_error = (uint32_t)report_file_error() };
    tally = fresh;
    return fresh;
}

void summary_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool summary_is_free(void)
{
    return is_free_soon(&lock);
}

static void start_afresh_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tally = NULL;
}

/* The writer may hold the lock already. */
static void record_report_error(int code)
{
    struct tally *current = tally;
    if (current)
        current->report_error = (uint32_t)code;
}

void summary_start(void)
{
    say_as_guest(!getenv(STDERR_CLOSED_VARIABLE), secure_getenv(TALLY_FOLDER_VARIABLE));
    settings_read();
    if (settings.suppressions_path)
        suppressions_load(settings.suppressions_path);
    if (settings.report_path)
        report_file_open_as_guest(record_report_error);
    pthread_atfork(NULL, NULL, start_afresh_in_child);
    summary_lock();
    summary_unlock();
}

void summary_finish(void)
{
    if (!tally || tally->pid != (uint32_t)getpid() || !summary_is_free())
        return;
    tally_write(summary_lock());
    const int status = tally == &private_outcome.total ? gate_exit_status(&private_outcome, 0) : 0;
    summary_unlock();
    if (status != 0) {
        fflush(NULL);
        _exit(status);
    }
}
