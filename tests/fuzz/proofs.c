#include <spvd/proofs.h>
#include <string.h>

#include "common/macros.h"
#include "tests/fuzz/fuzz.h"

void fuzz_prove(const struct spvd_site_table *table, const uint8_t *data, size_t size)
{
    static const struct spvd_specialization entries[] = { { 0, 0, 4 }, { 1, 4, 4 }, { 2, 9, 2 } };
    uint32_t words[64] = { 0 };
    memcpy(words, data, MIN(size, sizeof(words)));
    struct spvd_prover *prover = NULL;
    if (spvd_prover_create(table, entries, ARRAY_LEN(entries), words, sizeof(words), &prover) < 0)
        return;
    for (uint32_t mask = UINT32_MAX; mask > 0; mask >>= 13) {
        struct spvd_command_facts facts =
            *SPVD_COMMAND_FACTS(.known_axes = 31, .known_push = UINT64_MAX, .push = words);
        for (size_t i = 0; i < ARRAY_LEN(words); i++)
            words[i] &= mask;
        memcpy(facts.count, words + 8, sizeof(facts.count));
        const struct spvd_proof *proof = spvd_prove(prover, &facts);
        for (size_t i = 0; proof && i < proof->premise_count; i++)
            REQUIRE(proof->premises[i].first <= proof->premises[i].last &&
                    spvd_site_at(table, proof->premises[i].site) &&
                    spvd_variable_at(table, proof->premises[i].variable));
    }
    spvd_prover_destroy(prover);
}
