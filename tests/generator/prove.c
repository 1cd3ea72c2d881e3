/* prove MODULE: prints LINE:IS_PROVABLE for each site, and then a proof for each line of input.
 *
 * That has the first group and the count of groups, the specialization constants from id 0, and the
 * words of push constants. A proof is "none", or "proof" and BINDING:FIRST:LAST:BYTES for each
 * premise. */
#include <spvd/proofs.h>
#include <stdio.h>
#include <stdlib.h>

#include "passes/passes.h"
#include "tests/support/support.h"

enum { CONSTANTS = 3, PUSHED = 6, WORDS = 2 + CONSTANTS + PUSHED };

static bool read_words(uint32_t words[WORDS])
{
    char line[256], *at = line;
    if (!fgets(line, sizeof(line), stdin))
        return false;
    for (size_t i = 0; i < WORDS; i++)
        words[i] = (uint32_t)strtoul(at, &at, 10);
    return true;
}

static void print_proof(const struct spvd_site_table *table, const uint32_t words[WORDS])
{
    struct spvd_specialization entries[CONSTANTS];
    for (uint32_t i = 0; i < CONSTANTS; i++)
        entries[i] = (struct spvd_specialization){ i, 4 * i, 4 };
    struct spvd_prover *prover = NULL;
    spvd_prover_create(table, entries, CONSTANTS, words + 2, sizeof(*words) * CONSTANTS, &prover);
    const struct spvd_proof *proof =
        spvd_prove(prover, SPVD_COMMAND_FACTS(.known_axes = 7, .known_push = (1 << PUSHED) - 1,
                                              .push = words + 2 + CONSTANTS, .first = { words[0] },
                                              .count = { words[1], 1, 1 }));
    fputs(proof ? "proof" : "none", stdout);
    for (size_t i = 0; proof && i < proof->premise_count; i++) {
        const struct spvd_premise *premise = &proof->premises[i];
        printf(" %u:%u:%u:%u", premise->binding, premise->first, premise->last,
               premise->state - SPVD_STATE_DESTROYED);
    }
    putchar('\n');
    spvd_prover_destroy(prover);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        test_fail("usage: prove MODULE");
    size_t size;
    void *code = test_read_file(argv[1], &size);
    struct spvd_arena arena = { .limit = (size_t)256 << 20 };
    struct spvd_product product;
    struct spvd_error error;
    if (spvd_passes_run(SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT | SPVD_REQUEST_SUMMARY,
                                     .code = code, .code_size = size,
                                     .passes = "bounds,index,local"),
                        1, &arena, &product, &error) < 0)
        test_fail("%s", error.message);

    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_site_at(product.sites, i)); i++)
        printf("%u:%d ", site->line, !!(site->flags & SPVD_SITE_PROVABLE));
    putchar('\n');
    for (uint32_t words[WORDS]; read_words(words);)
        print_proof(product.sites, words);
    spvd_arena_free(&arena);
    free(code);
    return EXIT_SUCCESS;
}
