/* What each message does, and the way of a request up to its job. */
#include <fcntl.h>

#include "daemon/server.h"
#include "ipc/request.h"
#include "ipc/result.h"

void requests_deliver(struct ticket *ticket, const struct spvd_hash *key, struct spvd_bytes result,
                      uint32_t flags)
{
    struct client *client = ticket->client;
    if (!client)
        return;
    /* Once a connection: a map that waits in a socket nobody reads cannot be freed. */
    const struct spvd_hotmap *map = &client->server->hot.map;
    const bool offer =
        map->header && ticket->map != 0 && ticket->map != map->id && client->map_sent != map->id;
    const struct spvd_message reply = { .flags = flags,
                                        .key = spvd_hash_bytes(key),
                                        .body = result };
    if (ticket_reply(ticket, reply, offer ? map->fd : -1))
        client->map_sent = map->id;
}

void requests_refuse(struct client *client, const struct spvd_message *message, int status,
                     const char *reason)
{
    struct ticket ticket;
    client->server->counters.misses++;
    client->server->counters.errors++;
    ticket_issue(&ticket, client, message);
    ticket_fail(&ticket, status, reason);
}

/* False if nothing is known that answers it. */
static bool answer_at_once(struct client *client, const struct spvd_message *message,
                           const struct spvd_hash *key)
{
    struct server *server = client->server;
    struct ticket ticket;
    struct spvd_bytes result = hot_find(&server->hot, key);
    const bool is_published = result.data != NULL;
    const struct memo_entry *known = is_published ? NULL : memo_find(&server->memo, key);
    if (known && known->refusal) {
        requests_refuse(client, message, known->status, known->refusal);
        return true;
    }
    if (known)
        result = spvd_buffer_bytes(&known->result);
    if (!result.data)
        result = store_find(&server->store, key);
    if (!result.data)
        return false;
    const char *refusal = spvd_result_refusal(result);
    if (refusal) {
        requests_refuse(client, message, SPVD_ERROR_INTERNAL, refusal);
        store_end_find(&server->store);
        store_touch(&server->store, key, 1);
        return true;
    }

    server->counters.served_hits++;
    /* The reply need not wait for the copy into the map, unless it is to carry a new map. */
    const bool publishes_first = !server->hot.map.header;
    if (publishes_first)
        hot_publish(&server->hot, server->identity, key, result);
    ticket_issue(&ticket, client, message);
    requests_deliver(&ticket, key, result, SPVD_RESULT_CACHED);
    if (!is_published && !publishes_first)
        hot_publish(&server->hot, server->identity, key, result);
    store_end_find(&server->store);
    store_touch(&server->store, key, 1);
    return true;
}

static void instrument(struct client *client, const struct spvd_message *message,
                       struct spvd_buffer *frame)
{
    struct server *server = client->server;
    const struct spvd_hash key =
        spvd_request_key(server->identity, spvd_request_digest(message->parameters, message->body));
    if (!answer_at_once(client, message, &key))
        jobs_submit(&server->jobs, client, message, frame, &key);
}

static void count_hits(struct server *server, struct spvd_bytes report)
{
    struct spvd_hit_count hit;
    for (size_t at = 0; at + sizeof(hit) <= report.size; at += sizeof(hit)) {
        memcpy(&hit, (const uint8_t *)report.data + at, sizeof(hit));
        server->counters.hot_hits += hit.count;
        store_touch(&server->store, &hit.key, hit.count);
    }
}

static void reply_now(struct client *client, const struct spvd_message *request,
                      struct spvd_message reply)
{
    struct ticket ticket;
    ticket_issue(&ticket, client, request);
    ticket_reply(&ticket, reply, -1);
}

/* A newer client learns our version, and may fall back to it. */
static void greet(struct client *client, const struct spvd_message *message)
{
    if (message->version < SPVD_PROTOCOL_VERSION) {
        client_dismiss(client, SPVD_ERROR_UNSUPPORTED, "its protocol is older than the daemon's");
        return;
    }
    client->greeted = true;
    const char *cache = client->server->config.cache;
    reply_now(client, message,
              (struct spvd_message){ .version = SPVD_PROTOCOL_VERSION,
                                     .identity = spvd_hash_bytes(&client->server->identity),
                                     .text = { cache, strlen(cache) } });
}

static void stop(struct client *client, const struct spvd_message *message)
{
    /* Never closed: the asker sees the end of its connection when this process has gone. */
    fcntl(client->channel.fd, F_DUPFD_CLOEXEC, 0);
    reply_now(client, message, (struct spvd_message){ 0 });
    server_stop(client->server, "a client asked");
}

void requests_handle(struct client *client, const struct spvd_message *message,
                     struct spvd_buffer *frame)
{
    static const struct spvd_error unknown = { "spvd " SPVD_VERSION " does not know this request" };
    hot_renew(&client->server->hot);
    if (message->type == SPVD_MESSAGE_HELLO)
        greet(client, message);
    else if (!client->greeted)
        client_dismiss(client, SPVD_ERROR_ARGUMENT, "its first message was not a hello");
    else if (message->type == SPVD_MESSAGE_INSTRUMENT)
        instrument(client, message, frame);
    else if (message->type == SPVD_MESSAGE_HITS && message->body.size > SPVD_MAX_HITS_SIZE)
        client_dismiss(client, SPVD_ERROR_LIMIT, "it reported too many hits at once");
    else if (message->type == SPVD_MESSAGE_HITS)
        count_hits(client->server, message->body);
    else if (message->type == SPVD_MESSAGE_STOP)
        stop(client, message);
    else if (!admin_handle(client, message))
        reply_now(client, message, spvd_reply_failure(SPVD_ERROR_UNSUPPORTED, &unknown));
}
