#include "daemon/admin.h"

#include <errno.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/log.h"

struct operation {
    struct store_task task;
    struct ticket ticket;
    SLIST_ENTRY(operation) link;
    struct admin *admin;
    const struct operation_kind *kind;
    struct spvd_hash key, successor, identity;
    struct spvd_program program;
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

/* ---- On the thread ---- */

static int measure(struct operation *operation, struct spvd_cache *cache)
{
    return spvd_cache_measure(cache, &operation->identity, &operation->usage);
}

static void add_row(void *user, const struct spvd_cache_row *row)
{
    struct operation *operation = user;
    json_array_append_new(operation->answer, stats_entry_json(row, &operation->identity));
}

static int list(struct operation *operation, struct spvd_cache *cache)
{
    operation->answer = json_array();
    return spvd_cache_list(cache, &operation->cursor, add_row, operation);
}

static void add_share(void *answer, const struct spvd_cache_share *share)
{
    json_array_append_new(answer, stats_share_json(share));
}

static int list_programs(struct operation *operation, struct spvd_cache *cache)
{
    operation->answer = json_array();
    return spvd_cache_list_programs(cache, add_share, operation->answer);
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
    const int r = spvd_cache_forget(cache, &operation->key);
    return r < 0 ? r : spvd_cache_compact(cache);
}

static int forget_program(struct operation *operation, struct spvd_cache *cache)
{
    uint64_t forgotten = 0;
    const int r = spvd_cache_forget_program(cache, operation->program.name, &forgotten);
    operation->answer = json_pack("{s:I}", "removed", (json_int_t)forgotten);
    return r < 0 ? r : spvd_cache_compact(cache);
}

static int supersede(struct operation *operation, struct spvd_cache *cache)
{
    return spvd_cache_supersede(cache, &operation->key, &operation->successor);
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
    const char *problem = operation->task.problem ? operation->task.problem : "";
    const uint32_t type = operation->kind->type;
    if (r == -ENOENT && type == SPVD_MESSAGE_FORGET_PROGRAM)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "no program named '%s' has used the cache",
                         operation->program.name);
    if (r == -ENOENT)
        return SPVD_FAIL(
            error, SPVD_ERROR_ARGUMENT, "there is no entry %s",
            spvd_hash_hex(type == SPVD_MESSAGE_SUPERSEDE ? &operation->successor : &operation->key)
                .text);
    if (r == -EUCLEAN)
        return SPVD_FAIL(error, SPVD_ERROR_INTERNAL, "the cache was ruined (%s), and is set aside",
                         problem);
    return SPVD_FAIL(error, SPVD_ERROR_INTERNAL, "the cache %s: %s",
                     operation->admin->results->store.config->cache,
                     r == -ENODEV ? operation->admin->results->store.problem.message : problem);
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

/* The counters matter most when the store has failed. */
static void finish_stats(struct operation *operation)
{
    operation->task.result = 0;
    operation->answer = stats_json(&operation->admin->sources, &operation->usage);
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
    *admin = (struct admin){ .results = jobs->results, .jobs = jobs };
    stats_init(&admin->sources, jobs, clients);
    uv_timer_init(loop, &admin->lease_timer);
}

static void answer_after_lease(struct operation *operation)
{
    struct admin *admin = operation->admin;
    const uint64_t age_ms = spvd_now_ms() - admin->sources.started_ms;
    if (age_ms >= SPVD_HOTMAP_LEASE_MS || admin->lease_is_over) {
        answer(operation);
        return;
    }
    SLIST_INSERT_HEAD(&admin->after_lease, operation, link);
    uv_timer_start(&admin->lease_timer, on_lease_over, SPVD_HOTMAP_LEASE_MS - age_ms, 0);
}

static void finish_forget(struct operation *operation)
{
    struct results *results = operation->admin->results;
    memo_forget(&results->memo, &operation->key);
    if (hot_find(&results->hot, &operation->key).data)
        hot_retire(&results->hot);
    answer_after_lease(operation);
}

static void finish_forget_program(struct operation *operation)
{
    memo_forget_results(&operation->admin->results->memo);
    hot_retire(&operation->admin->results->hot);
    answer_after_lease(operation);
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
    answer_after_lease(operation);
}

/* They need no file, and so do not wait for the store's thread. */
static void tell_settings(const struct admin *admin, struct client *client,
                          const struct spvd_message *message)
{
    json_t *settings = stats_settings_json(admin->results->store.config);
    char *text = json_dumps(settings, JSON_COMPACT);
    client_reply(client, message,
                 (struct spvd_message){ .text = { text, text ? strlen(text) : 0 } });
    free(text);
    json_decref(settings);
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
        { SPVD_MESSAGE_PROGRAMS, false, list_programs, answer },
        { SPVD_MESSAGE_FORGET_PROGRAM, false, forget_program, finish_forget_program },
        { SPVD_MESSAGE_SUPERSEDE, true, supersede, answer },
    };
    if (message->type == SPVD_MESSAGE_SETTINGS) {
        tell_settings(admin, client, message);
        return true;
    }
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
    if (!kind->takes_key)
        clients_catch_up(client->clients, client);
    struct operation *operation = malloc(sizeof(*operation));
    if (!operation) {
        client_dismiss(client, SPVD_ERROR_LIMIT, NO_MEMORY);
        return true;
    }
    *operation = (struct operation){ .task = { .run = run_operation, .done = finish_operation },
                                     .admin = admin,
                                     .kind = kind,
                                     .key = key,
                                     .identity = admin->results->identity,
                                     .program = spvd_program_named(message->programs),
                                     .cursor = message->cursor };
    spvd_hash_read(message->body, &operation->successor);
    /* They would put modules back that were asked for before. */
    if (kind->type == SPVD_MESSAGE_CLEAR || kind->type == SPVD_MESSAGE_FORGET_PROGRAM)
        jobs_cancel_unawaited(admin->jobs,
                              kind->type == SPVD_MESSAGE_CLEAR ? NULL : operation->program.name);
    if (!kind->takes_key)
        results_collect_all_hits(admin->results, admin->sources.clients);
    ticket_issue(&operation->ticket, client, message);
    operation->ticket.abandoned = on_abandoned;
    store_run(&admin->results->store, &operation->task);
    return true;
}
