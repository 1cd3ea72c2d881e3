#include "proofs.h"

#include "client/layer/state/sets.h"

#include <string.h>

enum { MOST_NEW_RELIANCES = 16, KNOWN_RELIANCES = 256 };

/* A recording relies on a set just once for all the commands that need the same of it. */
struct known_reliance {
    uint64_t prover, proof, set;
};

/* A proof's premises in one set, as its reliances in a recording share them. */
struct shared_premises {
    struct held_proof proof;
    const struct spvd_premise *premises;
    size_t count;
};

struct proof_memo {
    struct known_reliance reliances[KNOWN_RELIANCES];
    struct shared_premises shared[MOST_NEW_RELIANCES]; /* by their place in an attempt */
};

struct attempt {
    struct command_buffer *commands;
    const struct bind_point *point;
    struct new_reliance {
        const struct stage_prover *stage;
        const struct spvd_proof *proof;
        uint32_t index; /* of its set */
        struct set *set;
    } fresh[MOST_NEW_RELIANCES];
    uint32_t new_count;
};

static struct known_reliance *slot_of(struct command_buffer *commands, struct known_reliance key)
{
    const uint64_t mixed = (key.prover * 1021 + key.proof) * 1021 + key.set;
    return &commands->proof_memo->reliances[table_spread(mixed) % KNOWN_RELIANCES];
}

static struct known_reliance key_of(const struct attempt *attempt, const struct new_reliance *fresh)
{
    return (struct known_reliance){ fresh->stage->serial, fresh->proof->number,
                                    attempt->point->sets[fresh->index].seen.serial };
}

static bool all_hold(const struct spvd_proof *proof, uint32_t index, const struct spvd_set *states)
{
    for (size_t i = 0; i < proof->premise_count; i++)
        if (proof->premises[i].set == index && !spvd_premise_holds(&proof->premises[i], states))
            return false;
    return true;
}

/* The checks themselves see pushed descriptors as they were, so a proof need not outlast that. */
static bool may_hold_in(struct attempt *attempt, struct new_reliance fresh)
{
    const struct bind_point *point = attempt->point;
    const struct set_binding *set = &point->sets[fresh.index];
    if (fresh.index >= point->interfaces->count ||
        !(point->wanted.valid & point->filled & 1U << fresh.index) ||
        set->seen.interface != point->interfaces->at[fresh.index])
        return false;
    if (set->source == SET_PUSHED)
        return point->pushed && point->pushed_index == fresh.index &&
               all_hold(fresh.proof, fresh.index, pushed_set_states(point->pushed));
    if (set->source != SET_ALLOCATED || !bind_point_knows_set(point, fresh.index))
        return false;
    const struct known_reliance key = key_of(attempt, &fresh);
    if (memcmp(slot_of(attempt->commands, key), &key, sizeof(key)) == 0)
        return true;
    if (attempt->new_count == MOST_NEW_RELIANCES)
        return false;
    attempt->fresh[attempt->new_count++] = fresh;
    return true;
}

static bool prove_stage(struct attempt *attempt, const struct stage_prover *stage,
                        const struct spvd_command_facts *facts)
{
    const struct spvd_proof *proof =
        stage->constant ? stage->constant : spvd_prove(stage->prover, facts);
    if (!proof)
        return false;
    unsigned sets = 0;
    for (size_t i = 0; i < proof->premise_count; i++)
        sets |= 1U << proof->premises[i].set;
    while (sets)
        if (!may_hold_in(attempt, (struct new_reliance){ stage, proof, take_bit(&sets), NULL }))
            return false;
    return true;
}

static struct held_proof identify(const struct new_reliance *fresh)
{
    return (struct held_proof){ fresh->stage->serial, fresh->proof->number, fresh->index };
}

static bool is_same(struct held_proof a, struct held_proof b)
{
    return a.prover == b.prover && a.number == b.number && a.set_index == b.set_index;
}

static bool holds_in_set(const struct new_reliance *fresh)
{
    struct held_proof *held = &fresh->set->held_proofs[fresh->stage->serial % HELD_PROOFS];
    if (!is_same(*held, identify(fresh)) &&
        all_hold(fresh->proof, fresh->index, fresh->set->states))
        *held = identify(fresh);
    return is_same(*held, identify(fresh));
}

