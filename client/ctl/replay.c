/* warm and import: stored requests, asked again here or elsewhere. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/ctl/archive.h"
#include "client/ctl/entries.h"
#include "client/ctl/parallel.h"
#include "client/lib/client.h"
#include "ipc/request.h"

struct outcome {
    bool cached, has_key;
    bool was_evicted; /* the stale entry, to make room for an earlier one's successor */
    struct spvd_hash key;
    char *failure; /* or NULL */
};

struct replay {
    struct ctl *ctl;
    pthread_mutex_t lock; /* for its connection */
    json_t *stale;        /* warm's entries */
    const struct ctl_archived *archived;
    struct outcome *outcomes;
    size_t made, cached, failed, evicted;
};

static int ask_again(struct replay *replay, struct ctl_archived stored, uint64_t used_us,
                     struct outcome *outcome, struct spvd_error *error)
{
    struct spvd_buffer bindings = { 0 };
    struct spvd_request request;
    struct spvd_result *result = NULL;
    int status = spvd_parameters_decode(stored.parameters, &bindings, &request, error);
    if (status == SPVD_OK) {
        request.flags |= *request.passes ? 0 : SPVD_REQUEST_NO_PASSES;
        request.code = stored.module.data;
        request.code_size = stored.module.size;
        const struct spvd_history history = { stored.programs, used_us };
        status = spvd_restore(replay->ctl->client, &request, &history, &result, error);
    }
    outcome->cached = status == SPVD_OK && spvd_result_flags(result) & SPVD_RESULT_CACHED;
    outcome->has_key = status == SPVD_OK;
    if (status == SPVD_OK)
        memcpy(&outcome->key, spvd_result_key(result), sizeof(outcome->key));
    spvd_result_free(result);
    spvd_buffer_free(&bindings);
    return status;
}

static bool record_outcome(struct outcome *outcome, int status, const struct spvd_error *error)
{
    outcome->has_key &= status == SPVD_OK;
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
    else if (outcome->was_evicted)
        replay->evicted++;
    else
        ++*(outcome->cached ? &replay->cached : &replay->made);
    free(outcome->failure);
}

/* A result may not have fitted, or a later one may have evicted it. -1 if that cannot be told. */
static long long count_not_kept(struct replay *replay, size_t count, const json_t *stats)
{
    /* A daemon without a file cannot list it. */
    json_t *entries = !stats                            ? NULL
                      : number_of(stats, "entries") > 0 ? ctl_entries_list(&replay->ctl->connection)
                                                        : json_array();
    if (!entries)
        return -1;
    json_t *keys = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_object_set(keys, ctl_entry_key(json_array_get(entries, i)), json_true());
    long long missing = (long long)replay->evicted;
    for (const struct outcome *at = replay->outcomes; at < replay->outcomes + count; at++)
        missing += at->has_key && !json_object_get(keys, spvd_hash_hex(&at->key).text);
    json_decref(keys);
    json_decref(entries);
    return missing;
}

static void explain_not_kept(const json_t *stats, long long count)
{
    const char *what = count == 1 ? "result was" : "results were";
    if (strcmp(text_of(stats, "store"), "ok") != 0)
        spvd_complain("%lld %s not kept, as the daemon is not storing results: %s", count, what,
                      text_of(stats, "store"));
    else if (number_of(stats, "evictions") + number_of(stats, "not_stored") > 0)
        spvd_complain("%lld %s not kept, as max-size is only %lld MiB", count, what,
                      number_of(stats, "max_size") >> 20);
    else
        spvd_complain("%lld %s not kept; the daemon's log (%s) says why", count, what,
                      text_of(stats, "log"));
}

static void print_counts(const struct replay *replay, long long not_kept)
{
    if (replay->ctl->json) {
        json_t *counts =
            json_pack("{s:I, s:I, s:I}", "made", (json_int_t)replay->made, "cached",
                      (json_int_t)replay->cached, "failed", (json_int_t)replay->failed);
        if (not_kept > 0)
            json_object_set_new(counts, "not_kept", json_integer(not_kept));
        ctl_print_json(counts);
        return;
    }
    printf("%zu made, %zu already there, %zu failed", replay->made, replay->cached, replay->failed);
    if (not_kept > 0)
        printf("; %lld not kept", not_kept);
    putchar('\n');
}

