#include "say.h"

#include "common/error.h"
#include "common/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    bool is_guest;
    struct spvd_fd_identity first_stderr; /* zeros if there was none */
    char unsaid_path[PATH_MAX];           /* empty outside `spvctl run` */
    _Atomic bool is_stalled; /* set while standard error takes nothing, so that it costs one wait */
} host;

void say_as_guest(bool started_with_stderr, const char *tally_folder)
{
    /* A descriptor that was inherited, or put there by dup2(), is not close-on-exec. */
    if (started_with_stderr && fcntl(STDERR_FILENO, F_GETFD) == 0)
        host.first_stderr = spvd_fd_identify(STDERR_FILENO);
    if (tally_folder && *tally_folder)
        snprintf(host.unsaid_path, sizeof(host.unsaid_path), "%s/" UNSAID_FILE, tally_folder);
    host.is_guest = true;
}

/* A program that has redirected standard error looks like one that has closed it and opened a file
 * of its own. Only a terminal, or the file of standard output, is surely meant for text. */
static bool is_stderr_for_text(void)
{
    return spvd_fd_is_still(STDERR_FILENO, host.first_stderr) || isatty(STDERR_FILENO) ||
           spvd_fd_is_still(STDERR_FILENO, spvd_fd_identify(STDOUT_FILENO));
}

static void leave_for_spvctl(const char *text, size_t size)
{
    const int fd = spvd_fd_above_streams(
        open(host.unsaid_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (fd < 0)
        return;
    spvd_fd_write(fd, text, size, 0);
    close(fd);
}

void say_text(const char *text, size_t size)
{
    if (!host.is_guest) {
        spvd_fd_write(STDERR_FILENO, text, size, SPVD_ENDLESS_PATIENCE);
        return;
    }
    const int saved_errno = errno;
    const int patience_ms = host.is_stalled ? 0 : SPVD_GUEST_PATIENCE_MS;
    const int code =
        is_stderr_for_text() ? spvd_fd_write(STDERR_FILENO, text, size, patience_ms) : EBADF;
    host.is_stalled = code == EAGAIN;
    if ((code == EAGAIN || code == EBADF) && *host.unsaid_path)
        leave_for_spvctl(text, size);
    errno = saved_errno;
}

void say(const char *format, ...)
{
    char line[1536];
    va_list arguments;
    va_start(arguments, format);
    say_text(line, spvd_format_line(line, sizeof(line), "spvd", format, arguments));
    va_end(arguments);
}
