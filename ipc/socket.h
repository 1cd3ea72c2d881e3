/* The daemon's address, and frames on a socket. Nothing here raises SIGPIPE. */
#ifndef SPVD_IPC_SOCKET_H
#define SPVD_IPC_SOCKET_H

#include <sys/types.h>
#include <sys/un.h>

#include "ipc/message.h"

#define SPVD_NO_DEADLINE UINT64_MAX

/* Where a user without XDG_RUNTIME_DIR keeps the socket. It takes the uid. */
#define SPVD_FALLBACK_FOLDER "/tmp/spvd-%u"

/* A NULL path is $SPVD_SOCKET, else the user's default. Returns a status. */
int spvd_socket_address(const char *path, struct sockaddr_un *out, struct spvd_error *error);

/* Whether the other end is this user's. Its pid is 0 if it lies in another namespace. */
bool spvd_socket_peer_is_us(int socket, pid_t *pid);

/* Sends what the socket takes now of the frame from offset on, with passed_fd unless that is -1.
 * Returns a count of bytes, which may be 0, or a negative errno. */
ssize_t spvd_socket_send_some(int socket, const struct spvd_frame *frame, size_t offset,
                              int passed_fd);
/* Takes what has arrived, up to size bytes. A descriptor that came along goes to *fd if that is -1,
 * and is otherwise closed. Returns as the above does; the stream's end is -ECONNRESET. */
ssize_t spvd_socket_receive_some(int socket, void *room, size_t size, int *fd);

/* The blocking calls, for a peer that takes one frame at a time. Deadlines are on spvd_now_ms().
 * They return 0, or a negative errno such as -ETIMEDOUT, -ECONNRESET or -EBADMSG. */
int spvd_socket_wait(int socket, short events, uint64_t deadline_ms);
int spvd_socket_send(int socket, const struct spvd_message *message, uint64_t deadline_ms);
int spvd_socket_send_with(int socket, const struct spvd_message *message, int passed_fd,
                          uint64_t deadline_ms);

struct spvd_received {
    struct spvd_message message; /* points into frame */
    struct spvd_buffer frame;
    int fd; /* that came with it, or -1 */
};
#define SPVD_RECEIVED_INIT ((struct spvd_received){ .fd = -1 })

/* Reuses the memory of what was received before. */
int spvd_socket_receive(int socket, struct spvd_received *received, uint64_t deadline_ms);
void spvd_received_free(struct spvd_received *received);

#endif
