#include "client/lib/handover.h"

#include <unistd.h>

#include "common/memory_file.h"

/* A socket takes this much at once. A larger request travels as a file. */
#define MAX_SENT_SIZE ((size_t)128 << 10)
/* A quarter of the daemon's backlog of connections, and what it would queue. */
#define MAX_COUNT 1024u
#define MAX_KIB (128u << 10)
/* Descriptors in flight count against a limit of the user's, which the window system needs too. */
#define MAX_FILE_COUNT 64u

/* Returns a file that holds the request's frame, or -1. */
static int write_frame(const struct spvd_message *request)
{
    struct spvd_frame frame;
    int fd = spvd_frame_encode(request, &frame)
                 ? spvd_memory_file_create("spvd-request", frame.head.size + frame.tail.size)
                 : -1;
    if (fd >= 0 && (spvd_fd_write(fd, frame.head.data, frame.head.size, 0) != 0 ||
                    spvd_fd_write(fd, frame.tail.data, frame.tail.size, 0) != 0)) {
        close(fd);
        fd = -1;
    }
    spvd_buffer_free(&frame.head);
    return fd;
}

static bool send_as_file(int socket, const struct spvd_message *request)
{
    const struct spvd_message carrier = { .type = SPVD_MESSAGE_QUEUE };
    const int file = write_frame(request);
    if (file < 0)
        return false;
    const bool went = spvd_socket_send_with(socket, &carrier, file, 0) == 0;
    close(file);
    return went;
}

bool spvd_hand_over(struct spvd_handovers *left, const struct sockaddr_un *address,
                    const struct spvd_program *program, struct spvd_message request)
{
    const size_t size = request.parameters.size + request.body.size;
    const bool needs_file = size > MAX_SENT_SIZE;
    if (left->count >= MAX_COUNT || left->kib + (size >> 10) > MAX_KIB ||
        (needs_file && left->file_count >= MAX_FILE_COUNT))
        return false;

    struct spvd_connection connection;
    if (spvd_connection_knock(&connection, address, program, NULL) < 0)
        return false;
    request.type = SPVD_MESSAGE_QUEUE;
    request.map = 0;
    const bool went = needs_file ? send_as_file(connection.fd, &request)
                                 : spvd_socket_send(connection.fd, &request, 0) == 0;
    spvd_connection_close(&connection);
    left->count++;
    left->file_count += needs_file;
    left->kib += (unsigned)(size >> 10);
    return went;
}

void spvd_handovers_forget(struct spvd_handovers *left)
{
    if (left->count > 0)
        left->count = left->file_count = left->kib = 0;
}
