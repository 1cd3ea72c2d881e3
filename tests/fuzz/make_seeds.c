/* make-seeds FOLDER: fills FOLDER/TARGET for each target that reads bytes, from the tests' shaders
 * and with the project's own writers. */
#include <spvd/shim.h>
#include <stdlib.h>

#include "client/ctl/archive.h"
#include "ipc/hotmap.h"
#include "ipc/message.h"
#include "ipc/request.h"
#include "ipc/result.h"
#include "passes/passes.h"
#include "tests/fuzz/modules.h"
#include "tests/support/support.h"

#define FAULT_SLOTS 4
#define OUTPUT_WORDS 256
#define PRINTF_WORDS 16
/* For the targets that do not look into a module, a little of it will do. */
#define EXCERPT_SIZE 20

struct sample {
    const char *folder, *name;
    struct spvd_bytes excerpt;
    const struct spvd_site_table *table;
    struct spvd_buffer parameters, result;
};

static char *seed_path(const struct sample *sample, const char *target, const char *suffix)
{
    char *path = test_format("%s/%s/%s.%s", sample->folder, target, sample->name, suffix);
    if (spvd_make_parents(path, 0777) < 0)
        test_fail("cannot make the folder of %s", path);
    return path;
}

/* Frees the seed. */
static void save(const struct sample *sample, const char *target, const char *suffix,
                 struct spvd_buffer seed)
{
    char *path = seed_path(sample, target, suffix);
    test_write_file(path, seed.data, seed.size);
    spvd_buffer_free(&seed);
    free(path);
}

static void save_frame(const struct sample *sample, const char *suffix, struct spvd_message message)
{
    struct spvd_frame frame;
    spvd_frame_encode(&message, &frame);
    spvd_buffer_append(&frame.head, frame.tail.data, frame.tail.size);
    save(sample, "frames", suffix, frame.head);
}

static void save_frames(const struct sample *sample)
{
    const struct spvd_bytes result = spvd_buffer_bytes(&sample->result);
    const struct spvd_hash key = spvd_hash_of(result);
    save_frame(sample, "request",
               (struct spvd_message){ .type = SPVD_MESSAGE_INSTRUMENT,
                                      .id = 1,
                                      .map = SPVD_NO_HOT_MAP,
                                      .parameters = spvd_buffer_bytes(&sample->parameters),
                                      .body = sample->excerpt });
    save_frame(sample, "reply",
               (struct spvd_message){
                   .type = SPVD_MESSAGE_REPLY, .key = spvd_hash_bytes(&key), .body = result });

    struct spvd_hotmap map;
    struct spvd_buffer seed = { 0 };
    if (spvd_hotmap_create(SPVD_HOTMAP_MIN_SIZE, 2, key, &map) < 0)
        test_fail("cannot make a hot map");
    spvd_hotmap_publish(&map, &key, result);
    spvd_buffer_append(&seed, map.header, map.used);
    spvd_hotmap_close(&map);
    save(sample, "frames", "map", seed);
}

static void save_import(const struct sample *sample)
{
    char *path = seed_path(sample, "imports", "requests");
    const struct ctl_archived request = { spvd_buffer_bytes(&sample->parameters),
                                          sample->excerpt,
                                          { "game\0other.exe", sizeof("game\0other.exe") } };
    struct spvd_new_file file;
    spvd_new_file_begin(&file, path, SPVD_MODE_USUAL);
    ctl_archive_begin(&file);
    ctl_archive_add(&file, request);
    ctl_archive_add(&file, request);
    ctl_archive_end(&file, 2);
    if (spvd_new_file_finish(&file, true) < 0)
        test_fail("cannot write %s", path);
    free(path);
}

