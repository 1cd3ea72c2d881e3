#include "verdicts.h"

#include "client/layer/core/hash.h"
#include "common/macros.h"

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

/* Needs the provers' lock. A wide range must not make a command rely on more of an array than it
 * uses, or the destruction of another command's resource would be reported against it. */
static bool prove(struct verdict *verdict, const struct question *question)
{
    const struct provers *provers = question->provers;
    const struct executable *pipeline = question->pipeline;
    struct spvd_arena *arena = question->arena;
    const struct spvd_command_facts facts = fact_range_as_facts(&verdict->range);
    const struct spvd_proof *proofs[MOST_STAGES];
    unsigned indices = 0;
    for (uint32_t stage = 0; stage < provers->count; stage++) {
        if (!(proofs[stage] = spvd_prove(provers->stages[stage].prover, &facts)))
            return false;
        for (size_t i = 0; i < proofs[stage]->premise_count; i++) {
            const struct spvd_premise *premise = &proofs[stage]->premises[i];
            if (verdict->range.is_wide && premise->first != premise->last)
                return false;
            indices |= 1U << premise->set;
        }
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

static struct verdict *slot_of(struct verdicts *verdicts, const struct provers *provers)
{
    return &verdicts->latest[provers->serial % REMEMBERED_VERDICTS];
}

const struct verdict *verdict_on(struct verdicts *verdicts, const struct question *question)
{
    struct provers *provers = question->provers;
    struct verdict *verdict = slot_of(verdicts, provers);
    if (verdict->provers_serial == provers->serial &&
        fact_range_covers(&verdict->range, &question->command))
        return verdict;
    verdict->provers_serial = provers->serial;
    verdict->range = question->command;
    pthread_mutex_lock(&provers->lock);
    verdict->goes_beyond = provers_widen(provers, &verdict->range);
    verdict->is_proof = prove(verdict, question);
    pthread_mutex_unlock(&provers->lock);
    return verdict;
}

const struct verdict *verdict_on_it_alone(struct verdicts *verdicts,
                                          const struct question *question)
{
    struct provers *provers = question->provers;
    struct verdict *verdict = slot_of(verdicts, provers);
    verdict->range = question->command;
    pthread_mutex_lock(&provers->lock);
    provers_learn_of_failure(provers, verdict->goes_beyond);
    verdict->is_proof = prove(verdict, question);
    pthread_mutex_unlock(&provers->lock);
    return verdict;
}
