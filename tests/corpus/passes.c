/* Each pass alone and all together: the output is valid, and every access is on one of the site
 * table's two lists, with its source line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/corpus/census.h"
#include "tests/corpus/strict.h"
#include "tests/support/heap_request.h"

#define FIVE_CHECKS                                                                                \
    (SPVD_CHECK_INDEX | SPVD_CHECK_BOUNDS | SPVD_CHECK_ADDRESS | SPVD_CHECK_PRINTF |               \
     SPVD_CHECK_TRACK)
/* Past any push-constant block that a device allows. */
#define ROOT_OFFSET 4096
#define MOST_UNCHECKED 0.001
#define MOST_PUSH_BYTES 256

/* The one shader of ours with an unchecked access, which is too large to guard. */
#define UNCHECKED_SHADER "/bounds-huge-uniform-load.comp.spv"

static const struct combination {
    const char *passes;
    uint32_t checks;
    uint32_t root_kind, flags, robustness;
} combinations[] = {
    { .passes = CORPUS_FIVE_PASSES, .checks = FIVE_CHECKS },
    { .passes = CORPUS_FIVE_PASSES,
      .checks = FIVE_CHECKS,
      .root_kind = SPVD_ROOT_PUSH_CONSTANT,
      .flags = SPVD_REQUEST_EARLY_FRAGMENT_TESTS | SPVD_REQUEST_WHOLE_LOOPS,
      .robustness = SPVD_ROBUST_UNIFORM_BUFFERS | SPVD_ROBUST_STORAGE_TEXEL_BUFFERS },
    { .passes = CORPUS_EVERY_CHECK,
      .checks = SPVD_CHECK_INDEX | SPVD_CHECK_BOUNDS | SPVD_CHECK_ADDRESS | SPVD_CHECK_IMAGE,
      .flags = SPVD_REQUEST_NO_REPORTS | SPVD_REQUEST_WHOLE_LOOPS | SPVD_REQUEST_OFF_BY_STATES |
               SPVD_REQUEST_SLOW_COMPILER },
    { .passes = CORPUS_FIVE_PASSES,
      .checks = FIVE_CHECKS,
      .flags = SPVD_REQUEST_EARLY_DESPITE_DISCARD | SPVD_REQUEST_ZERO_OUTPUTS },
    { .passes = CORPUS_FIVE_PASSES, .flags = SPVD_REQUEST_SWITCH_UNIFORM_ARRAYS },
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
    { .passes = "operand" },
    { .passes = "nan" },
    { .passes = "uninit" },
    { .passes = "diverge" },
    { .passes = "race" },
    { .passes = "hazard" },
    { .passes = "unwritten" },
    { .passes = "draw,mismatch" },
    { .passes = CORPUS_FIVE_PASSES, .checks = FIVE_CHECKS, .root_kind = SPVD_ROOT_PUSH_DATA },
    { .passes = "all,race,hazard,unwritten,mismatch", .root_kind = SPVD_ROOT_PUSH_DATA },
    { .passes = "all", .flags = SPVD_REQUEST_SUBGROUP_BALLOTS | SPVD_REQUEST_SUBGROUP_ARITHMETIC },
    { .passes = "cover" },
    { .passes = SPVD_DEFAULT_PASSES ",local", .flags = SPVD_REQUEST_LEAVE_OUT_PROVABLE },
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

static bool holds(struct subject *subject, const struct combination *combination, bool is_counted)
{
    bool pushed = combination->root_kind == SPVD_ROOT_PUSH_CONSTANT;
    bool is_mapped = combination->root_kind == SPVD_ROOT_PUSH_DATA;
    struct spvd_request request = { .passes = combination->passes,
                                    .flags = combination->flags,
                                    .robustness = combination->robustness,
                                    .root_kind = combination->root_kind,
                                    .root_offset = pushed || is_mapped ? ROOT_OFFSET : 0 };
    struct spvd_product product;
    if (is_mapped)
        map_to_heaps(&request);
    if (!corpus_instrument(&subject->corpus, request, &product))
        return false;

    struct spvd_error error;
    bool good =
        validator_accepts(subject->corpus.validator, product.code, product.code_size, &error);
    if (!good)
        printf("%s: %s%s: the output is invalid: %.600s\n", subject->corpus.path,
               combination->passes, pushed ? " with a pushed root" : "", error.message);

    for (uint32_t check = 1;
         good && !(product.flags & SPVD_RESULT_READS_ROOT_BYTES) && check <= combination->checks;
         check <<= 1)
        if (check & combination->checks)
            good = is_all_listed(subject, combination, product.sites, check);
    return good && (!is_counted || count_unchecked(subject, product.sites));
}

/* With the root in a descriptor, and at each of the first places in push constants that take it. */
static bool needs_no_more_than_its_input(struct corpus *corpus)
{
    struct spvd_error error;
    enum layout_rules rules = RULES_STANDARD;
    while (rules < RULES_SCALAR && !strict_accepts(rules, corpus->code, corpus->code_size, &error))
        rules++;
    struct spvd_request request =
        *SPVD_REQUEST(.passes = CORPUS_EVERY_CHECK, .code = corpus->code,
                      .code_size = corpus->code_size, .flags = SPVD_REQUEST_REFLECT_LAYOUT);
    for (uint32_t taken = 0;
         rules < RULES_SCALAR && taken < 4 && request.root_offset < MOST_PUSH_BYTES;) {
        struct spvd_product product;
        if (spvd_passes_run(&request, 1, &corpus->arena, &product, &error) == SPVD_OK) {
            taken++;
            if (!strict_accepts(rules, product.code, product.code_size, &error)) {
                printf(
                    "%s: with root %u at %u, the output breaks the input's layout rules: %.600s\n",
                    corpus->path, request.root_kind, request.root_offset, error.message);
                return false;
            }
        }
        request.root_offset += request.root_kind ? 4 : 0;
        request.root_kind = SPVD_ROOT_PUSH_CONSTANT;
        spvd_arena_reset(&corpus->arena);
    }
    return true;
}

int main(void)
{
    /* A module that takes descriptors straight from a heap has no layout to be checked against. */
    static const struct combination in_heaps = { .passes = CORPUS_FIVE_PASSES,
                                                 .checks = FIVE_CHECKS,
                                                 .root_kind = SPVD_ROOT_PUSH_DATA };
    struct subject subject = { 0 };
    size_t failures = 0, accesses = 0, own_unchecked = 0;
    for (corpus_open(&subject.corpus); corpus_next(&subject.corpus);) {
        subject.accesses = census_take(&subject.corpus, &subject.access_count);
        accesses += subject.access_count;
        own_unchecked += strstr(subject.corpus.path, UNCHECKED_SHADER) != NULL;
        static const char extension[] = "SPV_EXT_descriptor_heap";
        const bool needs_heaps =
            memmem(subject.corpus.code, subject.corpus.code_size, extension, sizeof(extension));
        bool good = needs_no_more_than_its_input(&subject.corpus);
        for (size_t i = 0; good && i < ARRAY_LEN(combinations); i++)
            good = holds(&subject, &combinations[i], i == 0 && !needs_heaps);
        if (good && needs_heaps)
            good = holds(&subject, &in_heaps, true);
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
        few = subject.unchecked == own_unchecked;
    return failures == 0 && accesses > 0 && few ? EXIT_SUCCESS : EXIT_FAILURE;
}
