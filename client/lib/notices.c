#include "client/lib/notices.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/error.h"

/* The longest reply is that to the hello, which holds a path. */
#define INPUT_SIZE (PATH_MAX + 1024)
#define NONE 0

/* Its number, from 1, is the id of its message. */
struct watch {
    uint64_t tag;
    uint32_t next; /* among the unused or the finished ones */
    bool is_awaited;
};

struct spvd_notices {
    pthread_mutex_t lock;
    /* The program waits on the poller, which holds the connection and the bell. The bell is a
     * socket that is always writable, and is polled for that while a watch is finished. Unlike the
     * poller, it can be told from a descriptor that the program has put in its place. */
    int poller, bell;
    struct spvd_fd_identity bell_identity;
    bool is_ringing;

    struct spvd_connection connection;
    bool polls_for_room;
    struct spvd_buffer unsent;
    uint8_t input[INPUT_SIZE];
    size_t input_size;

    struct watch *watches;
    uint32_t count, capacity;
    uint32_t first_unused, first_finished, last_finished;
};

static bool poll_for(const struct spvd_notices *notices, int operation, int fd, uint32_t events)
{
    return spvd_fd_is_still(notices->bell, notices->bell_identity) &&
           epoll_ctl(notices->poller, operation, fd, &(struct epoll_event){ .events = events }) ==
               0;
}

int spvd_notices_create(struct spvd_notices **out, struct spvd_error *error)
{
    struct spvd_notices *notices = calloc(1, sizeof(*notices));
    if (!notices)
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    notices->connection = SPVD_CONNECTION_INIT;
    notices->poller = spvd_fd_above_streams(epoll_create1(EPOLL_CLOEXEC));
    notices->bell = spvd_fd_above_streams(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    notices->bell_identity = spvd_fd_identify(notices->bell);
    if (notices->poller < 0 || notices->bell < 0 ||
        !poll_for(notices, EPOLL_CTL_ADD, notices->bell, 0)) {
        close(notices->poller);
        close(notices->bell);
        free(notices);
        return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "this process has no descriptor left");
    }
    pthread_mutex_init(&notices->lock, NULL);
    *out = notices;
    return SPVD_OK;
}

void spvd_notices_destroy(struct spvd_notices *notices)
{
    if (!notices)
        return;
    spvd_connection_close(&notices->connection);
    /* Only our own poller has the bell. */
    if (poll_for(notices, EPOLL_CTL_DEL, notices->bell, 0))
        close(notices->poller);
    if (spvd_fd_is_still(notices->bell, notices->bell_identity))
        close(notices->bell);
    spvd_buffer_free(&notices->unsent);
    free(notices->watches);
    pthread_mutex_destroy(&notices->lock);
    free(notices);
}

int spvd_notices_fd(const struct spvd_notices *notices)
{
    return notices->poller;
}

/* ---- Watches. The lock is held from here on. ---- */

static struct watch *watch_at(const struct spvd_notices *notices, uint32_t number)
{
    return &notices->watches[number - 1];
}

/* Makes sure of an unused watch. */
static int reserve_watch(struct spvd_notices *notices, struct spvd_error *error)
{
    if (notices->first_unused != NONE)
        return SPVD_OK;
    if (notices->count == SPVD_MAX_TAGS)
        return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "%d tags have yet to be taken back",
                         SPVD_MAX_TAGS);
    if (notices->count == notices->capacity) {
        const uint32_t capacity = MAX(2 * notices->capacity, 64);
        struct watch *watches = reallocarray(notices->watches, capacity, sizeof(*watches));
        if (!watches)
            return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
        notices->watches = watches;
        notices->capacity = capacity;
    }
    notices->first_unused = ++notices->count;
    *watch_at(notices, notices->count) = (struct watch){ .next = NONE };
    return SPVD_OK;
}

static void finish(struct spvd_notices *notices, uint64_t id)
{
    const uint32_t number = (uint32_t)id;
    if (id == NONE || id > notices->count || !watch_at(notices, number)->is_awaited)
        return;
    watch_at(notices, number)->is_awaited = false;
    watch_at(notices, number)->next = NONE;
    if (notices->first_finished == NONE)
        notices->first_finished = number;
    else
        watch_at(notices, notices->last_finished)->next = number;
    notices->last_finished = number;
}

/* ---- The connection ---- */

/* Whoever asks again then finds the daemon's successor, or learns that there is none. */
static void hang_up(struct spvd_notices *notices)
{
    /* Closing would leave it in the poller, if a forked child has it too. */
    if (spvd_connection_is_open(&notices->connection))
        poll_for(notices, EPOLL_CTL_DEL, notices->connection.fd, 0);
    spvd_connection_close(&notices->connection);
    spvd_buffer_free(&notices->unsent);
    notices->input_size = 0;
    notices->polls_for_room = false;
    for (uint32_t number = 1; number <= notices->count; number++)
        finish(notices, number);
}