/* NULL if memory ran out. */
static const struct shared_premises *share_premises(struct attempt *attempt,
                                                    const struct new_reliance *fresh)
{
    struct shared_premises *shared = &attempt->commands->proof_memo->shared[fresh - attempt->fresh];
    if (is_same(shared->proof, identify(fresh)))
        return shared;
    struct spvd_premise *premises = spvd_arena_alloc(
        &attempt->commands->recording->arena, fresh->proof->premise_count, sizeof(*premises));
    if (!premises)
        return NULL;
    *shared = (struct shared_premises){ identify(fresh), premises, 0 };
    for (size_t i = 0; i < fresh->proof->premise_count; i++)
        if (fresh->proof->premises[i].set == fresh->index)
            premises[shared->count++] = fresh->proof->premises[i];
    return shared;
}

static bool rely(struct attempt *attempt, const struct new_reliance *fresh, const char *name)
{
    struct command_buffer *commands = attempt->commands;
    struct recording *recording = commands->recording;
    struct proved_command *proved = spvd_arena_alloc(&recording->arena, 1, sizeof(*proved));
    const struct shared_premises *shared = share_premises(attempt, fresh);
    if (!proved || !shared)
        return false;
    if (!recording->proved)
        recording->changes_before_proofs = commands->recorder->state->proofs.change_count;
    *proved = (struct proved_command){
        .reliance = { .states = fresh->set->states,
                      .premises = shared->premises,
                      .premise_count = shared->count },
        .next = recording->proved,
        .name = name,
        .label = commands->label,
        .recorded = stack_capture(),
        .shader = fresh->stage->shader,
        .pipeline = attempt->point->given->object.handle,
        .set = attempt->point->sets[fresh->index].seen,
        .model = fresh->stage->model,
        .number = commands->action_count,
    };

    LIST_INSERT_HEAD(&fresh->set->reliances, &proved->reliance, link);
    recording->proved = proved;
    const struct known_reliance key = key_of(attempt, fresh);
    *slot_of(commands, key) = key;
    return true;
}

/* Under one hold of the lock, so that no destruction falls between a look and its reliance. */
static bool rely_on_sets(struct attempt *attempt, const char *name)
{
    struct state *state = attempt->commands->recorder->state;
    struct new_reliance *end = attempt->fresh + attempt->new_count;
    bool hold = true;
    pthread_mutex_lock(&state->lock);
    for (struct new_reliance *fresh = attempt->fresh; hold && fresh < end; fresh++) {
        const struct set_snapshot *seen = &attempt->point->sets[fresh->index].seen;
        fresh->set = FIND(state, OBJECT_SET, seen->handle);
        hold = fresh->set && fresh->set->serial == seen->serial && !fresh->set->is_untracked &&
               holds_in_set(fresh);
    }
    for (const struct new_reliance *fresh = attempt->fresh; hold && fresh < end; fresh++)
        hold = rely(attempt, fresh, name);
    pthread_mutex_unlock(&state->lock);
    return hold;
}

/* The last bit of a mask of push words may stand for a later word. */
static struct spvd_command_facts facts_of(const struct command_buffer *commands, enum point point)
{
    const struct bindings *bindings = &commands->bindings;
    const struct push_constants *pushed = &bindings->push_constants[point];
    struct spvd_command_facts facts = commands->launch;
    facts.struct_size = sizeof(facts);
    facts.push = pushed->values;
    facts.known_push = pushed->written & bindings->points[point].given->layout->push_words[point];
    if (bindings->target.gpu->merged_range.size > 4 * (LAST_PUSH_BIT + 1))
        facts.known_push &= ~(UINT64_C(1) << LAST_PUSH_BIT);
    return facts;
}

bool command_prove(struct command_buffer *commands, enum point point, struct provers *provers,
                   const char *name)
{
    const struct state *state = commands->recorder->state;
    if (!commands->runs_once || state->proofs.are_distrusted || state->proofs.broken_count > 0)
        return false;
    struct recording *recording = command_buffer_recording(commands);
    if (recording && !commands->proof_memo)
        commands->proof_memo = spvd_arena_zalloc(&recording->arena, 1, sizeof(struct proof_memo));
    if (!commands->proof_memo)
        return false;

    struct attempt attempt;
    attempt.commands = commands;
    attempt.point = &commands->bindings.points[point];
    attempt.new_count = 0;
    struct spvd_command_facts facts;
    if (!provers->are_constant) {
        facts = facts_of(commands, point);
        pthread_mutex_lock(&provers->lock);
    }
    bool holds = true;
    for (uint32_t i = 0; holds && i < provers->count; i++)
        holds = prove_stage(&attempt, &provers->stages[i], &facts);
    holds = holds && (attempt.new_count == 0 || rely_on_sets(&attempt, name));
    if (!provers->are_constant)
        pthread_mutex_unlock(&provers->lock);
    return holds;
}
