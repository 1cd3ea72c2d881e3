/* Each pass alone and all together: the output is valid, and every access is on one of the site
 * table's two lists, with its source line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/corpus/census.h"

#define FIVE_CHECKS                                                                                \
    (SPVD_CHECK_INDEX | SPVD_CHECK_BOUNDS | SPVD_CHECK_ADDRESS | SPVD_CHECK_PRINTF |               \
     SPVD_CHECK_TRACK)
/* Past any push-constant block that a device allows. */
#define ROOT_OFFSET 4096
#define MOST_UNCHECKED 0.001
/* The one shader of ours with an unchecked access: it goes through a descriptor heap. */
#define HEAP_SHADER "/legalize-untyped.spvasm.spv"

static const struct combination {
    const char *passes;
    uint32_t checks;
    uint32_t root_kind, flags, robustness;
} combinations[] = {
    { .passes = CORPUS_FIVE_PASSES, .checks = FIVE_CHECKS },
    { .passes = CORPUS_FIVE_PASSES,
      .checks = FIVE_CHECKS,
      .root_kind = SPVD_ROOT_PUSH_CONSTANT,
      .flags = SPVD_REQUEST_EARLY_FRAGMENT_TESTS,
      .robustness = SPVD_ROBUST_UNIFORM_BUFFERS | SPVD_ROBUST_STORAGE_TEXEL_BUFFERS },
    { .passes = "index,track", .checks = SPVD_CHECK_INDEX | SPVD_CHECK_TRACK },
    { .passes = "index", .checks = SPVD_CHECK_INDEX },
    { .passes = "track", .checks = SPVD_CHECK_TRACK },
    { .passes = "bounds", .checks = SPVD_CHECK_BOUNDS },
    { .passes = "address", .checks = SPVD_CHECK_ADDRESS },
    { .passes = "printf", .checks = SPVD_CHECK_PRINTF },
    { .passes = CORPUS_EVERY_CHECK, .checks = FIVE_CHECKS | SPVD_CHECK_IMAGE },
    { .passes = "image", .checks = SPVD_CHECK_IMAGE },
    { .passes = "local" },
    { .passes = "arith" },
    { .passes = "loop" },
    { .passes = "cover" },
};

struct subject {
    struct corpus corpus;
    struct census_access *accesses;
    size_t access_count;
    size_t unchecked; /* rows under all passes together, over all modules so far */
};

struct rows {
    int count;
    uint32_t line;
};

/* For each word of the module, the rows of the two lists that name it and this check. */
static struct rows *count_rows(const struct spvd_site_table *table, size_t word_count,
                               uint32_t check)
{
    struct rows *rows = test_alloc(word_count, sizeof(*rows));
    for (uint32_t i = 0; i < table->sites.count + table->unchecked.count; i++) {
        const struct spvd_site *site = i < table->sites.count
                                           ? spvd_site_at(table, i)
                                           : spvd_unchecked_at(table, i - table->sites.count);
        if (site->word_offset >= word_count)
            test_fail("a site lies past the end of its module");
        rows[site->word_offset].count += (site->checks & check) != 0;
        rows[site->word_offset].line = site->line;
    }
    return rows;
}

static bool is_all_listed(const struct subject *subject, const struct combination *combination,
                          const struct spvd_site_table *table, uint32_t check)
{
    struct rows *rows = count_rows(table, subject->corpus.code_size / 4, check);
    bool listed = true;
    for (size_t i = 0; listed && i < subject->access_count; i++) {
        const struct census_access *access = &subject->accesses[i];
        if (!(access->checks & check))
            continue;
        struct rows *found = &rows[access->word_offset];
        bool missing = found->count-- == 0;
        listed = !missing && (access->line == 0 || access->line == found->line);
        if (!listed)
            printf("%s: %s: for check %#x, opcode %u at word %u %s\n", subject->corpus.path,
                   combination->passes, check, access->opcode, access->word_offset,
                   missing ? "is on neither list" : "has the wrong line");
    }
    free(rows);
    return listed;
}

static bool count_unchecked(struct subject *subject, const struct spvd_site_table *table)
{
    const struct spvd_site *first = spvd_unchecked_at(table, 0);
    if (first)
        printf("%s: %u unchecked, first an %s: %s\n", subject->corpus.path, table->unchecked.count,
               spvd_site_string(table, first->opcode), spvd_site_string(table, first->reason));
    subject->unchecked += table->unchecked.count;
    for (uint32_t i = 0; i < table->unchecked.count; i++) {
        if (!*spvd_site_string(table, spvd_unchecked_at(table, i)->reason)) {
            printf("%s: an unchecked access has no reason\n", subject->corpus.path);
            return false;
        }
    }
    return true;
}

static bool holds(struct subject *subject, const struct combination *combination)
{
    bool pushed = combination->root_kind == SPVD_ROOT_PUSH_CONSTANT;
    struct spvd_request request = { .passes = combination->passes,
                                    .flags = combination->flags,
                                    .robustness = combination->robustness,
                                    .root_kind = combination->root_kind,
                                    .root_offset = pushed ? ROOT_OFFSET : 0 };
    struct spvd_product product;
    if (!corpus_instrument(&subject->corpus, request, &product))
        return false;

    struct spvd_error error;
    bool good =
        validator_accepts(subject->corpus.validator, product.code, product.code_size, &error);
    if (!good)
        printf("%s: %s%s: the output is invalid: %.600s\n", subject->corpus.path,
               combination->passes, pushed ? " with a pushed root" : "", error.message);

    for (uint32_t check = 1; good && check <= combination->checks; check <<= 1)
        if (check & combination->checks)
            good = is_all_listed(subject, combination, product.sites, check);
    return good && (combination != &combinations[0] || count_unchecked(subject, product.sites));
}

int main(void)
{
    struct subject subject = { 0 };
    size_t failures = 0, accesses = 0, heap_shaders = 0;
    for (corpus_open(&subject.corpus); corpus_next(&subject.corpus);) {
        subject.accesses = census_take(&subject.corpus, &subject.access_count);
        accesses += subject.access_count;
        heap_shaders += strstr(subject.corpus.path, HEAP_SHADER) != NULL;
        bool good = true;
        for (size_t i = 0; good && i < ARRAY_LEN(combinations); i++)
            good = holds(&subject, &combinations[i]);
        failures += !good;
        free(subject.accesses);
    }
    corpus_close(&subject.corpus);

    double share = (double)subject.unchecked / (double)MAX(accesses, 1);
    printf("%zu of %zu valid modules failed; %zu more are invalid\n", failures,
           subject.corpus.valid, subject.corpus.invalid);
    printf("%zu of %zu accesses are unchecked: %.4f%%\n", subject.unchecked, accesses, 100 * share);
    /* A corpus too small for a share says exactly how many it has. */
    const char *known = getenv("SPVD_CORPUS_UNCHECKED");
    bool few = known ? subject.unchecked == strtoul(known, NULL, 10) : share <= MOST_UNCHECKED;
    const char *folder = getenv("SPVD_CORPUS");
    if (!folder || !*folder)
        few = subject.unchecked == heap_shaders;
    return failures == 0 && accesses > 0 && few ? EXIT_SUCCESS : EXIT_FAILURE;
}
