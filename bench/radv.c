/* How much longer a hardware driver takes to compile our output than the original. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/corpus/radv.h"

/* The first round pays for the pages of a new process. */
#define ROUNDS 3
/* A few modules take minutes as they are. Ours adds least to those, so leaving them out flatters
 * nothing. */
#define MOST_ORIGINAL_SECONDS 2

static const char *const pass_lists[] = { SPVD_DEFAULT_PASSES, CORPUS_FIVE_PASSES };

struct figures {
    double *time_ratios, *size_ratios;
    double seconds, original_seconds;
    size_t count;
};

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof(*values), compare_doubles);
    return values[(size_t)(share * (double)count)];
}

static void measure(struct gpu *gpu, struct corpus *corpus, struct radv_shader *shader,
                    struct figures *all)
{
    double original = 0;
    for (size_t i = 0; i < ARRAY_LEN(pass_lists); i++) {
        const struct spvd_product *ours = &shader->product;
        if (!corpus_instrument(corpus, *SPVD_REQUEST(.passes = pass_lists[i]), &shader->product))
            test_fail("the passes refuse a valid module");
        shader->most_seconds = MOST_ORIGINAL_SECONDS;
        if (i == 0)
            original = radv_compile(gpu, shader, corpus->code, corpus->code_size, ROUNDS);
        shader->most_seconds = 0;
        if (original < 0 || ours->unchanged)
            continue;
        double seconds = radv_compile(gpu, shader, ours->code, ours->code_size, ROUNDS);
        if (seconds < 0)
            test_fail("%s: RADV compiles the original, but not ours", corpus->path);

        struct figures *figures = &all[i];
        figures->time_ratios[figures->count] = seconds / original;
        figures->size_ratios[figures->count++] =
            (double)ours->code_size / (double)corpus->code_size;
        figures->seconds += seconds;
        figures->original_seconds += original;
    }
}

static void print_figures(const char *passes, struct figures *figures)
{
    if (figures->count > 0)
        printf("%-34s %7zu %6.2fx %6.2fx %6.2fx %9.1f %6.2fx\n", passes, figures->count,
               quantile(figures->time_ratios, figures->count, 0.5),
               quantile(figures->time_ratios, figures->count, 0.9),
               figures->seconds / figures->original_seconds,
               1e3 * figures->original_seconds / (double)figures->count,
               quantile(figures->size_ratios, figures->count, 0.5));
}

int main(void)
{
    struct gpu gpu;
    struct corpus corpus;
    struct figures figures[ARRAY_LEN(pass_lists)] = { 0 };
    radv_open(&gpu);
    corpus_open(&corpus);
    for (size_t i = 0; i < ARRAY_LEN(figures); i++) {
        figures[i].time_ratios = test_alloc(corpus.path_count, sizeof(double));
        figures[i].size_ratios = test_alloc(corpus.path_count, sizeof(double));
    }
    while (corpus_next(&corpus)) {
        struct radv_shader shader = { 0 };
        shader.stage = radv_stage(&corpus, &shader.entry_point);
        if (shader.stage == VK_SHADER_STAGE_COMPUTE_BIT)
            measure(&gpu, &corpus, &shader, figures);
    }
    corpus_close(&corpus);
    gpu_close(&gpu);

    puts(
        "RADV's CPU time to compile a compute shader that the passes changed, over the original's");
    printf("%-34s %7s %7s %7s %7s %9s %7s\n", "passes", "shaders", "median", "p90", "sum",
           "before ms", "size");
    for (size_t i = 0; i < ARRAY_LEN(figures); i++) {
        print_figures(pass_lists[i], &figures[i]);
        free(figures[i].time_ratios);
        free(figures[i].size_ratios);
    }
    return EXIT_SUCCESS;
}
