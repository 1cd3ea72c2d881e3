#include "tests/corpus/corpus.h"

#include <stdio.h>
#include <stdlib.h>

#define ARENA_LIMIT ((size_t)1 << 30)
#define SHADER_ID 0x0123456789abcdefu

void corpus_open(struct corpus *corpus)
{
    const char *step = getenv("SPVD_CORPUS_STEP");
    *corpus = (struct corpus){ .arena = { .limit = ARENA_LIMIT } };
    corpus->step = step ? MAX(strtoul(step, NULL, 10), 1) : 1;
    corpus->paths = test_corpus_paths(&corpus->path_count);
    corpus->validator = validator_create();
    if (!corpus->validator)
        test_fail("out of memory");
    setvbuf(stdout, NULL, _IOLBF, 0);
}

static int run_passes(struct corpus *corpus, struct spvd_request *request, struct spvd_product *out,
                      struct spvd_error *error)
{
    request->struct_size = sizeof(*request);
    request->flags |= request->root_kind == SPVD_ROOT_PUSH_DATA ? 0 : SPVD_REQUEST_REFLECT_LAYOUT;
    request->code = corpus->code;
    request->code_size = corpus->code_size;
    return spvd_passes_run(request, SHADER_ID, &corpus->arena, out, error);
}

bool corpus_instrument(struct corpus *corpus, struct spvd_request request, struct spvd_product *out)
{
    struct spvd_error error;
    if (run_passes(corpus, &request, out, &error) < 0) {
        printf("%s: %s: %s\n", corpus->path, request.passes, error.message);
        return false;
    }
    if (spvd_site_table_check(out->sites, out->sites->size) < 0) {
        printf("%s: %s: the site table is malformed\n", corpus->path, request.passes);
        return false;
    }
    return true;
}

bool corpus_next(struct corpus *corpus)
{
    while (corpus->next < corpus->path_count) {
        spvd_arena_reset(&corpus->arena);
        free(corpus->code);
        corpus->path = corpus->paths[corpus->next];
        corpus->code = test_read_file(corpus->path, &corpus->code_size);
        corpus->next += corpus->step;

        struct spvd_error error;
        if (validator_accepts(corpus->validator, corpus->code, corpus->code_size, &error)) {
            corpus->valid++;
            return true;
        }
        corpus->invalid++;
        struct spvd_product product;
        run_passes(corpus, SPVD_REQUEST(.passes = CORPUS_FIVE_PASSES), &product, &error);
    }
    return false;
}

void corpus_close(struct corpus *corpus)
{
    if (corpus->valid == 0)
        test_fail("none of %zu modules is valid", corpus->invalid);
    spvd_arena_free(&corpus->arena);
    free(corpus->code);
    test_free_paths(corpus->paths);
    validator_destroy(corpus->validator);
}
