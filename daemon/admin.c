/* Requests about the cache as a whole. Each runs on the store's thread, after every write that came
 * before it. */
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/log.h"
#include "daemon/server.h"
#include "daemon/validator.h"
#include "ipc/request.h"

struct errand {
    struct store_task task;
    struct ticket ticket;
    struct server *server;
    const struct errand_kind *kind;
    struct spvd_hash key, identity;
    uint64_t cursor;
    struct spvd_cache_usage usage;
    json_t *answer;
    struct spvd_buffer parameters, body;
};

struct errand_kind {
    uint32_t type;
    bool takes_key;
    int (*run)(struct errand *errand, struct spvd_cache *cache);
    void (*finish)(struct errand *errand); /* on the loop; it ends in answer() */
};

static json_t *json_printable(const char *text)
{
    struct spvd_error copy;
    spvd_error_format(&copy, "%s", text);
    return json_string(copy.message);
}

/* ---- On the thread ---- */

static int measure(struct errand *errand, struct spvd_cache *cache)
{
    return spvd_cache_measure(cache, &errand->usage);
}

static void add_row(void *user, const struct spvd_cache_row *row)
{
    struct errand *errand = user;
    struct spvd_buffer bindings = { 0 };
    struct spvd_request request = { .passes = "?" };
    spvd_parameters_decode(row->parameters, &bindings, &request, NULL);
    json_array_append_new(
        errand->answer,
        json_pack("{s:s, s:b, s:o, s:I, s:I, s:I, s:I}", "key", spvd_hash_hex(&row->key).text,
                  "current", spvd_hash_equal(&row->identity, &errand->identity), "passes",
                  json_printable(request.passes), "module_bytes", (json_int_t)row->module_size,
                  "result_bytes", (json_int_t)row->result_size, "hits", (json_int_t)row->hits,
                  "used", (json_int_t)(row->used_us / 1000000)));
    spvd_buffer_free(&bindings);
}

static int list(struct errand *errand, struct spvd_cache *cache)
{
    errand->answer = json_array();
    return spvd_cache_list(cache, &errand->cursor, add_row, errand);
}

static int fetch_request(struct errand *errand, struct spvd_cache *cache)
{
    return spvd_cache_get_request(cache, &errand->key, &errand->parameters, &errand->body);
}

static int fetch_result(struct errand *errand, struct spvd_cache *cache)
{
    return spvd_cache_get(cache, &errand->key, &errand->body);
}

static int forget(struct errand *errand, struct spvd_cache *cache)
{
    return spvd_cache_forget(cache, &errand->key);
}

static int verify(struct errand *errand, struct spvd_cache *cache)
{
    uint64_t checked = 0, damaged = 0;
    int r = spvd_cache_verify(cache, &errand->cursor, &checked, &damaged);
    errand->answer =
        json_pack("{s:I, s:I}", "checked", (json_int_t)checked, "damaged", (json_int_t)damaged);
    return r;
}

static int only_wait(struct errand *errand, struct spvd_cache *cache)
{
    (void)errand, (void)cache;
    return 0;
}

/* ---- On the loop ---- */

static int explain(const struct errand *errand, struct spvd_error *error)
{
    const int r = errand->task.result;
    const char *words = errand->task.problem ? errand->task.problem : "";
    if (r == -ENOENT)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "there is no entry %s",
                         spvd_hash_hex(&errand->key).text);
    if (r == -EUCLEAN)
        return SPVD_FAIL(error, SPVD_ERROR_INTERNAL, "the cache was ruined (%s), and is set aside",
                         words);
    return SPVD_FAIL(error, SPVD_ERROR_INTERNAL, "the cache %s: %s", errand->server->config.cache,
                     r == -ENODEV ? errand->server->store.problem.message : words);
}

static void answer(struct errand *errand)
{
    struct spvd_error error;
    char *text = errand->answer ? json_dumps(errand->answer, JSON_COMPACT) : NULL;
    if (errand->task.result < 0)
        ticket_fail(&errand->ticket, explain(errand, &error), error.message);
    else
        ticket_reply(&errand->ticket,
                     (struct spvd_message){ .cursor = errand->cursor,
                                            .text = { text, text ? strlen(text) : 0 },
                                            .parameters = spvd_buffer_bytes(&errand->parameters),
                                            .body = spvd_buffer_bytes(&errand->body) },
                     -1);
    free(text);
    free(errand->task.problem);
    json_decref(errand->answer);
    spvd_buffer_free(&errand->parameters);
    spvd_buffer_free(&errand->body);
    free(errand);
}

