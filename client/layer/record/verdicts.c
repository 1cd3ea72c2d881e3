#include "verdicts.h"

#include "client/layer/core/hash.h"
#include "common/macros.h"

#include <string.h>

static uint32_t push_word(const struct spvd_command_facts *facts, uint64_t lowest_of)
{
    uint32_t word;
    memcpy(&word, (const char *)facts->push + sizeof(word) * (size_t)__builtin_ctzll(lowest_of),
           sizeof(word));
    return word;
}

static bool applies_to(const struct verdict *verdict, const struct provers *provers,
                       const struct spvd_command_facts *facts)
{
    const struct spvd_command_facts *known = &verdict->facts;
    if (verdict->provers != provers->serial ||
        (known->known_push ^ facts->known_push) & provers->push_words ||
        (known->known_axes ^ facts->known_axes) & provers->axes)
        return false;
    for (unsigned axes = facts->known_axes & provers->axes; axes;) {
        const unsigned axis = take_bit(&axes);
        if (known->first[axis] != facts->first[axis] || known->count[axis] != facts->count[axis])
            return false;
    }
    for (uint64_t words = facts->known_push & provers->push_words; words; words &= words - 1)
        if (verdict->push[__builtin_ctzll(words)] != push_word(facts, words))
            return false;
    return true;
}

static void keep_facts(struct verdict *verdict, const struct provers *provers,
                       const struct spvd_command_facts *facts)
{
    verdict->provers = provers->serial;
    verdict->facts = *facts;
    for (uint64_t words = facts->known_push & provers->push_words; words; words &= words - 1)
        verdict->push[__builtin_ctzll(words)] = push_word(facts, words);
}

static uint64_t hash_demand(const struct spvd_premise *premise, uint64_t seed)
{
    const uint32_t demand[] = { premise->binding, premise->first, premise->last, premise->state };
    return hash_bytes(demand, sizeof(demand), seed);
}

/* NULL if memory ran out. */
static struct set_needs *gather_needs(struct spvd_arena *arena, const struct provers *provers,
                                      const struct spvd_proof *const *proofs, uint32_t set_index)
{
    size_t count = 0;
    for (uint32_t stage = 0; stage < provers->count; stage++)
        for (size_t i = 0; i < proofs[stage]->premise_count; i++)
            count += proofs[stage]->premises[i].set == set_index;
    struct set_needs *needs =
        spvd_arena_alloc(arena, 1, sizeof(*needs) + count * sizeof(*needs->premises));
    if (!needs)
        return NULL;
    *needs = (struct set_needs){ .set_index = set_index };
    for (uint32_t stage = 0; stage < provers->count; stage++) {
        const struct stage_prover *prover = &provers->stages[stage];
        for (size_t i = 0; i < proofs[stage]->premise_count; i++) {
            const struct spvd_premise *premise = &proofs[stage]->premises[i];
            if (premise->set != set_index)
                continue;
            needs->premises[needs->count++] =
                (struct stage_premise){ *premise, prover->shader, prover->model };
            needs->hash = hash_demand(premise, needs->hash);
        }
    }
    return needs;
}

/* Needs the provers' lock. */
static bool prove(struct verdict *verdict, struct spvd_arena *arena,
                  const struct executable *pipeline, const struct provers *provers)
{
    const struct spvd_proof *proofs[MOST_STAGES];
    unsigned indices = 0;
    for (uint32_t stage = 0; stage < provers->count; stage++) {
        if (!(proofs[stage] = spvd_prove(provers->stages[stage].prover, &verdict->facts)))
            return false;
        for (size_t i = 0; i < proofs[stage]->premise_count; i++)
            indices |= 1U << proofs[stage]->premises[i].set;
    }
    const struct set_needs **sets =
        spvd_arena_alloc(arena, (size_t)__builtin_popcount(indices) + 1, sizeof(void *));
    verdict->sets = sets;
    for (verdict->set_count = 0; sets && indices; verdict->set_count++) {
        const unsigned index = take_bit(&indices);
        struct set_needs *needs = gather_needs(arena, provers, proofs, index);
        if (!needs || index >= pipeline->interfaces.count)
            return false;
        needs->pipeline = pipeline->object.handle;
        needs->interface = pipeline->interfaces.at[index];
        sets[verdict->set_count] = needs;
    }
    return sets;
}

const struct verdict *verdict_on(struct verdicts *verdicts, struct spvd_arena *arena,
                                 const struct executable *pipeline, struct provers *provers,
                                 const struct spvd_command_facts *facts)
{
    struct verdict *verdict = &verdicts->latest[provers->serial % REMEMBERED_VERDICTS];
    if (applies_to(verdict, provers, facts))
        return verdict;
    keep_facts(verdict, provers, facts);
    pthread_mutex_lock(&provers->lock);
    verdict->is_proof = prove(verdict, arena, pipeline, provers);
    pthread_mutex_unlock(&provers->lock);
    return verdict;
}
