#include "say.h"

#include "common/clock.h"
#include "common/error.h"
#include "common/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    bool is_guest;
    struct spvd_fd_identity first_stderr; /* zeros if there was none */
    char unsaid_path[PATH_MAX];           /* empty outside `spvctl run` */
    _Atomic bool is_stalled; /* set while standard error takes nothing, so that it costs one wait */
} host;

static int write_all(int fd, const char *bytes, size_t size, int patience_ms)
{
    for (uint64_t progress_ms = spvd_now_ms(); size > 0;) {
        const ssize_t written = write(fd, bytes, size);
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
            progress_ms = spvd_now_ms();
        } else if (written == 0) {
            return EIO;
        } else if (errno == EAGAIN) {
            if (patience_ms >= 0 && spvd_now_ms() - progress_ms >= (uint64_t)patience_ms)
                return EAGAIN;
            poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, patience_ms);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

int write_quietly(int fd, const char *bytes, size_t size, int patience_ms)
{
    const int saved_errno = errno;
    sigset_t blocked, old, raised;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &old);
    const int code = write_all(fd, bytes, size, patience_ms);
    const int number = code == EPIPE ? SIGPIPE : code == EFBIG ? SIGXFSZ : 0;
    if (number && !sigismember(&old, number)) {
        sigemptyset(&raised);
        sigaddset(&raised, number);
        sigtimedwait(&raised, NULL, &(struct timespec){ 0 });
    }
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    errno = saved_errno;
    return code;
}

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
    write_quietly(fd, text, size, 0);
    close(fd);
}

void say_text(const char *text, size_t size)
{
    if (!host.is_guest) {
        write_quietly(STDERR_FILENO, text, size, ENDLESS_PATIENCE);
        return;
    }
    const int saved_errno = errno;
    const int patience_ms = host.is_stalled ? 0 : GUEST_PATIENCE_MS;
    const int code =
        is_stderr_for_text() ? write_quietly(STDERR_FILENO, text, size, patience_ms) : EBADF;
    host.is_stalled = code == EAGAIN;
    if ((code == EAGAIN || code == EBADF) && *host.unsaid_path)
        leave_for_spvctl(text, size);
    errno = saved_errno;
}

void say(const char *format, ...)
{
    char line[1536] = "spvd: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof(line) - length, format, arguments);
    va_end(arguments);
    length = strlen(spvd_make_printable(line));
    line[length] = '\n';
    say_text(line, length + 1);
}
