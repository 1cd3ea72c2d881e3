#include "daemon/results.h"

#include "daemon/log.h"
#include "ipc/result.h"

/* Of the programs that one request may name. */
#define MAX_LIST_SIZE ((size_t)16 << 10)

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

void results_count(struct results *results, const struct ask *ask, enum lookup lookup)
{
    const struct spvd_message *message = ask->message;
    const bool is_miss = lookup == LOOKUP_MISS;
    if ((message->flags & SPVD_ASK_AGAIN && !is_miss) || spvd_module_is_probe(message->body))
        return;
    struct counters *counters = &results->counters;
    ++*(is_miss                ? &counters->misses
        : lookup == LOOKUP_HIT ? &counters->served_hits
                               : &counters->joined);
    if (!(message->flags & SPVD_ASK_RESTORE))
        store_count(&results->store, client_program(ask->client), !is_miss, is_miss);
}

struct spvd_bytes results_users(const struct ask *ask)
{
    if (ask->message->flags & SPVD_ASK_RESTORE)
        return (struct spvd_bytes){ ask->message->programs.data,
                                    MIN(ask->message->programs.size, MAX_LIST_SIZE) };
    const char *name = client_program(ask->client);
    return (struct spvd_bytes){ name, strlen(name) + 1 };
}

/* A request that is asked again was counted and logged when its job failed. */
void results_refuse(struct results *results, const struct ask *ask, int status, const char *reason)
{
    if (!(ask->message->flags & SPVD_ASK_AGAIN) && !spvd_module_is_probe(ask->message->body)) {
        results_count(results, ask, LOOKUP_MISS);
        results->counters.errors++;
        log_failed_request(client_program(ask->client), &ask->key, status, reason);
    }
    client_reply(ask->client, ask->message, spvd_reply_failure(status, reason));
}

/* A request that succeeds an older entry leaves the order of eviction alone. */
static void record_use(struct results *results, const struct ask *ask)
{
    if (ask->message->used_us != 0)
        return;
    const uint32_t hits = ask->message->flags & (SPVD_ASK_AGAIN | SPVD_ASK_RESTORE) ? 0 : 1;
    struct spvd_bytes users = results_users(ask);
    if (users.size == 0)
        store_touch(&results->store, "", &ask->key, hits);
    for (struct spvd_program program; spvd_programs_next(&users, &program);)
        store_touch(&results->store, program.name, &ask->key, hits);
}

static void serve(struct results *results, const struct ask *ask, struct spvd_bytes result,
                  bool is_published)
{
    /* The reply need not wait for the copy into the map, unless it is to carry a new map. */
    const bool publishes_first = !results->hot.map.header;
    if (publishes_first)
        hot_publish(&results->hot, results->identity, &ask->key, result);
    struct ticket ticket;
    ticket_issue(&ticket, ask->client, ask->message);
    results_deliver(results, &ticket, &ask->key, result, SPVD_RESULT_CACHED);
    if (!is_published && !publishes_first)
        hot_publish(&results->hot, results->identity, &ask->key, result);
    results_count(results, ask, LOOKUP_HIT);
}

bool results_answer(struct results *results, const struct ask *ask)
{
    struct spvd_bytes result = hot_find(&results->hot, &ask->key);
    const bool is_published = result.data != NULL;
    const struct memo_entry *known = is_published ? NULL : memo_find(&results->memo, &ask->key);
    if (known && known->refusal) {
        results_refuse(results, ask, known->status, known->refusal);
        memo_was_told(&results->memo, &ask->key);
        return true;
    }
    if (known)
        result = spvd_buffer_bytes(&known->result);
    if (!result.data || ask->message->flags & SPVD_ASK_RESTORE)
        result = store_find(&results->store, &ask->key);
    if (!result.data)
        return false;
    const char *refusal = spvd_result_refusal(result);
    if (refusal)
        results_refuse(results, ask, SPVD_ERROR_INTERNAL, refusal);
    else
        serve(results, ask, result, is_published);
    store_end_find(&results->store);
    record_use(results, ask);
    return true;
}

void results_count_hits(struct results *results, struct client *client, struct spvd_bytes report)
{
    struct spvd_hit_count hit;
    for (size_t at = 0; at + sizeof(hit) <= report.size; at += sizeof(hit)) {
        memcpy(&hit, (const uint8_t *)report.data + at, sizeof(hit));
        results->counters.hot_hits += hit.count;
        store_count(&results->store, client_program(client), hit.count, 0);
        store_touch(&results->store, client_program(client), &hit.key, hit.count);
    }
}

void results_collect_hits(struct results *results, struct client *client)
{
    struct spvd_buffer report = { 0 };
    if (client->hit_table)
        spvd_hit_table_take(client->hit_table, &report);
    results_count_hits(results, client, spvd_buffer_bytes(&report));
    spvd_buffer_free(&report);
}

void results_collect_all_hits(struct results *results, const struct clients *clients)
{
    struct client *client;
    TAILQ_FOREACH (client, &clients->all, link)
        results_collect_hits(results, client);
}
