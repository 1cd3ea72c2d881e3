#include "common/memory_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/fd.h"

int spvd_memory_file_create(const char *name, size_t size)
{
    /* Growing a file beyond this limit raises a signal, which would end the program. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) < 0 || limit.rlim_cur < size)
        return -1;
    const int fd = spvd_fd_above_streams(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (fd >= 0 && (ftruncate(fd, (off_t)size) < 0 ||
                    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) < 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

size_t spvd_memory_file_size(int fd)
{
    const int seals = fcntl(fd, F_GET_SEALS);
    struct stat file;
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &file) < 0 || file.st_size > INT32_MAX)
        return 0;
    return (size_t)file.st_size;
}
