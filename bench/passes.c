/* The passes' throughput on one thread, without validation, beside SPIRV-Tools' bare parser. A row
 * for each folder in the corpus. */
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/corpus/corpus.h"

#define ROUNDS 5

static const char *const pass_lists[] = { "index,track", CORPUS_FIVE_PASSES };

struct figures {
    char folder[32];
    size_t modules, bytes, output_bytes, sites, unchecked;
    double parse_seconds, pass_seconds[ARRAY_LEN(pass_lists)];
};

struct module {
    uint32_t *code;
    size_t size;
    double parse_seconds, pass_seconds[ARRAY_LEN(pass_lists)];
};

static spv_result_t on_header(void *user, spv_endianness_t order, uint32_t magic, uint32_t version,
                              uint32_t generator, uint32_t bound, uint32_t schema)
{
    (void)user, (void)order, (void)magic, (void)version, (void)generator, (void)bound, (void)schema;
    return SPV_SUCCESS;
}

static spv_result_t on_instruction(void *user, const spv_parsed_instruction_t *inst)
{
    (void)user, (void)inst;
    return SPV_SUCCESS;
}

static void keep_least(double *least, double start)
{
    double seconds = test_seconds() - start;
    *least = *least > 0 ? MIN(*least, seconds) : seconds;
}

/* Returns false for a module that the parser or the passes refuse. */
static bool measure(spv_context context, struct spvd_arena *arena, struct module *module,
                    struct spvd_product *product)
{
    double start = test_seconds();
    if (spvBinaryParse(context, NULL, module->code, module->size / 4, on_header, on_instruction,
                       NULL) != SPV_SUCCESS)
        return false;
    keep_least(&module->parse_seconds, start);
    for (size_t i = 0; i < ARRAY_LEN(pass_lists); i++) {
        const struct spvd_request *request =
            SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .code = module->code,
                         .code_size = module->size, .passes = pass_lists[i]);
        start = test_seconds();
        spvd_arena_reset(arena);
        if (spvd_passes_run(request, 1, arena, product, NULL) < 0)
            return false;
        keep_least(&module->pass_seconds[i], start);
    }
    return true;
}

static void add(struct figures *figures, const struct module *module,
                const struct spvd_product *product)
{
    figures->modules++;
    figures->bytes += module->size;
    figures->output_bytes += product->code_size;
    figures->sites += product->sites->sites.count;
    figures->unchecked += product->sites->unchecked.count;
    figures->parse_seconds += module->parse_seconds;
    for (size_t i = 0; i < ARRAY_LEN(pass_lists); i++)
        figures->pass_seconds[i] += module->pass_seconds[i];
}

static void print(const struct figures *figures)
{
    if (figures->modules == 0)
        return;
    double megabytes = (double)figures->bytes / 1e6;
    printf("%-12s %7zu %6.1f %11.0f", figures->folder, figures->modules, megabytes,
           megabytes / figures->parse_seconds);
    for (size_t i = 0; i < ARRAY_LEN(pass_lists); i++)
        printf(" %7.0f %5.2fx", megabytes / figures->pass_seconds[i],
               figures->parse_seconds / figures->pass_seconds[i]);
    printf(" %6.2fx %7zu %9zu\n", (double)figures->output_bytes / (double)figures->bytes,
           figures->sites, figures->unchecked);
}

static void name_folder(const char *path, char *name, size_t size)
{
    const char *corpus = getenv("SPVD_CORPUS");
    const char *inside = corpus ? path + strlen(corpus) : "";
    inside += strspn(inside, "/");
    snprintf(name, size, "%.*s", strchr(inside, '/') ? (int)strcspn(inside, "/") : 0, inside);
}

int main(void)
{
    size_t count;
    char **paths = test_corpus_paths(&count);
    struct module *modules = test_alloc(count, sizeof(*modules));
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    struct spvd_arena arena = { .limit = (size_t)1 << 30 };
    struct spvd_product product;
    for (size_t i = 0; i < count; i++)
        modules[i].code = test_read_file(paths[i], &modules[i].size);
    /* Round after round over them all, so that no module is timed with its branches learnt. */
    for (int round = 1; round < ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            measure(context, &arena, &modules[i], &product);

    printf("Throughput in MB/s, and over that of spvBinaryParse; the best of %d for each module\n",
           ROUNDS);
    printf("%-12s %7s %6s %11s %14s %14s %7s %7s %9s\n", "", "modules", "MB", "the parser",
           "index,track", "five passes", "growth", "sites", "unchecked");
    struct figures all = { .folder = "all" }, part = { 0 };
    for (size_t i = 0; i < count; i++) {
        struct figures next = { 0 };
        name_folder(paths[i], next.folder, sizeof(next.folder));
        if (strcmp(next.folder, part.folder) != 0) {
            print(&part);
            part = next;
        }
        if (measure(context, &arena, &modules[i], &product)) {
            add(&all, &modules[i], &product);
            add(&part, &modules[i], &product);
        }
        free(modules[i].code);
    }
    if (*part.folder)
        print(&part);
    print(&all);

    spvd_arena_free(&arena);
    spvContextDestroy(context);
    free(modules);
    test_free_paths(paths);
    return EXIT_SUCCESS;
}
