#include "daemon/clients.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/clock.h"
#include "daemon/log.h"
#include "ipc/socket.h"

/* Beyond any of these, or SPVD_MAX_TAGS watches, a connection is not read until it has caught up.
 */
#define MAX_TICKETS 32
#define MAX_UNSENT_BYTES ((size_t)256 << 10)
/* For all connections together. It has room for the largest reply. */
#define MAX_HELD_BYTES ((size_t)256 << 20)
/* For the store, the loop, the hot map, and a client that is being turned away. */
#define SPARE_DESCRIPTORS 40

void clients_init(struct clients *clients, uv_loop_t *loop, uint64_t max_count,
                  uint64_t worker_count, const struct clients_events *events)
{
    const uint64_t spare = SPARE_DESCRIPTORS + worker_count;
    struct rlimit files = { 0 };
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, max_count + spare);
    setrlimit(RLIMIT_NOFILE, &files);
    *clients = (struct clients){ .loop = loop,
                                 .events = events,
                                 .max_count = (size_t)(MAX(files.rlim_cur, spare + 2) - spare) };
    TAILQ_INIT(&clients->all);
}

static void mark_active(struct client *client)
{
    TAILQ_REMOVE(&client->clients->all, client, link);
    TAILQ_INSERT_TAIL(&client->clients->all, client, link);
}

/* Brings the totals up to date with a channel that has moved bytes or has begun to close. */
static void account(struct client *client)
{
    struct clients *clients = client->clients;
    const struct channel *channel = &client->channel;
    const size_t held = channel->input.size + channel->output_bytes;
    clients->held_bytes += held - client->held_bytes;
    client->held_bytes = held;
    if (channel->closing && client->counted) {
        client->counted = false;
        clients->count--;
        client->peer->open_count--;
    }
}

void client_introduce(struct client *client, const struct spvd_message *hello)
{
    client->greeted = true;
    if (hello->programs.size > 0)
        client->program = spvd_program_named(hello->programs);
    if (client->channel.passed_fd >= 0 && !client->hit_table)
        client->hit_table = spvd_hit_table_map(client->channel.passed_fd);
}

const char *client_program(struct client *client)
{
    if (!*client->program.name && client->peer->pid > 0)
        client->program = spvd_program_of(client->peer->pid);
    return client->program.name;
}

void client_dismiss(struct client *client, int status, const char *reason)
{
    if (client->channel.closing)
        return;
    log_line(LOG_WARNING, "dropped a connection of process %d: %s", client->peer->pid, reason);
    client->clients->dropped++;
    const struct spvd_message farewell = spvd_reply_failure(status, reason);
    channel_send(&client->channel, &farewell, -1);
    channel_close(&client->channel);
    account(client);
}

static void apply_limits(struct client *client)
{
    struct clients *clients = client->clients;
    account(client);
    channel_pause_reading(&client->channel, client->ticket_count >= MAX_TICKETS ||
                                                client->watch_count >= SPVD_MAX_TAGS ||
                                                client->channel.output_bytes > MAX_UNSENT_BYTES);
    for (struct client *at = TAILQ_FIRST(&clients->all); at && clients->held_bytes > MAX_HELD_BYTES;
         at = TAILQ_NEXT(at, link))
        if (at->held_bytes > 0)
            client_dismiss(at, SPVD_ERROR_LIMIT,
                           "it had stalled longest when the daemon's buffers were full");
}

static struct client *client_of(struct channel *channel)
{
    return CONTAINER_OF(channel, struct client, channel);
}

static void on_received(struct channel *channel, const struct spvd_message *message,
                        struct spvd_buffer *frame)
{
    client_of(channel)->clients->events->received(client_of(channel), message, frame);
}

static void on_rejected(struct channel *channel, int status, const struct spvd_error *error)
{
    client_dismiss(client_of(channel), status, error->message);
}

static void on_moved(struct channel *channel)
{
    struct client *client = client_of(channel);
    mark_active(client);
    apply_limits(client);
}

static void release_peer(struct peer *peer)
{
    if (--peer->references == 0) {
        LIST_REMOVE(peer, link);
        free(peer);
    }
}

static void withdraw(struct client *client, struct ticket *ticket)
{
    TAILQ_REMOVE(&client->tickets, ticket, link);
    --*(ticket->is_watch ? &client->watch_count : &client->ticket_count);
    ticket->client = NULL;
}

static void on_closed(struct channel *channel)
{
    struct client *client = client_of(channel);
    account(client);
    for (struct ticket *ticket; (ticket = TAILQ_FIRST(&client->tickets));) {
        withdraw(client, ticket);
        if (ticket->abandoned)
            ticket->abandoned(ticket);
    }
    client->clients->events->leaving(client);
    spvd_hit_table_unmap(client->hit_table);
    TAILQ_REMOVE(&client->clients->all, client, link);
    release_peer(client->peer);
    client->clients->events->changed(client->clients);
    free(client);
}

static struct peer *hold_peer(struct clients *clients, pid_t pid)
{
    struct peer *peer;
    LIST_FOREACH (peer, &clients->peers, link) {
        if (peer->pid == pid) {
            peer->references++;
            return peer;
        }
    }
    peer = malloc(sizeof(*peer));
    if (peer) {
        *peer = (struct peer){ .pid = pid, .references = 1 };
        for (size_t stage = 0; stage < STAGES; stage++)
            TAILQ_INIT(&peer->queues[stage].waiters);
        LIST_INSERT_HEAD(&clients->peers, peer, link);
    }
    return peer;
}

