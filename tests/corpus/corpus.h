/* The valid modules of the corpus, one after another, and the passes run on them in this process.
 */
#ifndef SPVD_TESTS_CORPUS_H
#define SPVD_TESTS_CORPUS_H

#include "daemon/validator.h"
#include "passes/passes.h"
#include "tests/support/support.h"

#define CORPUS_FIVE_PASSES "address,bounds,index,printf,track"
#define CORPUS_EVERY_CHECK "all,cover,race,track"

struct corpus {
    /* The current module. */
    const char *path;
    uint32_t *code;
    size_t code_size;

    size_t valid, invalid; /* modules so far */
    struct validator *validator;

    struct spvd_arena arena;
    char **paths;
    size_t path_count, next, step;
};

/* $SPVD_CORPUS_STEP=N takes only every Nth module. */
void corpus_open(struct corpus *corpus);
/* Passes over invalid modules, once the passes have survived them. Frees the last products. */
bool corpus_next(struct corpus *corpus);
/* Fails the test if no module was valid. */
void corpus_close(struct corpus *corpus);

/* With the layout read from the module. Prints why it returns false. */
bool corpus_instrument(struct corpus *corpus, struct spvd_request request,
                       struct spvd_product *out);

#endif
