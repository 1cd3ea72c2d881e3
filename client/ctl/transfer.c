/* warm, export and import: stored requests, asked again here or elsewhere. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/ctl/archive.h"
#include "client/ctl/entries.h"
#include "client/ctl/parallel.h"
#include "ipc/request.h"

#define MAX_PIPED_SIZE ((size_t)1 << 30)

struct outcome {
    bool cached;
    struct spvd_hash key;
    char *failure; /* or NULL */
};

struct replay {
    struct ctl *ctl;
    pthread_mutex_t lock; /* for its connection */
    json_t *stale;        /* warm's entries */
    const struct ctl_archived *archived;
    struct outcome *outcomes;
    size_t made, cached, failed;
};

static int ask_again(struct replay *replay, struct ctl_archived stored, struct outcome *outcome,
                     struct spvd_error *error)
{
    struct spvd_buffer bindings = { 0 };
    struct spvd_request request;
    struct spvd_result *result = NULL;
    int status = spvd_parameters_decode(stored.parameters, &bindings, &request, error);
    if (status == SPVD_OK) {
        request.flags |= *request.passes ? 0 : SPVD_REQUEST_NO_PASSES;
        request.code = stored.module.data;
        request.code_size = stored.module.size;
        status = spvd_instrument(replay->ctl->client, &request, &result, error);
    }
    outcome->cached = status == SPVD_OK && spvd_result_flags(result) & SPVD_RESULT_CACHED;
    if (status == SPVD_OK)
        memcpy(&outcome->key, spvd_result_key(result), sizeof(outcome->key));
    spvd_result_free(result);
    spvd_buffer_free(&bindings);
    return status;
}

static bool record_outcome(struct outcome *outcome, int status, const struct spvd_error *error)
{
    if (status < 0)
        outcome->failure = strdup(error->message);
    return status != SPVD_ERROR_NO_DAEMON;
}

static void report_one(void *user, size_t item)
{
    struct replay *replay = user;
    struct outcome *outcome = &replay->outcomes[item];
    if (outcome->failure && replay->stale)
        spvd_complain("%s: %s", ctl_entry_key(json_array_get(replay->stale, item)),
                      outcome->failure);
    else if (outcome->failure)
        spvd_complain("request %zu: %s", item + 1, outcome->failure);
    if (outcome->failure)
        replay->failed++;
    else
        ++*(outcome->cached ? &replay->cached : &replay->made);
    free(outcome->failure);
}

/* Results that were made but not kept would pass for success. */
static bool is_storing(struct spvd_connection *connection)
{
    json_t *stats = ctl_ask(connection, SPVD_MESSAGE_STATS, NULL);
    const char *state = json_string_value(json_object_get(stats, "store"));
    const bool storing = state && strcmp(state, "ok") == 0;
    if (state && !storing)
        spvd_complain("the daemon is not storing results: %s", state);
    json_decref(stats);
    return storing;
}

static int run_replay(struct replay *replay, size_t count, bool (*run)(void *user, size_t item))
{
    const struct ctl_work work = { count, replay, run, report_one };
    replay->outcomes = calloc(count + 1, sizeof(*replay->outcomes));
    if (!replay->outcomes)
        return spvd_complain("out of memory");
    replay->failed += count - ctl_run_parallel(&work);
    free(replay->outcomes);
    if (replay->ctl->json)
        ctl_print_json(json_pack("{s:I, s:I, s:I}", "made", (json_int_t)replay->made, "cached",
                                 (json_int_t)replay->cached, "failed", (json_int_t)replay->failed));
    else
        printf("%zu made, %zu already there, %zu failed\n", replay->made, replay->cached,
               replay->failed);
    return is_storing(&replay->ctl->connection) && replay->failed == 0 ? EXIT_SUCCESS
                                                                       : EXIT_FAILURE;
}

/* ---- warm ---- */

static int call_locked(struct replay *replay, uint32_t type, size_t item,
                       struct spvd_received *reply, struct spvd_error *error)
{
    pthread_mutex_lock(&replay->lock);
    int status = ctl_entry_call(&replay->ctl->connection, type, json_array_get(replay->stale, item),
                                reply, error);
    pthread_mutex_unlock(&replay->lock);
    return status;
}

/* A result that was delivered may not have been validated yet, or not have fitted. */
static bool is_stored(struct replay *replay, const struct spvd_hash *key,
                      struct spvd_received *reply)
{
    const struct spvd_message fetch = { .type = SPVD_MESSAGE_FETCH, .key = spvd_hash_bytes(key) };
    pthread_mutex_lock(&replay->lock);
    int status = ctl_call(&replay->ctl->connection, fetch, reply, NULL);
    pthread_mutex_unlock(&replay->lock);
    return status == SPVD_OK;
}

/* The old entry goes only once the new one exists. */
static bool warm_one(void *user, size_t item)
{
    struct replay *replay = user;
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int status = call_locked(replay, SPVD_MESSAGE_FETCH, item, &reply, &error);
    if (status == SPVD_OK)
        status =
            ask_again(replay, (struct ctl_archived){ reply.message.parameters, reply.message.body },
                      &replay->outcomes[item], &error);
    if (status == SPVD_OK && is_stored(replay, &replay->outcomes[item].key, &reply))
        status = call_locked(replay, SPVD_MESSAGE_FORGET, item, &reply, &error);
    spvd_received_free(&reply);
    return record_outcome(&replay->outcomes[item], status, &error);
}