static void add_counters(json_t *stats, const struct server *server,
                         const struct spvd_cache_usage *usage)
{
    const struct counters *counters = &server->counters;
    const uint64_t hits = counters->hot_hits + counters->served_hits + counters->joined;
    const struct {
        const char *name;
        uint64_t value;
    } numbers[] = {
        { "pid", (uint64_t)getpid() },
        { "uptime", (spvd_now_ms() - server->started_ms) / 1000 },
        { "requests", hits + counters->misses },
        { "hits", hits },
        { "hot_hits", counters->hot_hits },
        { "joined", counters->joined },
        { "misses", counters->misses },
        { "errors", counters->errors },
        { "jobs", counters->jobs },
        { "running", pool_busy_count(&server->pool) },
        { "queued", server->jobs.count - pool_busy_count(&server->pool) },
        { "workers", server->pool.count },
        { "worker_deaths", counters->worker_deaths },
        { "connections", server->clients.count },
        { "dropped_clients", counters->dropped_clients },
        { "entries", usage->entries },
        { "bytes", usage->bytes },
        { "max_size", server->config.max_size },
        { "evictions", store_evictions(&server->store) },
        { "not_stored", server->store.not_stored },
        { "damaged", server->store.damaged },
        { "set_aside", server->store.set_aside },
        { "hot_entries", server->hot.map.header ? server->hot.map.entries : 0 },
        { "hot_bytes", server->hot.map.header ? server->hot.map.used : 0 },
    };
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        json_object_set_new(stats, numbers[i].name, json_integer((json_int_t)numbers[i].value));
}

/* The counters matter most when the store has failed. */
static void finish_stats(struct errand *errand)
{
    const struct server *server = errand->server;
    const char *problem = server->store.problem.message;
    errand->task.result = 0;
    errand->answer = json_pack("{s:s, s:s, s:o, s:o, s:o}", "version", SPVD_VERSION, "identity",
                               spvd_hash_hex(&server->identity).text, "validator",
                               json_printable(validator_version()), "cache",
                               json_printable(server->config.cache), "store",
                               json_printable(*problem ? problem : "ok"));
    add_counters(errand->answer, server, &errand->usage);
    answer(errand);
}

static void finish_forget(struct errand *errand)
{
    memo_forget(&errand->server->memo, &errand->key);
    if (hot_find(&errand->server->hot, &errand->key).data)
        hot_retire(&errand->server->hot);
    answer(errand);
}

void admin_close(struct server *server)
{
    uv_timer_stop(&server->lease_timer);
    for (struct link *link; (link = list_take(&server->after_lease));)
        answer(OWNER_OF(link, struct errand, task.link));
}

static void on_lease_over(uv_timer_t *timer)
{
    admin_close(timer->loop->data);
}

static void finish_clear(struct errand *errand)
{
    struct server *server = errand->server;
    memo_clear(&server->memo);
    hot_retire(&server->hot);
    struct spvd_error problem;
    free(errand->task.problem);
    errand->task.result = store_erase(&server->store, &problem);
    errand->task.problem = errand->task.result < 0 ? strdup(problem.message) : NULL;
    if (errand->task.result == 0)
        log_line(LOG_INFO, "cleared the cache");

    /* Clients may still read the map of a daemon that was killed just before this one started. */
    const uint64_t age_ms = spvd_now_ms() - server->started_ms;
    if (age_ms >= SPVD_HOTMAP_LEASE_MS || server->stopping) {
        answer(errand);
        return;
    }
    list_append(&server->after_lease, &errand->task.link);
    uv_timer_start(&server->lease_timer, on_lease_over, SPVD_HOTMAP_LEASE_MS - age_ms, 0);
}

static int run_errand(struct store_task *task, struct spvd_cache *cache)
{
    struct errand *errand = OWNER_OF(task, struct errand, task);
    return errand->kind->run(errand, cache);
}

static void finish_errand(struct store_task *task)
{
    struct errand *errand = OWNER_OF(task, struct errand, task);
    errand->kind->finish(errand);
}

/* Or clients that come, ask and go could queue errands without end. */
static void on_abandoned(struct ticket *ticket)
{
    struct errand *errand = OWNER_OF(ticket, struct errand, ticket);
    if (store_withdraw(&errand->server->store, &errand->task))
        free(errand);
}

bool admin_handle(struct client *client, const struct spvd_message *message)
{
    static const struct errand_kind kinds[] = {
        { SPVD_MESSAGE_STATS, false, measure, finish_stats },
        { SPVD_MESSAGE_LIST, false, list, answer },
        { SPVD_MESSAGE_FETCH, true, fetch_request, answer },
        { SPVD_MESSAGE_FETCH_RESULT, true, fetch_result, answer },
        { SPVD_MESSAGE_FORGET, true, forget, finish_forget },
        { SPVD_MESSAGE_VERIFY, false, verify, answer },
        { SPVD_MESSAGE_CLEAR, false, only_wait, finish_clear },
    };
    const struct errand_kind *kind = NULL;
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (kinds[i].type == message->type)
            kind = &kinds[i];
    if (!kind)
        return false;

    struct spvd_hash key = { { 0 } };
    if (kind->takes_key && !spvd_hash_read(message->key, &key)) {
        client_dismiss(client, SPVD_ERROR_ARGUMENT, "its request lacks a key");
        return true;
    }
    struct errand *errand = malloc(sizeof(*errand));
    if (!errand) {
        client_dismiss(client, SPVD_ERROR_LIMIT, "the daemon is out of memory");
        return true;
    }
    *errand = (struct errand){ .task = { .run = run_errand, .done = finish_errand },
                               .server = client->server,
                               .kind = kind,
                               .key = key,
                               .identity = client->server->identity,
                               .cursor = message->cursor };
    /* They would put modules back that were asked for before. */
    if (kind->type == SPVD_MESSAGE_CLEAR)
        jobs_cancel_unawaited(&client->server->jobs);
    ticket_issue(&errand->ticket, client, message);
    errand->ticket.abandoned = on_abandoned;
    store_run(&client->server->store, &errand->task);
    return true;
}
