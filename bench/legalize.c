/* The time of legalize over the corpus, beside that of reading each module and running no pass. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/corpus/corpus.h"

#define ROUNDS 9

struct total {
    const char *name;
    size_t modules, bytes, output_bytes;
    double reading, legalizing;
};

static double least_seconds(struct corpus *corpus, const char *passes, struct spvd_product *out)
{
    double least = 0;
    for (int round = 0; round < ROUNDS; round++) {
        spvd_arena_reset(&corpus->arena);
        double start = test_seconds();
        if (!corpus_instrument(corpus, *SPVD_REQUEST(.passes = passes), out))
            test_fail("the passes failed");
        double seconds = test_seconds() - start;
        least = round ? MIN(least, seconds) : seconds;
    }
    return least;
}

int main(void)
{
    struct total totals[] = { { .name = "nothing to do" },
                              { .name = "only listed" },
                              { .name = "rewritten" } };
    struct corpus corpus;
    for (corpus_open(&corpus); corpus_next(&corpus);) {
        struct spvd_product out;
        double reading = least_seconds(&corpus, "", &out);
        double legalizing = least_seconds(&corpus, "legalize", &out);
        struct total *total = &totals[out.unchanged ? out.sites->unchecked.count != 0 : 2];
        total->modules++;
        total->bytes += corpus.code_size;
        total->output_bytes += out.code_size;
        total->reading += reading;
        total->legalizing += legalizing;
    }
    corpus_close(&corpus);

    printf("%-14s %8s %14s %14s %12s\n", "modules with", "count", "no pass, MB/s", "legalize, MB/s",
           "size, times");
    for (size_t i = 0; i < ARRAY_LEN(totals); i++)
        if (totals[i].modules)
            printf("%-14s %8zu %14.0f %14.0f %12.2f\n", totals[i].name, totals[i].modules,
                   (double)totals[i].bytes / totals[i].reading / 1e6,
                   (double)totals[i].bytes / totals[i].legalizing / 1e6,
                   (double)totals[i].output_bytes / (double)totals[i].bytes);
    return EXIT_SUCCESS;
}
