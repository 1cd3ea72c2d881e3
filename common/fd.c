#include "common/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"

int spvd_fd_above_streams(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int saved_errno = errno;
    close(fd);
    errno = saved_errno;
    return moved;
}

struct spvd_fd_identity spvd_fd_identify(int fd)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return (struct spvd_fd_identity){ 0 };
    return (struct spvd_fd_identity){ status.st_dev, status.st_ino };
}

bool spvd_fd_is_still(int fd, struct spvd_fd_identity identity)
{
    struct spvd_fd_identity now = spvd_fd_identify(fd);
    return now.inode != 0 && now.inode == identity.inode && now.device == identity.device;
}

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

int spvd_fd_write(int fd, const void *bytes, size_t size, int patience_ms)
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
