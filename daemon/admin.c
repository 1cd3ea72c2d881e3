#include "daemon/admin.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/log.h"
#include "daemon/validator.h"
#include "ipc/request.h"

struct operation {
    struct store_task task;
    struct ticket ticket;
    SLIST_ENTRY(operation) link;
    struct admin *admin;
    const struct operation_kind *kind;
    struct spvd_hash key, identity;
    uint64_t cursor;
    struct spvd_cache_usage usage;
    json_t *answer;
    struct spvd_buffer parameters, body;
};

struct operation_kind {
    uint32_t type;
    bool takes_key;
    int (*run)(struct operation *operation, struct spvd_cache *cache);
    void (*finish)(struct operation *operation); /* on the loop; it ends in answer() */
};

static json_t *json_printable(const char *text)
{
    struct spvd_error copy;
    spvd_error_format(&copy, "%s", text);
    return json_string(copy.message);
}

/* ---- On the thread ---- */

static int measure(struct operation *operation, struct spvd_cache *cache)
{
    return spvd_cache_measure(cache, &operation->usage);
}

static void add_row(void *user, const struct spvd_cache_row *row)
{
    struct operation *operation = user;
    struct spvd_buffer bindings = { 0 };
    struct spvd_request request = { .passes = "?" };
    spvd_parameters_decode(row->parameters, &bindings, &request, NULL);
    json_array_append_new(
        operation->answer,
        json_pack("{s:s, s:b, s:o, s:I, s:I, s:I, s:I}", "key", spvd_hash_hex(&row->key).text,
                  "current", spvd_hash_equal(&row->identity, &operation->identity), "passes",
                  json_printable(request.passes), "module_bytes", (json_int_t)row->module_size,
                  "result_bytes", (json_int_t)row->result_size, "hits", (json_int_t)row->hits,
                  "used", (json_int_t)(row->used_us / 1000000)));
    spvd_buffer_free(&bindings);
}

static int list(struct operation *operation, struct spvd_cache *cache)
{
    operation->answer = json_array();
    return spvd_cache_list(cache, &operation->cursor, add_row, operation);
}

static int fetch_request(struct operation *operation, struct spvd_cache *cache)
{
    return spvd_cache_get_request(cache, &operation->key, &operation->parameters, &operation->body);
}

static int fetch_result(struct operation *operation, struct spvd_cache *cache)
{
    return spvd_cache_get(cache, &operation->key, &operation->body);
}

static int forget(struct operation *operation, struct spvd_cache *cache)
{
    return spvd_cache_forget(cache, &operation->key);
}

static int verify(struct operation *operation, struct spvd_cache *cache)
{
    uint64_t checked = 0, damaged = 0;
    int r = spvd_cache_verify(cache, &operation->cursor, &checked, &damaged);
    operation->answer =
        json_pack("{s:I, s:I}", "checked", (json_int_t)checked, "damaged", (json_int_t)damaged);
    return r;
}

static int only_wait(struct operation *operation, struct spvd_cache *cache)
{
    (void)operation, (void)cache;
    return 0;
}

/* ---- On the loop ---- */

static int explain(const struct operation *operation, struct spvd_error *error)
{
    const int r = operation->task.result;
    const char *words = operation->task.problem ? operation->task.problem : "";
    if (r == -ENOENT)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "there is no entry %s",
                         spvd_hash_hex(&operation->key).text);
    if (r == -EUCLEAN)
        return SPVD_FAIL(error, SPVD_ERROR_INTERNAL, "the cache was ruined (%s), and is set aside",
                         words);
    return SPVD_FAIL(error, SPVD_ERROR_INTERNAL, "the cache %s: %s",
                     operation->admin->results->store.config->cache,
                     r == -ENODEV ? operation->admin->results->store.problem.message : words);
}

static void answer(struct operation *operation)
{
    struct spvd_error error;
    char *text = operation->answer ? json_dumps(operation->answer, JSON_COMPACT) : NULL;
    if (operation->task.result < 0)
        ticket_fail(&operation->ticket, explain(operation, &error), error.message);
    else
        ticket_reply(&operation->ticket,
                     (struct spvd_message){ .cursor = operation->cursor,
                                            .text = { text, text ? strlen(text) : 0 },
                                            .parameters = spvd_buffer_bytes(&operation->parameters),
                                            .body = spvd_buffer_bytes(&operation->body) },
                     -1);
    free(text);
    free(operation->task.problem);
    json_decref(operation->answer);
    spvd_buffer_free(&operation->parameters);
    spvd_buffer_free(&operation->body);
    free(operation);
}

static void add_counters(json_t *stats, const struct admin *admin,
                         const struct spvd_cache_usage *usage)
{
    const struct results *results = admin->results;
    const struct pool *pool = &admin->jobs->pool;
    const struct counters *counters = &results->counters;
    const uint64_t hits = counters->hot_hits + counters->served_hits + counters->joined;
    const struct {
        const char *name;
        uint64_t value;
    } numbers[] = {
        { "pid", (uint64_t)getpid() },
        { "uptime", (spvd_now_ms() - admin->started_ms) / 1000 },
        { "requests", hits + counters->misses },
        { "hits", hits },
        { "hot_hits", counters->hot_hits },
        { "joined", counters->joined },
        { "misses", counters->misses },
        { "errors", counters->errors },
        { "jobs", counters->jobs },
        { "running", pool_busy_count(pool) },
        { "queued", admin->jobs->count - pool_busy_count(pool) },
        { "workers", pool->count },
        { "worker_deaths", counters->worker_deaths },
        { "connections", admin->clients->count },
        { "dropped_clients", admin->clients->dropped },
        { "entries", usage->entries },
        { "bytes", usage->bytes },
        { "max_size", results->store.config->max_size },
        { "evictions", store_evictions(&results->store) },
        { "not_stored", results->store.not_stored },
        { "damaged", results->store.damaged },
        { "set_aside", results->store.set_aside },
        { "hot_entries", results->hot.map.header ? results->hot.map.entries : 0 },
        { "hot_bytes", results->hot.map.header ? results->hot.map.used : 0 },
    };
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        json_object_set_new(stats, numbers[i].name, json_integer((json_int_t)numbers[i].value));
}

