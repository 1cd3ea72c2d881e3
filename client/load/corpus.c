#include <math.h>
#include <spvd/sites.h>
#include <stdlib.h>

#include "client/load/load.h"
#include "common/clock.h"
#include "common/error.h"
#include "common/files.h"
#include "common/hash.h"

#define HEADER_SIZE (5 * sizeof(uint32_t))
#define MIN_PREPARING_SECONDS 2.0

uint64_t load_random(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return mixed ^ mixed >> 31;
}

static uint64_t fingerprint(const void *bytes, size_t size)
{
    const struct spvd_hash hash = spvd_hash_of((struct spvd_bytes){ bytes, size });
    return spvd_hash_prefix(&hash);
}

/* The site table after the shader's id, which is a hash of the request, and the code's size. */
uint64_t fingerprint_invariant(const struct spvd_result *result)
{
    const struct spvd_site_table *table = spvd_result_sites(result);
    const size_t skipped = offsetof(struct spvd_site_table, shader_layout_version);
    return fingerprint((const char *)table + skipped, table->size - skipped) +
           spvd_result_code_size(result);
}

uint64_t fingerprint_whole(const struct spvd_result *result)
{
    return (fingerprint(spvd_result_code(result), spvd_result_code_size(result)) +
            fingerprint_invariant(result) + spvd_result_sites(result)->shader_id) |
           1;
}

struct spvd_request corpus_request(const struct options *options, const struct module *module)
{
    return *SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .code = module->code.data,
                         .code_size = module->code.size, .passes = options->passes,
                         .validation = options->validation);
}

static int prepare_module(const struct options *options, struct spvd_client *client,
                          const char *path, struct module *out, struct spvd_error *error)
{
    struct spvd_buffer file = { 0 };
    int r = spvd_file_read(path, SPVD_MAX_CODE_SIZE, &file);
    /* The reader's buffer has room to spare, which thousands of modules would multiply. */
    if (r == 0)
        spvd_buffer_append(&out->code, file.data, file.size);
    spvd_buffer_free(&file);
    if (out->code.size < HEADER_SIZE)
        return SPVD_FAIL(error, SPVD_ERROR_MODULE, "%s", r < 0 ? strerror(-r) : "it is too short");

    const struct spvd_request request = corpus_request(options, out);
    struct spvd_result *result = NULL;
    int status = spvd_instrument(client, &request, &result, error);
    if (status == SPVD_OK) {
        out->whole = fingerprint_whole(result);
        out->invariant = fingerprint_invariant(result);
    }
    spvd_result_free(result);
    return status;
}

static bool is_about_the_module(int status)
{
    return status == SPVD_ERROR_MODULE || status == SPVD_ERROR_LAYOUT ||
           status == SPVD_ERROR_INVALID || status == SPVD_ERROR_LIMIT ||
           status == SPVD_ERROR_INTERNAL;
}

static int prepare_all(const struct options *options, struct spvd_client *client,
                       const struct spvd_paths *paths, struct corpus *out)
{
    const uint64_t end_ms =
        spvd_now_ms() + (uint64_t)(1000 * fmax(options->seconds, MIN_PREPARING_SECONDS));
    struct spvd_error error, first_refusal = { "" };
    double weight = 0;
    for (size_t i = 0; i < paths->count && spvd_now_ms() < end_ms; i++) {
        struct module *module = &out->modules[out->count];
        int status = prepare_module(options, client, paths->items[i], module, &error);
        if (status == SPVD_OK) {
            module->weight = weight += pow((double)++out->count, -options->skew);
            continue;
        }
        spvd_buffer_free(&module->code);
        if (!is_about_the_module(status))
            return spvd_complain("%s", error.message);
        if (out->refused++ == 0)
            spvd_error_format(&first_refusal, "%s: %s", paths->items[i], error.message);
    }
    out->unreached = paths->count - out->count - out->refused;
    if (out->refused > 0)
        spvd_complain("%zu modules are refused and left out, such as %s", out->refused,
                      first_refusal.message);
    return out->count > 0 ? EXIT_SUCCESS : spvd_complain("no module is left");
}

/* So that neither the popular modules nor those reached in time all come from one folder. */
static void shuffle(struct spvd_paths *paths, uint64_t seed)
{
    for (size_t i = paths->count; i > 1; i--) {
        const size_t other = (size_t)(load_random(&seed) % i);
        char *path = paths->items[other];
        paths->items[other] = paths->items[i - 1];
        paths->items[i - 1] = path;
    }
}

int corpus_prepare(const struct options *options, struct corpus *out)
{
    struct spvd_paths paths = { 0 };
    struct spvd_client *client = NULL;
    struct spvd_error error;
    int exit_status, r = spvd_find_modules(options->corpus, &paths);
    shuffle(&paths, options->seed);
    *out = (struct corpus){ .modules = calloc(paths.count + 1, sizeof(struct module)) };
    if (r < 0 || !out->modules)
        exit_status = spvd_complain("cannot search %s: %s", options->corpus, strerror(-r));
    else if (paths.count == 0)
        exit_status = spvd_complain("there is no *.spv under %s", options->corpus);
    else if (spvd_client_create(NULL, &client, &error) < 0)
        exit_status = spvd_complain("%s", error.message);
    else
        exit_status = prepare_all(options, client, &paths, out);
    spvd_client_destroy(client);
    spvd_paths_free(&paths);
    return exit_status;
}

void corpus_free(struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++)
        spvd_buffer_free(&corpus->modules[i].code);
    free(corpus->modules);
}
