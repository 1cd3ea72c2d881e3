#include "common/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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