/* The counters matter most when the store has failed. */
static void finish_stats(struct operation *operation)
{
    const struct results *results = operation->admin->results;
    const char *problem = results->store.problem.message;
    operation->task.result = 0;
    operation->answer = json_pack("{s:s, s:s, s:o, s:o, s:o}", "version", SPVD_VERSION, "identity",
                                  spvd_hash_hex(&results->identity).text, "validator",
                                  json_printable(validator_version()), "cache",
                                  json_printable(results->store.config->cache), "store",
                                  json_printable(*problem ? problem : "ok"));
    add_counters(operation->answer, operation->admin, &operation->usage);
    answer(operation);
}

static void finish_forget(struct operation *operation)
{
    memo_forget(&operation->admin->results->memo, &operation->key);
    if (hot_find(&operation->admin->results->hot, &operation->key).data)
        hot_retire(&operation->admin->results->hot);
    answer(operation);
}

void admin_end_lease(struct admin *admin)
{
    admin->lease_is_over = true;
    uv_timer_stop(&admin->lease_timer);
    for (struct operation *operation; (operation = SLIST_FIRST(&admin->after_lease));) {
        SLIST_REMOVE_HEAD(&admin->after_lease, link);
        answer(operation);
    }
}

static void on_lease_over(uv_timer_t *timer)
{
    admin_end_lease(CONTAINER_OF(timer, struct admin, lease_timer));
}

void admin_init(struct admin *admin, uv_loop_t *loop, struct jobs *jobs,
                const struct clients *clients)
{
    *admin = (struct admin){
        .results = jobs->results, .jobs = jobs, .clients = clients, .started_ms = spvd_now_ms()
    };
    uv_timer_init(loop, &admin->lease_timer);
}

static void finish_clear(struct operation *operation)
{
    struct results *results = operation->admin->results;
    memo_clear(&results->memo);
    hot_retire(&results->hot);
    struct spvd_error problem;
    free(operation->task.problem);
    operation->task.result = store_erase(&results->store, &problem);
    operation->task.problem = operation->task.result < 0 ? strdup(problem.message) : NULL;
    if (operation->task.result == 0)
        log_line(LOG_INFO, "cleared the cache");

    struct admin *admin = operation->admin;
    const uint64_t age_ms = spvd_now_ms() - admin->started_ms;
    if (age_ms >= SPVD_HOTMAP_LEASE_MS || admin->lease_is_over) {
        answer(operation);
        return;
    }
    SLIST_INSERT_HEAD(&admin->after_lease, operation, link);
    uv_timer_start(&admin->lease_timer, on_lease_over, SPVD_HOTMAP_LEASE_MS - age_ms, 0);
}

static int run_operation(struct store_task *task, struct spvd_cache *cache)
{
    struct operation *operation = CONTAINER_OF(task, struct operation, task);
    return operation->kind->run(operation, cache);
}

static void finish_operation(struct store_task *task)
{
    struct operation *operation = CONTAINER_OF(task, struct operation, task);
    operation->kind->finish(operation);
}

/* Or clients that come, ask and go could queue operations without end. */
static void on_abandoned(struct ticket *ticket)
{
    struct operation *operation = CONTAINER_OF(ticket, struct operation, ticket);
    if (store_withdraw(&operation->admin->results->store, &operation->task))
        free(operation);
}

bool admin_handle(struct admin *admin, struct client *client, const struct spvd_message *message)
{
    static const struct operation_kind kinds[] = {
        { SPVD_MESSAGE_STATS, false, measure, finish_stats },
        { SPVD_MESSAGE_LIST, false, list, answer },
        { SPVD_MESSAGE_FETCH, true, fetch_request, answer },
        { SPVD_MESSAGE_FETCH_RESULT, true, fetch_result, answer },
        { SPVD_MESSAGE_FORGET, true, forget, finish_forget },
        { SPVD_MESSAGE_VERIFY, false, verify, answer },
        { SPVD_MESSAGE_CLEAR, false, only_wait, finish_clear },
    };
    const struct operation_kind *kind = NULL;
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
    struct operation *operation = malloc(sizeof(*operation));
    if (!operation) {
        client_dismiss(client, SPVD_ERROR_LIMIT, "the daemon is out of memory");
        return true;
    }
    *operation = (struct operation){ .task = { .run = run_operation, .done = finish_operation },
                                     .admin = admin,
                                     .kind = kind,
                                     .key = key,
                                     .identity = admin->results->identity,
                                     .cursor = message->cursor };
    /* They would put modules back that were asked for before. */
    if (kind->type == SPVD_MESSAGE_CLEAR)
        jobs_cancel(admin->jobs, true);
    ticket_issue(&operation->ticket, client, message);
    operation->ticket.abandoned = on_abandoned;
    store_run(&admin->results->store, &operation->task);
    return true;
}