/* A fault, and a printf or a use, for each of the first sites. */
static void save_records(const struct sample *sample)
{
    uint32_t memory[OUTPUT_WORDS];
    spvd_output_init(memory, sizeof(memory), FAULT_SLOTS);
    struct spvd_output *output = (struct spvd_output *)memory;
    struct spvd_fault_record *faults = (struct spvd_fault_record *)(output + 1);
    for (uint32_t i = 0; i < MIN(sample->table->sites.count, FAULT_SLOTS); i++) {
        const struct spvd_record_source source = { 1, { 1, 0 }, i, i, { 7, 8, 9 } };
        faults[output->faults++] =
            (struct spvd_fault_record){ source, { 9, 1, (i + 3) % 4, 0, 4, 1 }, 1, i };
        const bool prints = spvd_site_at(sample->table, i)->checks & SPVD_CHECK_PRINTF;
        const uint32_t kind = prints ? SPVD_LOG_PRINTF : SPVD_LOG_USE;
        const uint32_t length = sizeof(struct spvd_log_record) / 4 + (prints ? PRINTF_WORDS : 1);
        const struct spvd_log_record record = { kind << SPVD_LOG_KIND_SHIFT | length, source };
        memcpy((uint32_t *)(faults + FAULT_SLOTS) + output->log_used, &record, sizeof(record));
        output->log_used += length;
    }
    struct spvd_buffer seed = { 0 };
    spvd_buffer_append(&seed, sample->table, sample->table->size);
    spvd_buffer_append(&seed, &(uint64_t){ 0 }, -seed.size % 8);
    spvd_buffer_append(&seed, memory, sizeof(memory));
    save(sample, "records", "output", seed);
}

static void save_formats(const struct sample *sample)
{
    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_site_at(sample->table, i)); i++) {
        if (!(site->checks & SPVD_CHECK_PRINTF))
            continue;
        const char *format = spvd_site_string(sample->table, site->format);
        struct spvd_buffer seed = { 0 };
        spvd_buffer_append(&seed, format, strlen(format) + 1);
        for (uint32_t k = 0; k < site->detail_count; k++)
            spvd_buffer_append(&seed, spvd_site_details(sample->table, site) + k, 3);
        char *suffix = test_format("%u", i);
        save(sample, "formats", suffix, seed);
        free(suffix);
    }
}

static void encode(struct sample *sample)
{
    struct spvd_request request = *SPVD_REQUEST(.entry_point = "main", .robustness = 1);
    request.bindings = spvd_binding_at(sample->table, 0);
    request.binding_count = sample->table->bindings.count;
    const struct spvd_result_parts parts = { .sites = { sample->table, sample->table->size },
                                             .code = sample->excerpt,
                                             .warning = sample->name };
    if (spvd_parameters_encode(&request, &sample->parameters, NULL) < 0 ||
        !spvd_result_encode(&parts, &sample->result))
        test_fail("cannot encode %s", sample->name);
}

static void save_seeds(const char *folder, const char *path)
{
    struct spvd_buffer module = { 0 };
    if (spvd_file_read(path, SPVD_MAX_CODE_SIZE, &module) < 0 || module.size < EXCERPT_SIZE)
        test_fail("cannot read a module from %s", path);
    uint32_t *words = (uint32_t *)module.data;
    words[OPTIONS_WORD] = words[OMITTED_PASSES_WORD] = 0;

    struct sample sample = { folder, strrchr(path, '/') + 1, .excerpt = { words, EXCERPT_SIZE } };
    struct spvd_arena arena = { .limit = SIZE_MAX };
    struct spvd_product product;
    /* Only the default checks have a summary. */
    const char *passes = module.size / 4 % 3 ? "all,track" : SPVD_DEFAULT_PASSES;
    if (spvd_passes_run(SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT | SPVD_REQUEST_SUMMARY,
                                     .code = words, .code_size = module.size, .passes = passes),
                        1, &arena, &product, NULL) == SPVD_OK) {
        sample.table = product.sites;
        encode(&sample);
        save_frames(&sample);
        save_import(&sample);
        save_records(&sample);
        save_formats(&sample);
    }
    struct spvd_buffer copy = { 0 };
    spvd_buffer_append(&copy, module.data, module.size);
    save(&sample, "module_names", "seed", copy);
    /* The size stands for any number, so that the seeds reach the other options too. */
    words[OPTIONS_WORD] = (uint32_t)module.size * 2654435761u;
    save(&sample, "modules", "seed", module);
    spvd_buffer_free(&sample.parameters);
    spvd_buffer_free(&sample.result);
    spvd_arena_free(&arena);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        test_fail("usage: make-seeds FOLDER");
    size_t count;
    char **paths = test_corpus_paths(&count);
    for (size_t i = 0; i < count; i++)
        save_seeds(argv[1], paths[i]);
    test_free_paths(paths);
    return EXIT_SUCCESS;
}
