#include <spvd/sites.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "client/ctl/parallel.h"
#include "client/ctl/request.h"
#include "common/files.h"

struct outcome {
    int status;
    uint32_t flags;
    uint32_t sites, unchecked;
    struct spvd_hash_text key;
    char *message; /* the error, the warning, or NULL */
};

struct batch {
    const struct ctl *ctl;
    const char *input;
    bool is_folder;
    struct spvd_paths found;
    struct outcome *outcomes;
    size_t changed, unchanged, cached, failed, sites, unchecked;
    bool wrong_call;
};

static const char *input_at(const struct batch *batch, size_t item)
{
    return batch->is_folder ? batch->found.items[item] : batch->input;
}

static int write_output(const struct batch *batch, const char *input,
                        const struct spvd_result *result, struct spvd_error *error)
{
    const char *below = batch->is_folder ? input + strlen(batch->input) : "";
    char *path;
    if (asprintf(&path, "%s%s%s", batch->ctl->output, *below && *below != '/' ? "/" : "", below) <
        0)
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    int r = spvd_make_parents(path, 0777);
    if (r == 0)
        r = spvd_file_write(
            path, SPVD_MODE_USUAL,
            (struct spvd_bytes){ spvd_result_code(result), spvd_result_code_size(result) });
    if (r < 0)
        spvd_error_format(error, "cannot write %s: %s", path, strerror(-r));
    free(path);
    return r < 0 ? SPVD_ERROR_LIMIT : SPVD_OK;
}

static bool instrument_one(void *user, size_t item)
{
    struct batch *batch = user;
    struct outcome *outcome = &batch->outcomes[item];
    const char *input = input_at(batch, item);
    struct spvd_result *result = NULL;
    struct spvd_error error;
    outcome->status = ctl_request_send(batch->ctl, input, &result, &error);
    if (outcome->status == SPVD_OK)
        outcome->status = write_output(batch, input, result, &error);

    const char *message = error.message;
    if (outcome->status == SPVD_OK) {
        outcome->flags = spvd_result_flags(result);
        outcome->sites = spvd_result_sites(result)->sites.count;
        outcome->unchecked = spvd_result_sites(result)->unchecked.count;
        outcome->key = spvd_hash_hex(spvd_result_key(result));
        message = spvd_result_warning(result);
    }
    outcome->message = message ? strdup(message) : NULL;
    spvd_result_free(result);
    /* An unknown pass would fail the same way for every other module. */
    return outcome->status != SPVD_ERROR_ARGUMENT;
}

static void print_json(const char *input, const struct outcome *outcome)
{
    bool failed = outcome->status < 0;
    const char *success = outcome->flags & SPVD_RESULT_UNCHANGED ? "unchanged" : "ok";
    json_t *line = json_pack(
        "{s:o, s:s, s:b, s:b, s:s?, s:I, s:I}", "input", ctl_json_text(input), "status",
        failed ? "error" : success, "cached", outcome->flags & SPVD_RESULT_CACHED, "validated",
        outcome->flags & SPVD_RESULT_VALIDATED, "key", failed ? NULL : outcome->key.text, "sites",
        (json_int_t)outcome->sites, "unchecked", (json_int_t)outcome->unchecked);
    if (outcome->message)
        json_object_set_new(line, failed ? "error" : "warning", ctl_json_text(outcome->message));
    ctl_print_json(line);
}

static void report_one(void *user, size_t item)
{
    struct batch *batch = user;
    struct outcome *outcome = &batch->outcomes[item];
    const char *input = input_at(batch, item);
    if (batch->ctl->json)
        print_json(input, outcome);
    else if (outcome->message && !batch->wrong_call)
        spvd_complain("%s: %s%s", input, outcome->status < 0 ? "" : "warning: ", outcome->message);
    free(outcome->message);

    batch->wrong_call |= outcome->status == SPVD_ERROR_ARGUMENT;
    if (outcome->status < 0)
        batch->failed++;
    else if (outcome->flags & SPVD_RESULT_UNCHANGED)
        batch->unchanged++;
    else
        batch->changed++;
    batch->cached += (outcome->flags & SPVD_RESULT_CACHED) != 0;
    batch->sites += outcome->sites;
    batch->unchecked += outcome->unchecked;
}

/* An output folder inside the input's holds the last run's results, which are no input. */
static void drop_earlier_outputs(struct batch *batch)
{
    char *input = realpath(batch->input, NULL);
    char *output = realpath(batch->ctl->output, NULL);
    size_t length = input ? strlen(input) : 0;
    if (input && output && strncmp(output, input, length) == 0 && output[length] == '/') {
        const char *inner = output + length + 1;
        size_t kept = 0;
        for (size_t i = 0; i < batch->found.count; i++) {
            char *path = batch->found.items[i];
            const char *below = path + strlen(batch->input);
            below += strspn(below, "/");
            if (strncmp(below, inner, strlen(inner)) == 0 && below[strlen(inner)] == '/')
                free(path);
            else
                batch->found.items[kept++] = path;
        }
        batch->found.count = kept;
    }
    free(input);
    free(output);
}

static int find_inputs(struct batch *batch)
{
    struct stat file;
    batch->is_folder = stat(batch->input, &file) == 0 && S_ISDIR(file.st_mode);
    if (!batch->is_folder)
        return EXIT_SUCCESS;
    int r = spvd_find_modules(batch->input, &batch->found);
    if (r < 0)
        return spvd_complain("cannot search %s: %s", batch->input, strerror(-r));
    drop_earlier_outputs(batch);
    return batch->found.count > 0 ? EXIT_SUCCESS
                                  : spvd_complain("there is no *.spv under %s", batch->input);
}

static int run_batch(struct batch *batch)
{
    const struct ctl_work work = { .count = batch->is_folder ? batch->found.count : 1,
                                   .user = batch,
                                   .run = instrument_one,
                                   .report = report_one };
    batch->outcomes = calloc(work.count + 1, sizeof(*batch->outcomes));
    size_t done = batch->outcomes ? ctl_run_parallel(&work) : 0;
    free(batch->outcomes);
    if (done == 0)
        return spvd_complain("out of memory");
    if (batch->wrong_call)
        return SPVD_EXIT_USAGE;
    if (!batch->ctl->json && batch->failed < done)
        fprintf(stderr,
                "%zu instrumented, %zu unchanged, %zu failed; %zu from the cache; "
                "%zu sites checked, %zu unchecked\n",
                batch->changed, batch->unchanged, batch->failed, batch->cached, batch->sites,
                batch->unchecked);
    return batch->failed > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int ctl_instrument(struct ctl *ctl)
{
    if (ctl_check_output(&ctl->connection, ctl->output) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    struct batch batch = { .ctl = ctl, .input = ctl->operands[0] };
    int exit_status = ctl->output ? find_inputs(&batch) : SPVD_WRONG_CALL("-o OUT is missing");
    if (exit_status == EXIT_SUCCESS)
        exit_status = run_batch(&batch);
    spvd_paths_free(&batch.found);
    return exit_status;
}