int ctl_warm(struct ctl *ctl)
{
    json_t *entries = ctl_entries_list(&ctl->connection);
    if (!entries)
        return EXIT_FAILURE;
    /* Oldest first: that keeps the order of eviction, and a full cache evicts what is done. */
    struct replay replay = { .ctl = ctl, .lock = PTHREAD_MUTEX_INITIALIZER, .stale = json_array() };
    for (size_t i = json_array_size(entries); i-- > 0;)
        if (!ctl_entry_is_current(json_array_get(entries, i)))
            json_array_append(replay.stale, json_array_get(entries, i));
    int exit_status = run_replay(&replay, json_array_size(replay.stale), warm_one);
    json_decref(replay.stale);
    json_decref(entries);
    return exit_status;
}

/* ---- export ---- */

/* Several builds may each hold an entry for one request. */
static bool is_first_sight(json_t *seen, struct ctl_archived request)
{
    const struct spvd_hash digest = spvd_request_digest(request.parameters, request.module);
    const struct spvd_hash_text name = spvd_hash_hex(&digest);
    return !json_object_get(seen, name.text) && json_object_set(seen, name.text, json_true()) == 0;
}

static int export_entries(struct spvd_connection *connection, const json_t *entries,
                          const char *path)
{
    struct spvd_new_file file;
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    json_t *seen = json_object();
    int exit_status = EXIT_SUCCESS;
    spvd_new_file_begin(&file, path, SPVD_MODE_PRIVATE);
    ctl_archive_begin(&file);
    for (size_t i = json_array_size(entries); i-- > 0 && !file.status && connection->fd >= 0;) {
        const json_t *entry = json_array_get(entries, i);
        struct spvd_error error;
        int status = ctl_entry_call(connection, SPVD_MESSAGE_FETCH, entry, &reply, &error);
        const struct ctl_archived request = { reply.message.parameters, reply.message.body };
        if (status == SPVD_OK && is_first_sight(seen, request))
            ctl_archive_add(&file, request);
        else if (status < 0 && status != SPVD_ERROR_ARGUMENT) /* that one was evicted meanwhile */
            exit_status = spvd_complain("%s is left out: %s", ctl_entry_key(entry), error.message);
    }
    ctl_archive_end(&file, json_object_size(seen));
    int r = spvd_new_file_finish(&file, connection->fd >= 0);
    if (r < 0)
        exit_status = spvd_complain("cannot write %s: %s", path, strerror(-r));
    else if (connection->fd >= 0)
        fprintf(stderr, "%zu requests exported\n", json_object_size(seen));
    spvd_received_free(&reply);
    json_decref(seen);
    return exit_status;
}

int ctl_export(struct ctl *ctl)
{
    if (ctl_check_output(&ctl->connection, ctl->operands[0]) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    json_t *entries = ctl_entries_list(&ctl->connection);
    const int exit_status =
        entries ? export_entries(&ctl->connection, entries, ctl->operands[0]) : EXIT_FAILURE;
    json_decref(entries);
    return exit_status;
}

/* ---- import ---- */

static bool import_one(void *user, size_t item)
{
    struct replay *replay = user;
    struct spvd_error error;
    int status = ask_again(replay, replay->archived[item], &replay->outcomes[item], &error);
    return record_outcome(&replay->outcomes[item], status, &error);
}

static int import_bytes(struct ctl *ctl, struct spvd_bytes bytes)
{
    struct spvd_buffer requests = { 0 };
    struct spvd_error error;
    const int status = ctl_archive_parse(bytes, &requests, &error);
    struct replay replay = { .ctl = ctl, .archived = (const void *)requests.data };
    const int exit_status =
        status < 0 ? spvd_complain("%s: %s", ctl->operands[0], error.message)
                   : run_replay(&replay, requests.size / sizeof(struct ctl_archived), import_one);
    spvd_buffer_free(&requests);
    return exit_status;
}

/* No bytes for what cannot be mapped, such as a pipe. An export can be gigabytes long. */
static struct spvd_bytes map_file(const char *path)
{
    struct stat file;
    int fd =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return (struct spvd_bytes){ 0 };
    void *memory = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return memory == MAP_FAILED ? (struct spvd_bytes){ 0 }
                                : (struct spvd_bytes){ memory, (size_t)file.st_size };
}

int ctl_import(struct ctl *ctl)
{
    const char *path = ctl->operands[0];
    const struct spvd_bytes mapped = map_file(path);
    if (mapped.data) {
        const int exit_status = import_bytes(ctl, mapped);
        munmap((void *)mapped.data, mapped.size);
        return exit_status;
    }
    struct spvd_buffer piped = { 0 };
    int r = spvd_file_read(path, MAX_PIPED_SIZE, &piped);
    const int exit_status = r < 0 ? spvd_complain("cannot read %s: %s", path, strerror(-r))
                                  : import_bytes(ctl, spvd_buffer_bytes(&piped));
    spvd_buffer_free(&piped);
    return exit_status;
}
