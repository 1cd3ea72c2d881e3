#include "report_file.h"

#include "common/fd.h"
#include "patterns.h"
#include "say.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct {
    _Atomic int fd, error;
    struct spvd_fd_identity identity;
    void (*on_failure)(int code); /* set in a guest */
} report = { .fd = -1 };

static bool is_report_line(const char *line)
{
    char kind[48];
    return sscanf(line, " { \"kind\" : \"%47[a-z-]\"", kind) == 1 &&
           (strcmp(kind, "summary") == 0 || matches_a_report_kind(kind));
}

int report_file_open(struct shared_file *out)
{
    const int code = shared_file_open(settings.report_path, O_APPEND, is_report_line, out);
    report.fd = out->fd;
    report.identity = spvd_fd_identify(out->fd);
    return code;
}

static void fail(int code)
{
    if (atomic_compare_exchange_strong(&report.error, &(int){ 0 }, code))
        say("cannot write %s: %s", settings.report_path, shared_file_error_text(code));
    if (report.on_failure)
        report.on_failure(code);
}

/* The lock also waits for `spvctl run`, which empties the file once the program has started. */
static int open_without_blocking(void)
{
    struct shared_file file;
    const int code =
        shared_file_open(settings.report_path, O_APPEND | O_NONBLOCK, is_report_line, &file);
    if (code != 0)
        fail(code);
    else if (!file.is_stream)
        shared_file_lock(file.fd, SHARED_FILE_IN_USE);
    return file.fd;
}

void report_file_open_as_guest(void (*on_failure)(int code))
{
    report.on_failure = on_failure;
    report.fd = open_without_blocking();
    report.identity = spvd_fd_identify(report.fd);
}

/* The path may by now mean a file of the program's, as /dev/fd/5 can. Returns -1 then. */
static int current_fd(void)
{
    const int known = report.fd;
    if (known < 0 || spvd_fd_is_still(known, report.identity))
        return known;
    /* Threads that race here each keep a descriptor, since another may be writing to it. */
    const int fd = open_without_blocking();
    if (spvd_fd_is_still(fd, report.identity)) {
        report.fd = fd;
        return fd;
    }
    if (fd >= 0)
        close(fd);
    return -1;
}

void report_file_write(const char *json, size_t size)
{
    if (!settings.report_path)
        return;
    const int saved_errno = errno, fd = current_fd();
    const int patience_ms = report.error        ? 0
                            : report.on_failure ? SPVD_GUEST_PATIENCE_MS
                                                : SPVD_ENDLESS_PATIENCE;
    const int code = fd < 0 ? EBADF : spvd_fd_write(fd, json, size, patience_ms);
    if (code != 0)
        fail(report.error ? report.error : code);
    errno = saved_errno;
}

int report_file_error(void)
{
    return report.error;
}
