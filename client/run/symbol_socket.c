#include "symbol_socket.h"

#include "common/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

/* Reading the debug info of a large program takes seconds. */
enum { PATIENCE_SECONDS = 30 };

void symbol_socket_limit_waits(int fd)
{
    const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
}

/* The folder goes by a descriptor, since its path may be too long for an address. */
static int open_socket(const char *folder, bool listens)
{
    const int at = spvd_fd_above_streams(open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (at < 0)
        return -1;
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" SYMBOL_SOCKET_FILE,
             at);
    const struct sockaddr *any = (const struct sockaddr *)&address;
    int fd = spvd_fd_above_streams(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    if (fd >= 0 && !listens)
        symbol_socket_limit_waits(fd);
    if (fd >= 0 && (listens ? bind(fd, any, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0
                            : TEMP_FAILURE_RETRY(connect(fd, any, sizeof(address))) < 0)) {
        close(fd);
        fd = -1;
    }
    close(at);
    return fd;
}

int symbol_socket_listen(const char *folder)
{
    return open_socket(folder, true);
}

size_t symbol_socket_ask(const char *folder, const char *object, uint64_t address,
                         char answer[SYMBOL_PACKET_SIZE])
{
    const int saved_errno = errno;
    const int length = snprintf(answer, SYMBOL_PACKET_SIZE, "%" PRIx64 " %s", address, object);
    const int fd = length < SYMBOL_PACKET_SIZE ? open_socket(folder, false) : -1;
    ssize_t size = 0;
    if (fd >= 0) {
        if (TEMP_FAILURE_RETRY(send(fd, answer, (size_t)length, MSG_NOSIGNAL)) == length)
            size = TEMP_FAILURE_RETRY(recv(fd, answer, SYMBOL_PACKET_SIZE, 0));
        close(fd);
    }
    errno = saved_errno;
    return size > 0 && answer[size - 1] == '\0' ? (size_t)size : 0;
}
