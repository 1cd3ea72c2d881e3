#include "proofs.h"

#include "client/layer/state/sets.h"
#include "verdicts.h"

struct proof_memo {
    struct verdicts verdicts;
    const struct reliance *latest[SPVD_MAX_SETS]; /* on the set at each number */
};

/* A command, and those of its needs on which the recording does not rely yet. */
struct attempt {
    struct command_buffer *commands;
    const struct bind_point *point;
    const char *name;
    uint32_t count;
    const struct set_needs *needs[SPVD_MAX_SETS];
};

/* Judges pushed descriptors at once, since the checks too see them only as they were. Needs of any
 * other set are added to the attempt. False if they cannot hold. */
static bool take_needs(struct attempt *attempt, const struct set_needs *needs)
{
    const struct bind_point *point = attempt->point;
    const uint32_t index = needs->set_index;
    const struct set_binding *set = &point->sets[index];
    if (!(point->wanted.valid & point->filled & 1U << index) ||
        set->seen.interface != needs->interface)
        return false;
    if (set->source == SET_PUSHED)
        return point->pushed && point->pushed_index == index &&
               set_needs_hold(needs, pushed_set_states(point->pushed));
    if (set->source != SET_ALLOCATED || !bind_point_knows_set(point, index))
        return false;
    const struct reliance *latest = attempt->commands->proof_memo->latest[index];
    if (!latest || latest->needs != needs || latest->set_serial != set->seen.serial)
        attempt->needs[attempt->count++] = needs;
    return true;
}

static bool all_sets(const struct attempt *attempt,
                     bool (*meets)(struct set *set, const struct set_needs *needs))
{
    for (uint32_t i = 0; i < attempt->count; i++) {
        const struct set_snapshot *seen = &attempt->point->sets[attempt->needs[i]->set_index].seen;
        struct set *set = set_find(attempt->commands->recorder->state, seen->handle, seen->serial);
        if (!set || !meets(set, attempt->needs[i]))
            return false;
    }
    return true;
}

static void append_reliances(const struct attempt *attempt, struct reliance_log *log)
{
    const struct command_buffer *commands = attempt->commands;
    const struct stack *recorded = stack_capture();
    for (uint32_t i = 0; i < attempt->count; i++) {
        const uint32_t index = attempt->needs[i]->set_index;
        struct reliance *reliance = reliance_log_step(log, &log->end);
        *reliance = (struct reliance){ .needs = attempt->needs[i],
                                       .set = attempt->point->sets[index].seen.handle,
                                       .set_serial = attempt->point->sets[index].seen.serial,
                                       .name = attempt->name,
                                       .label = commands->label,
                                       .recorded = recorded,
                                       .number = commands->action_count };
        commands->proof_memo->latest[index] = reliance;
    }
}

/* A destruction first makes its sets forget what they met, and then closes every log. So under
 * either lock, none can fall between a look at a set and the reliance on it. */
static bool rely_on_sets(const struct attempt *attempt)
{
    struct reliance_log *log = &attempt->commands->recording->reliances;
    pthread_mutex_lock(&log->lock);
    bool holds = reliance_log_has_room(log, attempt->count) && all_sets(attempt, set_has_met);
    if (holds)
        append_reliances(attempt, log);
    pthread_mutex_unlock(&log->lock);
    if (holds)
        return true;

    struct state *state = attempt->commands->recorder->state;
    pthread_mutex_lock(&state->lock);
    holds = all_sets(attempt, set_meets) && reliance_log_open(state, log);
    if (holds)
        append_reliances(attempt, log);
    pthread_mutex_unlock(&state->lock);
    return holds;
}

static bool rely_on(struct attempt *attempt, const struct verdict *verdict)
{
    bool holds = verdict->is_proof;
    attempt->count = 0;
    for (uint32_t i = 0; holds && i < verdict->set_count; i++)
        holds = take_needs(attempt, verdict->sets[i]);
    return holds && (attempt->count == 0 || rely_on_sets(attempt));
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

    /* Their arrays are not cleared, which would show in the cost of a draw. */
    struct attempt attempt;
    attempt.commands = commands;
    attempt.point = &commands->bindings.points[point];
    attempt.name = name;
    struct question question;
    question.arena = &recording->arena;
    question.pipeline = attempt.point->given;
    question.provers = provers;
    const struct spvd_command_facts facts = facts_of(commands, point);
    fact_range_of(&question.command, &facts, provers->push_words, provers->axes);

    struct verdicts *verdicts = &commands->proof_memo->verdicts;
    const struct verdict *verdict = verdict_on(verdicts, &question);
    return rely_on(&attempt, verdict) ||
           (verdict->range.is_wide && rely_on(&attempt, verdict_on_it_alone(verdicts, &question)));
}
