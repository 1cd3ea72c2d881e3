#include "client/lib/connection.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"

static struct spvd_message hello(const struct spvd_program *program)
{
    struct spvd_message message = { .type = SPVD_MESSAGE_HELLO, .version = SPVD_PROTOCOL_VERSION };
    if (program && *program->name)
        message.programs = (struct spvd_bytes){ program->name, strlen(program->name) + 1 };
    return message;
}

static int transport_failure(int code, struct spvd_error *error)
{
    char text[128];
    switch (code) {
    case ETIMEDOUT:
        return SPVD_FAIL(error, SPVD_ERROR_TIMEOUT, "the daemon did not answer in time");
    case ENOMEM:
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    case EBADMSG:
        return SPVD_FAIL(error, SPVD_ERROR_CONNECTION, "the daemon's reply makes no sense");
    default:
        return SPVD_FAIL(error, SPVD_ERROR_CONNECTION, "the connection to the daemon broke: %s",
                         strerror_r(code, text, sizeof(text)));
    }
}

static int connect_failure(int code, const char *path, struct spvd_error *error)
{
    char text[128];
    if (code == ENOENT || code == ECONNREFUSED || code == ENOTDIR)
        return SPVD_FAIL(error, SPVD_ERROR_NO_DAEMON, "no daemon listens on %s", path);
    if (code == EAGAIN)
        return transport_failure(ETIMEDOUT, error);
    return SPVD_FAIL(error, code == EACCES ? SPVD_ERROR_PERMISSION : SPVD_ERROR_CONNECTION,
                     "cannot connect to %s: %s", path, strerror_r(code, text, sizeof(text)));
}

static int connect_to(struct spvd_connection *connection, const struct sockaddr_un *address,
                      uint64_t deadline_ms, struct spvd_error *error)
{
    connection->fd =
        spvd_fd_above_streams(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (connection->fd < 0)
        return connect_failure(errno, address->sun_path, error);
    connection->socket = spvd_fd_identify(connection->fd);
    while (connect(connection->fd, (const struct sockaddr *)address, sizeof(*address)) < 0) {
        /* A full backlog cannot be polled for. */
        if (errno != EAGAIN || spvd_now_ms() >= deadline_ms)
            return connect_failure(errno, address->sun_path, error);
        spvd_sleep_ms(2);
    }
    if (!spvd_socket_peer_is_us(connection->fd, &connection->pid))
        return SPVD_FAIL(error, SPVD_ERROR_PERMISSION, "the daemon on %s belongs to another user",
                         address->sun_path);
    return SPVD_OK;
}

static int call_with(struct spvd_connection *connection, struct spvd_message request, int passed_fd,
                     struct spvd_received *reply, uint64_t deadline_ms, struct spvd_error *error)
{
    request.id = ++connection->last_id;
    int r = spvd_socket_send_with(connection->fd, &request, passed_fd, deadline_ms);
    /* The user has too many descriptors in flight, and the daemon can do without this one. */
    if (r == -ETOOMANYREFS)
        r = spvd_socket_send(connection->fd, &request, deadline_ms);
    connection->was_sent = r == 0;
    /* A daemon that hung up may first have said why. */
    if (r == 0 || r == -EPIPE || r == -ECONNRESET)
        r = spvd_socket_receive(connection->fd, reply, deadline_ms);

    const struct spvd_message *answer = &reply->message;
    bool is_reply = r == 0 && answer->type == SPVD_MESSAGE_REPLY;
    if (is_reply && answer->id == request.id)
        return spvd_reply_status(answer, error);
    spvd_connection_close(connection);
    if (is_reply && answer->id == 0 && answer->failure != 0)
        return spvd_reply_status(answer, error);
    return transport_failure(r < 0 ? -r : EBADMSG, error);
}

static int greet(struct spvd_connection *connection, const struct spvd_program *program,
                 int hit_table, uint64_t deadline_ms, struct spvd_error *error)
{
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    int status = call_with(connection, hello(program), hit_table, &reply, deadline_ms, error);
    connection->was_sent = false;
    if (status == SPVD_OK &&
        (reply.message.version == 0 || reply.message.version > SPVD_PROTOCOL_VERSION))
        status = SPVD_FAIL(error, SPVD_ERROR_UNSUPPORTED,
                           "the daemon speaks protocol %u, and this library %d",
                           reply.message.version, SPVD_PROTOCOL_VERSION);
    if (status == SPVD_OK && !spvd_hash_read(reply.message.identity, &connection->identity))
        status = transport_failure(EBADMSG, error);
    spvd_received_free(&reply);
    return status;
}

int spvd_connection_open(struct spvd_connection *connection, const struct sockaddr_un *address,
                         uint64_t deadline_ms, struct spvd_error *error)
{
    return spvd_connection_open_as(connection, address, NULL, -1, deadline_ms, error);
}

int spvd_connection_open_as(struct spvd_connection *connection, const struct sockaddr_un *address,
                            const struct spvd_program *program, int hit_table, uint64_t deadline_ms,
                            struct spvd_error *error)
{
    *connection = SPVD_CONNECTION_INIT;
    int status = connect_to(connection, address, deadline_ms, error);
    if (status == SPVD_OK)
        status = greet(connection, program, hit_table, deadline_ms, error);
    if (status < 0)
        spvd_connection_close(connection);
    return status;
}

int spvd_connection_knock(struct spvd_connection *connection, const struct sockaddr_un *address,
                          const struct spvd_program *program, struct spvd_error *error)
{
    *connection = SPVD_CONNECTION_INIT;
    const struct spvd_message greeting = hello(program);
    int status = connect_to(connection, address, 0, error);
    if (status == SPVD_OK && spvd_socket_send(connection->fd, &greeting, 0) < 0)
        status = transport_failure(ECONNRESET, error);
    if (status < 0)
        spvd_connection_close(connection);
    return status;
}

bool spvd_connection_is_open(struct spvd_connection *connection)
{
    if (connection->fd >= 0 && !spvd_fd_is_still(connection->fd, connection->socket))
        connection->fd = -1;
    return connection->fd >= 0;
}

void spvd_connection_close(struct spvd_connection *connection)
{
    if (spvd_connection_is_open(connection))
        close(connection->fd);
    connection->fd = -1;
}

int spvd_connection_call(struct spvd_connection *connection, struct spvd_message request,
                         struct spvd_received *reply, uint64_t deadline_ms,
                         struct spvd_error *error)
{
    return call_with(connection, request, -1, reply, deadline_ms, error);
}