static int run_replay(struct replay *replay, size_t count, bool (*run)(void *user, size_t item))
{
    const struct ctl_work work = { count, replay, run, report_one };
    replay->outcomes = calloc(count + 1, sizeof(*replay->outcomes));
    if (!replay->outcomes)
        return spvd_complain("out of memory");
    replay->failed += count - ctl_run_parallel(&work);
    json_t *stats = ctl_ask(&replay->ctl->connection, SPVD_MESSAGE_STATS, NULL);
    const long long not_kept = count_not_kept(replay, count, stats);
    free(replay->outcomes);
    print_counts(replay, not_kept);
    if (not_kept > 0)
        explain_not_kept(stats, not_kept);
    json_decref(stats);
    return not_kept == 0 && replay->failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* ---- warm ---- */

static int call_locked(struct replay *replay, struct spvd_message request, size_t item,
                       struct spvd_received *reply, struct spvd_error *error)
{
    pthread_mutex_lock(&replay->lock);
    int status = ctl_entry_call(&replay->ctl->connection, request,
                                json_array_get(replay->stale, item), reply, error);
    pthread_mutex_unlock(&replay->lock);
    return status;
}

/* The old entry goes only if the new one is stored, which then has its hits and its last use. */
static bool warm_one(void *user, size_t item)
{
    struct replay *replay = user;
    struct outcome *outcome = &replay->outcomes[item];
    const json_t *entry = json_array_get(replay->stale, item);
    const uint64_t used_us = MAX((uint64_t)number_of(entry, "used") * 1000000, 1);
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int status = call_locked(replay, (struct spvd_message){ .type = SPVD_MESSAGE_FETCH }, item,
                             &reply, &error);
    if (status == SPVD_ERROR_ARGUMENT) {
        spvd_received_free(&reply);
        return outcome->was_evicted = true;
    }
    const struct ctl_archived stored = { .parameters = reply.message.parameters,
                                         .module = reply.message.body };
    if (status == SPVD_OK)
        status = ask_again(replay, stored, used_us, outcome, &error);
    if (status == SPVD_OK) {
        const struct spvd_message supersede = { .type = SPVD_MESSAGE_SUPERSEDE,
                                                .body = spvd_hash_bytes(&outcome->key) };
        status = call_locked(replay, supersede, item, &reply, &error);
        /* Without a successor, which is counted at the end. */
        status = status == SPVD_ERROR_ARGUMENT ? SPVD_OK : status;
    }
    spvd_received_free(&reply);
    return record_outcome(outcome, status, &error);
}

int ctl_warm(struct ctl *ctl)
{
    json_t *entries = ctl_entries_list(&ctl->connection);
    if (!entries)
        return EXIT_FAILURE;
    /* Oldest first, so that a full cache evicts what is done. */
    struct replay replay = { .ctl = ctl, .lock = PTHREAD_MUTEX_INITIALIZER, .stale = json_array() };
    for (size_t i = json_array_size(entries); i-- > 0;)
        if (!ctl_entry_is_current(json_array_get(entries, i)))
            json_array_append(replay.stale, json_array_get(entries, i));
    int exit_status = run_replay(&replay, json_array_size(replay.stale), warm_one);
    json_decref(replay.stale);
    json_decref(entries);
    return exit_status;
}

/* ---- import ---- */

static bool import_one(void *user, size_t item)
{
    struct replay *replay = user;
    struct spvd_error error;
    int status = ask_again(replay, replay->archived[item], 0, &replay->outcomes[item], &error);
    return record_outcome(&replay->outcomes[item], status, &error);
}

static int import_bytes(struct ctl *ctl, const char *name, struct spvd_bytes bytes)
{
    struct spvd_buffer requests = { 0 };
    struct spvd_error error;
    const int status = ctl_archive_parse(bytes, &requests, &error);
    struct replay replay = { .ctl = ctl, .archived = (const void *)requests.data };
    const int exit_status =
        status < 0 ? spvd_complain("%s: %s", name, error.message)
                   : run_replay(&replay, requests.size / sizeof(struct ctl_archived), import_one);
    spvd_buffer_free(&requests);
    return exit_status;
}

static int import_file(struct ctl *ctl, const char *name, int fd)
{
    const off_t size = lseek(fd, 0, SEEK_END);
    void *memory = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    if (memory == MAP_FAILED)
        return spvd_complain("cannot read %s: %s", name, strerror(errno));
    const int exit_status =
        import_bytes(ctl, name, (struct spvd_bytes){ memory, memory ? (size_t)size : 0 });
    if (memory)
        munmap(memory, (size_t)size);
    return exit_status;
}

/* An export can be gigabytes long, and is checked whole before any of it is used. A stream that
 * does not start as one is not read to its end, which it may not have. */
static int import_stream(struct ctl *ctl, const char *name, FILE *stream)
{
    FILE *copy = tmpfile();
    if (!copy)
        return spvd_complain("cannot make a temporary file: %s", strerror(errno));
    static char chunk[1 << 16];
    size_t size = fread(chunk, 1, sizeof(chunk), stream);
    const bool is_export = ctl_archive_has_signature((struct spvd_bytes){ chunk, size });
    while (size > 0 && fwrite(chunk, 1, size, copy) == size && is_export)
        size = fread(chunk, 1, sizeof(chunk), stream);
    int exit_status;
    if (ferror(stream))
        exit_status = spvd_complain("cannot read %s: %s", name, strerror(errno));
    else if (fflush(copy) != 0 || ferror(copy))
        exit_status =
            spvd_complain("cannot keep %s in a temporary file: %s", name, strerror(errno));
    else
        exit_status = import_file(ctl, name, fileno(copy));
    fclose(copy);
    return exit_status;
}

int ctl_import(struct ctl *ctl)
{
    const char *path = ctl->operands[0];
    if (strcmp(path, "-") == 0)
        return import_stream(ctl, "standard input", stdin);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return spvd_complain("cannot read %s: %s", path, strerror(errno));
    struct stat file;
    const int exit_status = fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode)
                                ? import_file(ctl, path, fileno(stream))
                                : import_stream(ctl, path, stream);
    fclose(stream);
    return exit_status;
}
