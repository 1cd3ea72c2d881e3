/* test-corpus-values [PASSES]: nan, uninit and diverge, or those passes, on each entry point, as
 * the layer asks for them. The output is valid, and few of the sites are unchecked. */
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/stages.h"
#include "tests/corpus/corpus.h"

#define MOST_UNCHECKED 0.01
#define MOST_REASONS 64

struct totals {
    size_t checked, unchecked, entry_points, failures;
    struct reason {
        char text[160];
        size_t count;
    } reasons[MOST_REASONS];
};

static void count_reason(struct totals *totals, const char *opcode, const char *why)
{
    struct reason wanted = { 0 }, *reason = totals->reasons;
    snprintf(wanted.text, sizeof(wanted.text), "%s: %s", opcode, why);
    while (reason < totals->reasons + MOST_REASONS - 1 && reason->count &&
           strcmp(reason->text, wanted.text) != 0)
        reason++;
    wanted.count = reason->count + 1;
    *reason = wanted;
}

static uint32_t stage_of(uint32_t model)
{
    for (unsigned bit = 0; bit < SPVD_STAGE_BITS; bit++)
        if (spvd_stage_model(bit) == model)
            return 1u << bit;
    return 0;
}

static bool holds(struct corpus *corpus, const char *passes, const uint32_t *entry,
                  struct totals *totals)
{
    const struct spvd_request request = {
        .passes = passes,
        .flags = SPVD_REQUEST_SUBGROUP_BALLOTS | SPVD_REQUEST_SUBGROUP_ARITHMETIC |
                 SPVD_REQUEST_WHOLE_LOOPS,
        .entry_point = (const char *)(entry + 3),
        .entry_stages = stage_of(entry[1]),
    };
    struct spvd_product product;
    struct spvd_error error;
    if (!corpus_instrument(corpus, request, &product))
        return false;
    if (!validator_accepts(corpus->validator, product.code, product.code_size, &error)) {
        printf("%s: %s: the output is invalid: %.600s\n", corpus->path, request.entry_point,
               error.message);
        return false;
    }
    const struct spvd_site_table *table = product.sites;
    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_unchecked_at(table, i)); i++)
        count_reason(totals, spvd_site_string(table, site->opcode),
                     spvd_site_string(table, site->reason));
    if (table->unchecked.count)
        printf("%s: %s: %u unchecked\n", corpus->path, request.entry_point, table->unchecked.count);
    totals->checked += table->sites.count;
    totals->unchecked += table->unchecked.count;
    return true;
}

int main(int argc, char **argv)
{
    const char *passes = argc > 1 ? argv[1] : "nan,uninit,diverge";
    static struct totals totals;
    struct corpus corpus = { 0 };
    for (corpus_open(&corpus); corpus_next(&corpus);) {
        const uint32_t *inst = corpus.code + 5, *end = corpus.code + corpus.code_size / 4;
        for (; corpus.code[0] == SpvMagicNumber && inst < end; inst += *inst >> SpvWordCountShift) {
            if ((*inst & SpvOpCodeMask) != SpvOpEntryPoint)
                continue;
            totals.entry_points++;
            totals.failures += !holds(&corpus, passes, inst, &totals);
        }
    }
    corpus_close(&corpus);

    for (size_t i = 0; i < MOST_REASONS && totals.reasons[i].count; i++)
        printf("%8zu %s\n", totals.reasons[i].count, totals.reasons[i].text);
    size_t sites = totals.checked + totals.unchecked;
    double share = (double)totals.unchecked / (double)MAX(sites, 1);
    printf("%zu of %zu entry points failed, in %zu valid modules\n", totals.failures,
           totals.entry_points, corpus.valid);
    printf("%zu of %zu sites are unchecked: %.3f%%\n", totals.unchecked, sites, 100 * share);
    /* The project's own shaders are made to be awkward, so their share says nothing. */
    const char *folder = getenv("SPVD_CORPUS");
    bool few = !folder || !*folder || share <= MOST_UNCHECKED;
    return totals.failures == 0 && sites > 0 && few ? EXIT_SUCCESS : EXIT_FAILURE;
}