/* False if the daemon makes no sense. */
static bool decode_input(struct spvd_notices *notices)
{
    size_t at = 0;
    while (notices->input_size - at >= SPVD_FRAME_PREFIX_SIZE) {
        const uint64_t size = spvd_frame_size(notices->input + at);
        struct spvd_message reply;
        if (size > sizeof(notices->input))
            return false;
        if (size > notices->input_size - at)
            break;
        if (!spvd_frame_decode((struct spvd_bytes){ notices->input + at, (size_t)size }, &reply))
            return false;
        finish(notices, reply.id);
        at += (size_t)size;
    }
    notices->input_size -= at;
    memmove(notices->input, notices->input + at, notices->input_size);
    return true;
}

/* One read, so that no daemon can keep the caller here. What is left keeps the poller readable. */
static bool receive(struct spvd_notices *notices)
{
    const ssize_t got = recv(notices->connection.fd, notices->input + notices->input_size,
                             sizeof(notices->input) - notices->input_size, MSG_DONTWAIT);
    if (got <= 0)
        return got < 0 && (errno == EAGAIN || errno == EINTR);
    notices->input_size += (size_t)got;
    return decode_input(notices);
}

static bool send_some(struct spvd_notices *notices)
{
    struct spvd_buffer *unsent = &notices->unsent;
    if (unsent->size > 0) {
        const ssize_t sent = spvd_socket_send_some(notices->connection.fd,
                                                   &(struct spvd_frame){ .head = *unsent }, 0, -1);
        if (sent < 0)
            return false;
        unsent->size -= (size_t)sent;
        if (sent > 0)
            memmove(unsent->data, unsent->data + sent, unsent->size);
    }
    const bool needs_room = unsent->size > 0;
    if (needs_room != notices->polls_for_room)
        poll_for(notices, EPOLL_CTL_MOD, notices->connection.fd,
                 EPOLLIN | (needs_room ? EPOLLOUT : 0));
    notices->polls_for_room = needs_room;
    return !unsent->failed;
}

static void exchange(struct spvd_notices *notices)
{
    if (notices->connection.fd >= 0 &&
        !(spvd_connection_is_open(&notices->connection) && receive(notices) && send_some(notices)))
        hang_up(notices);
}

static int connect_if_needed(struct spvd_notices *notices, const struct sockaddr_un *address,
                             struct spvd_error *error)
{
    if (notices->connection.fd >= 0)
        return SPVD_OK;
    const int status = spvd_connection_knock(&notices->connection, address, NULL, error);
    if (status < 0 || poll_for(notices, EPOLL_CTL_ADD, notices->connection.fd, EPOLLIN))
        return status;
    spvd_connection_close(&notices->connection);
    return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "the program has closed the client's descriptor");
}

static void ring_and_unlock(struct spvd_notices *notices)
{
    const bool rings = notices->first_finished != NONE;
    if (rings != notices->is_ringing)
        poll_for(notices, EPOLL_CTL_MOD, notices->bell, rings ? EPOLLOUT : 0);
    notices->is_ringing = rings;
    pthread_mutex_unlock(&notices->lock);
}

static void send_watch(struct spvd_notices *notices, struct spvd_hash digest, uint64_t tag)
{
    const uint32_t number = notices->first_unused;
    notices->first_unused = watch_at(notices, number)->next;
    *watch_at(notices, number) = (struct watch){ .tag = tag, .is_awaited = true };

    const struct spvd_message watch = { .type = SPVD_MESSAGE_WATCH,
                                        .id = number,
                                        .key = spvd_hash_bytes(&digest) };
    struct spvd_frame frame;
    if (!spvd_frame_encode(&watch, &frame) ||
        !spvd_buffer_append(&notices->unsent, frame.head.data, frame.head.size) ||
        !send_some(notices))
        hang_up(notices);
    spvd_buffer_free(&frame.head);
}

int spvd_notices_watch(struct spvd_notices *notices, const struct sockaddr_un *address,
                       struct spvd_hash digest, uint64_t tag, struct spvd_error *error)
{
    pthread_mutex_lock(&notices->lock);
    exchange(notices);
    int status = reserve_watch(notices, error);
    if (status == SPVD_OK)
        status = connect_if_needed(notices, address, error);
    if (status == SPVD_OK)
        send_watch(notices, digest, tag);
    ring_and_unlock(notices);
    return status;
}

uint64_t spvd_notices_take(struct spvd_notices *notices)
{
    pthread_mutex_lock(&notices->lock);
    if (notices->first_finished == NONE)
        exchange(notices);
    const uint32_t number = notices->first_finished;
    uint64_t tag = 0;
    if (number != NONE) {
        struct watch *watch = watch_at(notices, number);
        tag = watch->tag;
        notices->first_finished = watch->next;
        watch->next = notices->first_unused;
        notices->first_unused = number;
    }
    ring_and_unlock(notices);
    return tag;
}
