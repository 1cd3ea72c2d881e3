#include "ipc/socket.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"
#include "common/fd.h"

#define RECEIVE_STEP ((size_t)1 << 20)

union fd_control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

static bool fits(int length, const struct sockaddr_un *address)
{
    return length > 0 && (size_t)length < sizeof(address->sun_path);
}

/* A relative path would lose its meaning when the program changes its folder. */
static void make_absolute(struct sockaddr_un *address)
{
    struct sockaddr_un absolute = { .sun_family = AF_UNIX };
    char folder[sizeof(address->sun_path)];
    if (address->sun_path[0] != '/' && getcwd(folder, sizeof(folder)) &&
        fits(snprintf(absolute.sun_path, sizeof(absolute.sun_path), "%s/%s", folder,
                      address->sun_path),
             address))
        *address = absolute;
}

int spvd_socket_address(const char *path, struct sockaddr_un *out, struct spvd_error *error)
{
    *out = (struct sockaddr_un){ .sun_family = AF_UNIX };
    const size_t room = sizeof(out->sun_path);
    const char *runtime = secure_getenv("XDG_RUNTIME_DIR");
    if (!path || !*path)
        path = secure_getenv("SPVD_SOCKET");

    int length;
    if (path && *path)
        length = snprintf(out->sun_path, room, "%s", path);
    else if (runtime && runtime[0] == '/')
        length = snprintf(out->sun_path, room, "%s/spvd/socket", runtime);
    else
        length = snprintf(out->sun_path, room, SPVD_FALLBACK_FOLDER "/socket", geteuid());
    if (!fits(length, out))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                         "the socket's path has %d bytes and the limit is %zu; set SPVD_SOCKET to "
                         "a shorter one than %s...",
                         length, room - 1, out->sun_path);
    make_absolute(out);
    return SPVD_OK;
}

bool spvd_socket_peer_is_us(int socket, pid_t *pid)
{
    struct ucred peer = { 0 };
    socklen_t size = sizeof(peer);
    int r = getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    *pid = peer.pid;
    return r == 0 && peer.uid == geteuid();
}

ssize_t spvd_socket_send_some(int socket, const struct spvd_frame *frame, size_t offset,
                              int passed_fd)
{
    struct iovec parts[2];
    struct msghdr header = { .msg_iov = parts };
    size_t in_head = MIN(offset, frame->head.size), in_tail = offset - in_head;
    if (in_head < frame->head.size)
        parts[header.msg_iovlen++] =
            (struct iovec){ frame->head.data + in_head, frame->head.size - in_head };
    if (in_tail < frame->tail.size)
        parts[header.msg_iovlen++] =
            (struct iovec){ (char *)frame->tail.data + in_tail, frame->tail.size - in_tail };

    union fd_control control = { .bytes = { 0 } };
    if (passed_fd >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof(int));
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(control.bytes + CMSG_LEN(0), &passed_fd, sizeof(int));
        header.msg_control = &control;
        header.msg_controllen = sizeof(control);
    }
    ssize_t sent = sendmsg(socket, &header, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0)
        return sent;
    return errno == EAGAIN || errno == EINTR ? 0 : -errno;
}

int spvd_socket_wait(int socket, short events, uint64_t deadline_ms)
{
    for (uint64_t now; (now = spvd_now_ms()) < deadline_ms;) {
        struct pollfd watch = { .fd = socket, .events = events };
        int ready = poll(&watch, 1, (int)MIN(deadline_ms - now, (uint64_t)INT_MAX));
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return -errno;
    }
    return -ETIMEDOUT;
}

int spvd_socket_send(int socket, const struct spvd_message *message, uint64_t deadline_ms)
{
    return spvd_socket_send_with(socket, message, -1, deadline_ms);
}

int spvd_socket_send_with(int socket, const struct spvd_message *message, int passed_fd,
                          uint64_t deadline_ms)
{
    struct spvd_frame frame;
    int r = spvd_frame_encode(message, &frame) ? 0 : -ENOMEM;
    for (size_t done = 0; r == 0;) {
        ssize_t sent = spvd_socket_send_some(socket, &frame, done, done == 0 ? passed_fd : -1);
        if (sent < 0) {
            r = (int)sent;
            break;
        }
        done += (size_t)sent;
        if (done == frame.head.size + frame.tail.size)
            break;
        r = spvd_socket_wait(socket, POLLOUT, deadline_ms);
    }
    spvd_buffer_free(&frame.head);
    return r;
}

/* Keeps the first descriptor of a frame and closes any other. */
static void take_fds(const union fd_control *control, size_t control_size, int *kept)
{
    if (control_size < sizeof(control->header) || control->header.cmsg_level != SOL_SOCKET ||
        control->header.cmsg_type != SCM_RIGHTS)
        return;
    for (size_t at = CMSG_LEN(0); at + sizeof(int) <= control->header.cmsg_len; at += sizeof(int)) {
        int fd;
        memcpy(&fd, control->bytes + at, sizeof(fd));
        if (*kept < 0)
            *kept = spvd_fd_above_streams(fd);
        else
            close(fd);
    }
}

ssize_t spvd_socket_receive_some(int socket, void *room, size_t size, int *fd)
{
    union fd_control control = { .bytes = { 0 } };
    struct msghdr header = { .msg_iov = &(struct iovec){ room, size },
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof(control) };
    const ssize_t got = recvmsg(socket, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (got < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : -errno;
    take_fds(&control, header.msg_controllen, fd);
    return got > 0 ? got : -ECONNRESET;
}

/* Memory grows with what arrives, not with what the prefix claims. */
static int receive_until(int socket, struct spvd_received *received, size_t size,
                         uint64_t deadline_ms)
{
    struct spvd_buffer *frame = &received->frame;
    while (frame->size < size) {
        const size_t step = MIN(size - frame->size, RECEIVE_STEP);
        uint8_t *room = spvd_buffer_reserve(frame, step);
        ssize_t got = room ? spvd_socket_receive_some(socket, room, step, &received->fd) : -ENOMEM;
        if (got == 0)
            got = spvd_socket_wait(socket, POLLIN, deadline_ms);
        if (got < 0)
            return (int)got;
        frame->size += (size_t)got;
    }
    return 0;
}

static void close_received_fd(struct spvd_received *received)
{
    if (received->fd >= 0)
        close(received->fd);
    received->fd = -1;
}

int spvd_socket_receive(int socket, struct spvd_received *received, uint64_t deadline_ms)
{
    close_received_fd(received);
    received->frame.size = 0;
    int r = spvd_socket_wait(socket, POLLIN, deadline_ms);
    if (r == 0)
        r = receive_until(socket, received, SPVD_FRAME_PREFIX_SIZE, deadline_ms);
    if (r < 0)
        return r;
    uint64_t size = spvd_frame_size(received->frame.data);
    if (size > SPVD_MAX_REPLY_FRAME)
        return -EBADMSG;
    r = receive_until(socket, received, (size_t)size, deadline_ms);
    if (r < 0)
        return r;
    return spvd_frame_decode(spvd_buffer_bytes(&received->frame), &received->message) ? 0
                                                                                      : -EBADMSG;
}

void spvd_received_free(struct spvd_received *received)
{
    close_received_fd(received);
    spvd_buffer_free(&received->frame);
}
