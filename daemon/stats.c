#include "daemon/stats.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/validator.h"
#include "ipc/request.h"

#define OWN_BINARY "/proc/self/exe"

static json_t *json_printable(const char *text)
{
    char *copy = strdup(text);
    json_t *string = copy ? json_string(spvd_make_printable(copy)) : NULL;
    free(copy);
    return string;
}

static json_t *hit_rate(uint64_t hits, uint64_t misses)
{
    return json_real((double)hits / (double)MAX(hits + misses, 1));
}

void stats_init(struct stats_sources *sources, const struct jobs *jobs,
                const struct clients *clients)
{
    *sources = (struct stats_sources){ jobs, clients, .started_ms = spvd_now_ms() };
    if (readlink(OWN_BINARY, sources->binary, sizeof(sources->binary) - 1) < 0)
        *sources->binary = '\0';
}

/* A program that runs cannot be written, so an upgrade always puts another file in its place. */
static bool was_replaced(const char *binary)
{
    struct stat running, named;
    return stat(OWN_BINARY, &running) == 0 &&
           (stat(binary, &named) < 0 || named.st_dev != running.st_dev ||
            named.st_ino != running.st_ino);
}

static void add_counters(json_t *stats, const struct stats_sources *sources,
                         const struct spvd_cache_usage *usage)
{
    const struct results *results = sources->jobs->results;
    const struct pool *pool = &sources->jobs->pool;
    const struct counters *counters = &results->counters;
    const uint64_t hits = counters->hot_hits + counters->served_hits + counters->joined;
    const struct {
        const char *name;
        uint64_t value;
    } numbers[] = {
        { "pid", (uint64_t)getpid() },
        { "uptime", (spvd_now_ms() - sources->started_ms) / 1000 },
        { "requests", hits + counters->misses },
        { "hits", hits },
        { "hot_hits", counters->hot_hits },
        { "joined", counters->joined },
        { "misses", counters->misses },
        { "errors", counters->errors },
        { "queue_full", counters->queue_full },
        { "jobs", counters->jobs },
        { "waited_ms", jobs_waited_ms(sources->jobs) },
        { "running", pool_busy_count(pool) },
        { "queued", sources->jobs->count - pool_busy_count(pool) },
        { "workers", pool->count },
        { "worker_deaths", counters->worker_deaths },
        { "connections", sources->clients->count },
        { "dropped_clients", sources->clients->dropped },
        { "entries", usage->entries },
        { "stale", usage->stale },
        { "bytes", usage->bytes },
        { "max_size", results->store.config->max_size },
        { "evictions", store_evictions(&results->store) },
        { "not_stored", results->store.not_stored },
        { "damaged", results->store.damaged },
        { "set_aside", results->store.set_aside },
        { "hot_entries", results->hot.map.header ? results->hot.map.entries : 0 },
        { "hot_bytes", results->hot.map.header ? results->hot.map.used : 0 },
    };
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
        json_object_set_new(stats, numbers[i].name, json_integer((json_int_t)numbers[i].value));
        if (strcmp(numbers[i].name, "misses") == 0)
            json_object_set_new(stats, "hit_rate", hit_rate(hits, counters->misses));
    }
}

json_t *stats_json(const struct stats_sources *sources, const struct spvd_cache_usage *usage)
{
    const struct results *results = sources->jobs->results;
    const struct config *config = results->store.config;
    const char *problem = results->store.problem.message;
    json_t *stats = json_pack(
        "{s:s, s:s, s:o, s:o, s:b, s:o, s:o, s:o}", "version", SPVD_VERSION, "identity",
        spvd_hash_hex(&results->identity).text, "validator", json_printable(validator_version()),
        "binary", json_printable(sources->binary), "binary_replaced", was_replaced(sources->binary),
        "log", json_printable(*config->log_file ? config->log_file : "standard error"), "cache",
        json_printable(config->cache), "store", json_printable(*problem ? problem : "ok"));
    add_counters(stats, sources, usage);
    return stats;
}

json_t *stats_settings_json(const struct config *config)
{
    json_t *settings = json_object();
    struct config_setting setting;
    for (size_t i = 0; config_setting(config, i, &setting); i++)
        json_object_set_new(settings, setting.name, json_printable(setting.value));
    return settings;
}

/* The source file, and the entry point if that tells more. */
static json_t *name_json(const char *source, const char *entry_point)
{
    const bool needs_both = *source && *entry_point && strcmp(entry_point, "main") != 0;
    struct spvd_error name;
    spvd_error_format(&name, "%s%s%s", source, needs_both ? ":" : "",
                      needs_both || !*source ? entry_point : "");
    return json_string(name.message);
}

static json_t *programs_json(struct spvd_bytes list)
{
    json_t *names = json_array();
    for (struct spvd_program program; spvd_programs_next(&list, &program);)
        json_array_append_new(names, json_string(program.name));
    return names;
}

json_t *stats_entry_json(const struct spvd_cache_row *row, const struct spvd_hash *identity)
{
    struct spvd_buffer bindings = { 0 };
    struct spvd_request request = { .passes = "?" };
    spvd_parameters_decode(row->parameters, &bindings, &request, NULL);
    struct spvd_error passes;
    spvd_error_format(&passes, "%s", request.passes);
    spvd_passes_shorten(passes.message);
    json_t *entry = json_pack(
        "{s:s, s:o, s:b, s:s, s:s, s:I, s:I, s:I, s:I, s:o}", "key", spvd_hash_hex(&row->key).text,
        "name",
        name_json(row->source, request.entry_point ? request.entry_point : row->entry_point),
        "current", spvd_hash_equal(&row->identity, identity), "identity",
        spvd_hash_hex(&row->identity).text, "passes", passes.message, "module_bytes",
        (json_int_t)row->module_size, "result_bytes", (json_int_t)row->result_size, "hits",
        (json_int_t)row->hits, "used", (json_int_t)(row->used_us / 1000000), "programs",
        programs_json(row->programs));
    spvd_buffer_free(&bindings);
    return entry;
}

json_t *stats_share_json(const struct spvd_cache_share *share)
{
    return json_pack("{s:o, s:I, s:I, s:I, s:I, s:o}", "program", json_printable(share->program),
                     "entries", (json_int_t)share->entries, "bytes", (json_int_t)share->bytes,
                     "hits", (json_int_t)share->hits, "misses", (json_int_t)share->misses,
                     "hit_rate", hit_rate(share->hits, share->misses));
}