/* The process with the most connections gives one up, to a process with far fewer. */
static bool make_room_for(struct clients *clients, const struct peer *newcomer)
{
    struct client *victim = NULL, *client;
    size_t most = newcomer->open_count + 1;
    TAILQ_FOREACH (client, &clients->all, link) {
        account(client);
        if (client->counted && client->peer->open_count > most) {
            victim = client;
            most = client->peer->open_count;
        }
    }
    if (victim && clients->count >= clients->max_count)
        client_dismiss(victim, SPVD_ERROR_LIMIT,
                       "its process had the most connections when the daemon had too many");
    return clients->count < clients->max_count;
}

static void turn_away(int fd, pid_t pid, int status, const char *reason)
{
    log_line(LOG_WARNING, "refused process %d: %s", pid, reason);
    const struct spvd_message farewell = spvd_reply_failure(status, reason);
    spvd_socket_send(fd, &farewell, 0);
    close(fd);
}

void clients_admit(struct clients *clients, int fd)
{
    static const struct channel_events events = { on_received, on_rejected, on_moved, on_closed };
    pid_t pid;
    if (!spvd_socket_peer_is_us(fd, &pid)) {
        turn_away(fd, pid, SPVD_ERROR_PERMISSION, "the daemon serves only its own user");
        return;
    }
    struct peer *peer = hold_peer(clients, pid);
    const bool fits = peer && (clients->count < clients->max_count || make_room_for(clients, peer));
    struct client *client = fits ? calloc(1, sizeof(*client)) : NULL;
    if (!client ||
        channel_open(&client->channel, clients->loop, fd, SPVD_MAX_REQUEST_FRAME, &events) < 0) {
        char reason[80];
        snprintf(reason, sizeof(reason), "the daemon is at its limit of %zu connections",
                 clients->count);
        turn_away(fd, pid, SPVD_ERROR_LIMIT, reason);
        free(client);
        if (peer)
            release_peer(peer);
        return;
    }
    client->clients = clients;
    client->peer = peer;
    client->counted = true;
    TAILQ_INIT(&client->tickets);
    TAILQ_INSERT_TAIL(&clients->all, client, link);
    clients->count++;
    peer->open_count++;
    clients->events->changed(clients);
}

/* Beyond a first tenth of a second it gets a twentieth of the loop's time, or else a flood of hits
 * and one of stats would together starve every other client. It is charged processor time, so
 * that a busy machine does not turn it off. */
#define CATCH_UP_SHARE 20u
#define CATCH_UP_BURST_NS UINT64_C(100000000)

void clients_catch_up(struct clients *clients, const struct client *asker)
{
    const uint64_t start_ns = uv_hrtime();
    if (clients->is_catching_up ||
        start_ns + CATCH_UP_SHARE * CATCH_UP_BURST_NS < clients->catch_up_paid_ns)
        return;

    /* Reading a client moves it to the end of the list, so this walks a copy. */
    struct spvd_buffer copy = { 0 };
    struct client *client;
    TAILQ_FOREACH (client, &clients->all, link)
        if (client != asker)
            spvd_buffer_append(&copy, &client, sizeof(struct client *));
    struct client *const *others = (const void *)copy.data;
    const size_t count = copy.size / sizeof(struct client *);

    const uint64_t used_before_ns = spvd_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t used_ns = 0;
    clients->is_catching_up = true;
    for (size_t i = 0; i < count && used_ns < CATCH_UP_BURST_NS; i++) {
        channel_catch_up(&others[i]->channel);
        used_ns = spvd_clock_ns(CLOCK_THREAD_CPUTIME_ID) - used_before_ns;
    }
    clients->is_catching_up = false;
    spvd_buffer_free(&copy);
    clients->catch_up_paid_ns = MAX(clients->catch_up_paid_ns, start_ns) + CATCH_UP_SHARE * used_ns;
}

void clients_close_all(struct clients *clients)
{
    struct client *client;
    TAILQ_FOREACH (client, &clients->all, link)
        channel_close(&client->channel);
}

void ticket_issue(struct ticket *ticket, struct client *client, const struct spvd_message *request)
{
    *ticket = (struct ticket){ .client = client,
                               .id = request->id,
                               .map = request->map,
                               .is_watch = request->type == SPVD_MESSAGE_WATCH };
    TAILQ_INSERT_TAIL(&client->tickets, ticket, link);
    ++*(ticket->is_watch ? &client->watch_count : &client->ticket_count);
}

bool ticket_reply(struct ticket *ticket, struct spvd_message reply, int passed_fd)
{
    struct client *client = ticket->client;
    if (!client)
        return false;
    withdraw(client, ticket);
    reply.type = SPVD_MESSAGE_REPLY;
    reply.id = ticket->id;
    const bool fd_went = channel_send(&client->channel, &reply, passed_fd);
    /* A client that has waited for its job has not stalled. */
    if (client->held_bytes == 0)
        mark_active(client);
    apply_limits(client);
    return fd_went;
}

void ticket_fail(struct ticket *ticket, int status, const char *reason)
{
    ticket_reply(ticket, spvd_reply_failure(status, reason), -1);
}

void client_reply(struct client *client, const struct spvd_message *request,
                  struct spvd_message reply)
{
    struct ticket ticket;
    ticket_issue(&ticket, client, request);
    ticket_reply(&ticket, reply, -1);
}
