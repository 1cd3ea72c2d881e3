/* RADV compiles the output of each pass, and of all, wherever it compiles the original. Arguments
 * name other lists of passes. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/corpus/radv.h"

static const char *const usual_lists[] = { CORPUS_FIVE_PASSES,
                                           "index",
                                           "track",
                                           "bounds",
                                           "address",
                                           "printf",
                                           CORPUS_EVERY_CHECK,
                                           "draw,mismatch,hazard,unwritten",
                                           NULL };

enum verdict { ACCEPTED, ORIGINAL_REFUSED, OURS_REFUSED, VERDICT_COUNT };

/* Some modules take many seconds, so the original is compiled only to excuse a failure. */
static enum verdict try_module(struct gpu *gpu, struct corpus *corpus, struct radv_shader *shader,
                               const char *const *lists)
{
    const struct spvd_product *ours = &shader->product;
    for (; *lists; lists++) {
        if (!corpus_instrument(corpus, *SPVD_REQUEST(.passes = *lists), &shader->product))
            return OURS_REFUSED;
        if (ours->unchanged || radv_compile(gpu, shader, ours->code, ours->code_size, 1) >= 0)
            continue;
        if (radv_compile(gpu, shader, corpus->code, corpus->code_size, 1) < 0)
            return ORIGINAL_REFUSED;
        printf("%s: %s: RADV compiles the original, but not ours\n", corpus->path, *lists);
        return OURS_REFUSED;
    }
    return ACCEPTED;
}

int main(int argc, const char **argv)
{
    struct gpu gpu;
    struct corpus corpus;
    size_t verdicts[VERDICT_COUNT] = { 0 }, other_stages = 0;
    radv_open(&gpu);
    for (corpus_open(&corpus); corpus_next(&corpus);) {
        struct radv_shader shader = { 0 };
        shader.stage = radv_stage(&corpus, &shader.entry_point);
        if (shader.stage != 0)
            verdicts[try_module(&gpu, &corpus, &shader, argc > 1 ? argv + 1 : usual_lists)]++;
        else
            other_stages++;
    }
    corpus_close(&corpus);
    gpu_close(&gpu);

    printf("%zu accepted, %zu refused; RADV refuses %zu originals; %zu are of other stages\n",
           verdicts[ACCEPTED], verdicts[OURS_REFUSED], verdicts[ORIGINAL_REFUSED], other_stages);
    return verdicts[ACCEPTED] > verdicts[ORIGINAL_REFUSED] && verdicts[OURS_REFUSED] == 0
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
