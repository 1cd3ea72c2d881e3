/* RADV compiles the output of each pass, and of all, wherever it compiles the original. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/corpus/radv.h"

static const char *const pass_lists[] = { CORPUS_FIVE_PASSES, "index",  "track",           "bounds",
                                          "address",          "printf", CORPUS_EVERY_CHECK };

enum verdict { ACCEPTED, ORIGINAL_REFUSED, OURS_REFUSED, VERDICT_COUNT };

static enum verdict try_module(struct gpu *gpu, struct corpus *corpus, struct radv_shader *shader)
{
    for (size_t i = 0; i < ARRAY_LEN(pass_lists); i++) {
        const struct spvd_product *ours = &shader->product;
        if (!corpus_instrument(corpus, *SPVD_REQUEST(.passes = pass_lists[i]), &shader->product))
            return OURS_REFUSED;
        if (i == 0 && radv_compile(gpu, shader, corpus->code, corpus->code_size, 1) < 0)
            return ORIGINAL_REFUSED;
        if (!ours->unchanged && radv_compile(gpu, shader, ours->code, ours->code_size, 1) < 0) {
            printf("%s: %s: RADV compiles the original, but not ours\n", corpus->path,
                   pass_lists[i]);
            return OURS_REFUSED;
        }
    }
    return ACCEPTED;
}

int main(void)
{
    struct gpu gpu;
    struct corpus corpus;
    size_t verdicts[VERDICT_COUNT] = { 0 }, other_stages = 0;
    radv_open(&gpu);
    for (corpus_open(&corpus); corpus_next(&corpus);) {
        struct radv_shader shader = { 0 };
        shader.stage = radv_stage(&corpus, &shader.entry_point);
        if (shader.stage != 0)
            verdicts[try_module(&gpu, &corpus, &shader)]++;
        else
            other_stages++;
    }
    corpus_close(&corpus);
    gpu_close(&gpu);

    printf("%zu accepted, %zu refused; RADV refuses %zu originals; %zu are of other stages\n",
           verdicts[ACCEPTED], verdicts[OURS_REFUSED], verdicts[ORIGINAL_REFUSED], other_stages);
    return verdicts[ACCEPTED] > 0 && verdicts[OURS_REFUSED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
