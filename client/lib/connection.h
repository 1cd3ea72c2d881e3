/* One connection to the daemon, with one request at a time. For the library and its tools. */
#ifndef SPVD_CLIENT_LIB_CONNECTION_H
#define SPVD_CLIENT_LIB_CONNECTION_H

#include "common/fd.h"
#include "common/program.h"
#include "ipc/socket.h"

struct spvd_connection {
    int fd; /* -1 when closed; close-on-exec, and above 2 */
    struct spvd_fd_identity socket;
    pid_t pid; /* of whoever made the socket listen: under socket activation, the manager */
    uint64_t last_id;
    bool was_sent;             /* the last request went out whole */
    struct spvd_hash identity; /* of the daemon's build */
};
#define SPVD_CONNECTION_INIT ((struct spvd_connection){ .fd = -1 })

/* Connects, checks the daemon's user and agrees on a version. Returns a status. */
int spvd_connection_open(struct spvd_connection *connection, const struct sockaddr_un *address,
                         uint64_t deadline_ms, struct spvd_error *error);
/* The same for a client that asks for results. It passes its struct spvd_hit_table, or -1. */
int spvd_connection_open_as(struct spvd_connection *connection, const struct sockaddr_un *address,
                            const struct spvd_program *program, int hit_table, uint64_t deadline_ms,
                            struct spvd_error *error);
/* Connects and sends a hello, but never waits: the socket is readable once the daemon has answered
 * or gone. program may be NULL. Returns a status. */
int spvd_connection_knock(struct spvd_connection *connection, const struct sockaddr_un *address,
                          const struct spvd_program *program, struct spvd_error *error);
/* For a connection that has lain unused: the program may have closed its descriptor, and reused the
 * number. Then it counts as closed from here on. */
bool spvd_connection_is_open(struct spvd_connection *connection);
void spvd_connection_close(struct spvd_connection *connection);

/* Sends the request under a new id and returns the reply's status. If the exchange itself failed,
 * the connection is closed. */
int spvd_connection_call(struct spvd_connection *connection, struct spvd_message request,
                         struct spvd_received *reply, uint64_t deadline_ms,
                         struct spvd_error *error);

#endif
