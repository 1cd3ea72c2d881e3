#include "daemon/results.h"

#include "ipc/result.h"

void results_deliver(const struct results *results, struct ticket *ticket,
                     const struct spvd_hash *key, struct spvd_bytes result, uint32_t flags)
{
    struct client *client = ticket->client;
    if (!client)
        return;
    /* Once a connection: a map that waits in a socket nobody reads cannot be freed. */
    const struct spvd_hotmap *map = &results->hot.map;
    const bool offer =
        map->header && ticket->map != 0 && ticket->map != map->id && client->map_sent != map->id;
    const struct spvd_message reply = { .flags = flags,
                                        .key = spvd_hash_bytes(key),
                                        .body = result };
    if (ticket_reply(ticket, reply, offer ? map->fd : -1))
        client->map_sent = map->id;
}

void results_refuse(struct results *results, struct client *client,
                    const struct spvd_message *message, int status, const char *reason)
{
    results->counters.misses++;
    results->counters.errors++;
    client_reply(client, message, spvd_reply_failure(status, reason));
}

bool results_answer(struct results *results, struct client *client,
                    const struct spvd_message *message, const struct spvd_hash *key)
{
    struct ticket ticket;
    struct spvd_bytes result = hot_find(&results->hot, key);
    const bool is_published = result.data != NULL;
    const struct memo_entry *known = is_published ? NULL : memo_find(&results->memo, key);
    if (known && known->refusal) {
        results_refuse(results, client, message, known->status, known->refusal);
        return true;
    }
    if (known)
        result = spvd_buffer_bytes(&known->result);
    if (!result.data)
        result = store_find(&results->store, key);
    if (!result.data)
        return false;
    const char *refusal = spvd_result_refusal(result);
    if (refusal) {
        results_refuse(results, client, message, SPVD_ERROR_INTERNAL, refusal);
        store_end_find(&results->store);
        store_touch(&results->store, key, 1);
        return true;
    }

    results->counters.served_hits++;
    /* The reply need not wait for the copy into the map, unless it is to carry a new map. */
    const bool publishes_first = !results->hot.map.header;
    if (publishes_first)
        hot_publish(&results->hot, results->identity, key, result);
    ticket_issue(&ticket, client, message);
    results_deliver(results, &ticket, key, result, SPVD_RESULT_CACHED);
    if (!is_published && !publishes_first)
        hot_publish(&results->hot, results->identity, key, result);
    store_end_find(&results->store);
    store_touch(&results->store, key, 1);
    return true;
}

void results_count_hits(struct results *results, struct spvd_bytes report)
{
    struct spvd_hit_count hit;
    for (size_t at = 0; at + sizeof(hit) <= report.size; at += sizeof(hit)) {
        memcpy(&hit, (const uint8_t *)report.data + at, sizeof(hit));
        results->counters.hot_hits += hit.count;
        store_touch(&results->store, &hit.key, hit.count);
    }
}
