#include "daemon/clients.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/log.h"
#include "daemon/server.h"
#include "ipc/socket.h"

/* Beyond either, a connection is not read until it has caught up. */
#define MAX_TICKETS 32
#define MAX_UNSENT_BYTES ((size_t)256 << 10)
/* For all connections together. It has room for the largest reply. */
#define MAX_HELD_BYTES ((size_t)256 << 20)
/* For the store, the loop, the hot map, and a client that is being turned away. */
#define SPARE_DESCRIPTORS 40

void clients_init(struct clients *clients, struct server *server)
{
    const uint64_t spare = SPARE_DESCRIPTORS + LANES * server->config.workers;
    struct rlimit files = { 0 };
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, server->config.max_connections + spare);
    setrlimit(RLIMIT_NOFILE, &files);
    *clients = (struct clients){ .server = server,
                                 .max_count = (size_t)(MAX(files.rlim_cur, spare + 2) - spare) };
    list_init(&clients->all);
    list_init(&clients->peers);
}

static struct client *client_at(struct link *link)
{
    return OWNER_OF(link, struct client, link);
}

/* Brings the totals up to date with a channel that has moved bytes or has begun to close. */
static void account(struct client *client)
{
    struct clients *clients = &client->server->clients;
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

static struct spvd_message failure_reply(int status, const char *reason)
{
    return (struct spvd_message){ .type = SPVD_MESSAGE_REPLY,
                                  .failure = (uint32_t)-status,
                                  .text = { reason, strlen(reason) } };
}

void client_dismiss(struct client *client, int status, const char *reason)
{
    if (client->channel.closing)
        return;
    log_line(LOG_WARNING, "dropped a connection of process %d: %s", client->peer->pid, reason);
    client->server->counters.dropped_clients++;
    const struct spvd_message farewell = failure_reply(status, reason);
    channel_send(&client->channel, &farewell, -1);
    channel_close(&client->channel);
    account(client);
}

static void apply_limits(struct client *client)
{
    struct clients *clients = &client->server->clients;
    account(client);
    channel_pause_reading(&client->channel, client->ticket_count >= MAX_TICKETS ||
                                                client->channel.output_bytes > MAX_UNSENT_BYTES);
    for (struct link *at = clients->all.next;
         at != &clients->all && clients->held_bytes > MAX_HELD_BYTES; at = at->next)
        if (client_at(at)->held_bytes > 0)
            client_dismiss(client_at(at), SPVD_ERROR_LIMIT,
                           "it had stalled longest when the daemon's buffers were full");
}

static struct client *client_of(struct channel *channel)
{
    return OWNER_OF(channel, struct client, channel);
}

static void on_received(struct channel *channel, const struct spvd_message *message,
                        struct spvd_buffer *frame)
{
    requests_handle(client_of(channel), message, frame);
}

static void on_rejected(struct channel *channel, int status, const struct spvd_error *error)
{
    client_dismiss(client_of(channel), status, error->message);
}

static void on_moved(struct channel *channel)
{
    struct client *client = client_of(channel);
    list_move_to_end(&client->server->clients.all, &client->link);
    apply_limits(client);
}

static void release_peer(struct peer *peer)
{
    if (--peer->references == 0) {
        list_remove(&peer->link);
        free(peer);
    }
}

static void on_closed(struct channel *channel)
{
    struct client *client = client_of(channel);
    account(client);
    for (struct link *link; (link = list_take(&client->tickets));) {
        struct ticket *ticket = OWNER_OF(link, struct ticket, link);
        ticket->client = NULL;
        if (ticket->abandoned)
            ticket->abandoned(ticket);
    }
    list_remove(&client->link);
    release_peer(client->peer);
    server_check_idle(client->server);
    free(client);
}

static struct peer *hold_peer(struct clients *clients, pid_t pid)
{
    FOR_EACH_LINK (at, &clients->peers) {
        struct peer *peer = OWNER_OF(at, struct peer, link);
        if (peer->pid == pid) {
            peer->references++;
            return peer;
        }
    }
    struct peer *peer = malloc(sizeof(*peer));
    if (peer) {
        *peer = (struct peer){ .pid = pid, .references = 1 };
        for (size_t stage = 0; stage < STAGES; stage++) {
            list_init(&peer->queues[stage].turn);
            list_init(&peer->queues[stage].waiters);
        }
        list_append(&clients->peers, &peer->link);
    }
    return peer;
}

/* The process with the most connections gives one up, to a process with far fewer. */
static bool make_room_for(struct clients *clients, const struct peer *newcomer)
{
    struct client *victim = NULL;
    size_t most = newcomer->open_count + 1;
    FOR_EACH_LINK (at, &clients->all) {
        struct client *client = client_at(at);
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
    const struct spvd_message farewell = failure_reply(status, reason);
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
    if (!client || channel_open(&client->channel, &clients->server->loop, fd,
                                SPVD_MAX_REQUEST_FRAME, &events) < 0) {
        char reason[80];
        snprintf(reason, sizeof(reason), "the daemon is at its limit of %zu connections",
                 clients->count);
        turn_away(fd, pid, SPVD_ERROR_LIMIT, reason);
        free(client);
        if (peer)
            release_peer(peer);
        return;
    }
    client->server = clients->server;
    client->peer = peer;
    client->counted = true;
    list_init(&client->tickets);
    list_append(&clients->all, &client->link);
    clients->count++;
    peer->open_count++;
    server_check_idle(clients->server);
}

void clients_close_all(struct clients *clients)
{
    FOR_EACH_LINK (at, &clients->all)
        channel_close(&client_at(at)->channel);
}

void ticket_issue(struct ticket *ticket, struct client *client, const struct spvd_message *request)
{
    *ticket = (struct ticket){ .client = client, .id = request->id, .map = request->map };
    list_append(&client->tickets, &ticket->link);
    client->ticket_count++;
}

bool ticket_reply(struct ticket *ticket, struct spvd_message reply, int passed_fd)
{
    struct client *client = ticket->client;
    if (!client)
        return false;
    ticket->client = NULL;
    list_remove(&ticket->link);
    client->ticket_count--;
    reply.type = SPVD_MESSAGE_REPLY;
    reply.id = ticket->id;
    const bool fd_went = channel_send(&client->channel, &reply, passed_fd);
    /* A client that has waited for its job has not stalled. */
    if (client->held_bytes == 0)
        list_move_to_end(&client->server->clients.all, &client->link);
    apply_limits(client);
    return fd_went;
}

void ticket_fail(struct ticket *ticket, int status, const char *reason)
{
    ticket_reply(ticket, failure_reply(status, reason), -1);
}
