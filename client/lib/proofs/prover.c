/* Works out what a command's descriptors must be, and remembers that for commands like it. */
#include <stdlib.h>
#include <string.h>

#include "client/lib/proofs/evaluator.h"
#include "client/lib/proofs/summary.h"
#include "common/macros.h"
#include "common/sized.h"

/* A proof looks at each descriptor that an index can name. */
#define MOST_DESCRIPTORS 256
/* With more, one proof has to serve them all. */
#define MOST_SHARES 32
/* A program that changes its push constants with every command misses them all. */
#define REMEMBERED_ANSWERS 32u
#define LEAST_FACTS_SIZE (offsetof(struct spvd_command_facts, count) + 5 * sizeof(uint32_t))
#define MOST_KEY_WORDS (3 + 2 * 64 + 2 * SPVD_LAUNCH_AXES)

/* Followed by the key's words. */
struct answer {
    struct spvd_proof proof;
    bool is_proof;
    struct spvd_premise premises[];
};

struct spvd_prover {
    struct summary summary;
    uint64_t proof_count;
    uint32_t latest, next;
    struct answer *answers[REMEMBERED_ANSWERS];
};

int spvd_prover_create(const struct spvd_site_table *table,
                       const struct spvd_specialization *constants, size_t constant_count,
                       const void *data, size_t data_size, struct spvd_prover **out)
{
    if (!table || !out || (constant_count && !constants) || (data_size && !data))
        return SPVD_ERROR_ARGUMENT;
    struct spvd_prover *prover = calloc(1, sizeof(*prover));
    const int status = prover ? spvd_summary_read(&prover->summary, table) : SPVD_ERROR_MEMORY;
    if (status != SPVD_OK) {
        spvd_prover_destroy(prover);
        return status;
    }
    spvd_summary_specialize(&prover->summary, constants, constant_count, data, data_size);
    *out = prover;
    return SPVD_OK;
}

void spvd_prover_destroy(struct spvd_prover *prover)
{
    if (!prover)
        return;
    for (size_t i = 0; i < REMEMBERED_ANSWERS; i++)
        free(prover->answers[i]);
    spvd_summary_free(&prover->summary);
    free(prover);
}

uint64_t spvd_prover_push_words(const struct spvd_prover *prover)
{
    return prover ? prover->summary.used_push : 0;
}

uint32_t spvd_prover_axes(const struct spvd_prover *prover)
{
    return prover ? prover->summary.used_axes : 0;
}

/* A premise with a state of 0 has no site yet. */
static bool add_premise(struct spvd_premise *premise, uint32_t site, struct words index,
                        struct words size)
{
    if (size.most >= SPVD_STATE_NULL - SPVD_STATE_DESTROYED)
        return false;
    const uint32_t state = SPVD_STATE_DESTROYED + (uint32_t)MAX(size.most, 1);
    premise->first = (uint32_t)(premise->state ? MIN(premise->first, index.least) : index.least);
    premise->last = (uint32_t)MAX(premise->last, index.most);
    premise->site = state > premise->state ? site : premise->site;
    premise->state = MAX(premise->state, state);
    return premise->last - premise->first < MOST_DESCRIPTORS;
}

static bool meets(struct evaluator *e, const struct spvd_clause *clause,
                  struct spvd_premise *premises)
{
    struct words first = spvd_evaluate(e, clause->first), second = spvd_evaluate(e, clause->second);
    if (spvd_words_are_none(first) || spvd_words_are_none(second))
        return true;
    first = spvd_words_read(first, false);
    second = spvd_words_read(second, false);
    return clause->kind == SPVD_CLAUSE_INSIDE
               ? first.most < second.least
               : add_premise(&premises[clause->variable], clause->site, first, second);
}

struct open_clause {
    struct evaluator_mark mark;
    uint32_t end;
};

static bool meets_all(struct evaluator *e, const struct summary *summary, struct open_clause *open,
                      struct spvd_premise *premises)
{
    uint32_t depth = 0;
    for (uint32_t i = 0; i < summary->clause_count;) {
        const struct spvd_clause *clause = &summary->clauses[i];
        while (depth > 0 && open[depth - 1].end <= i)
            spvd_evaluator_rewind(e, open[--depth].mark);
        i++;
        if (clause->kind == SPVD_CLAUSE_GIVEN) {
            open[depth++] = (struct open_clause){ spvd_evaluator_mark(e), clause->second };
            i = spvd_evaluator_assume(e, clause->first) ? i : clause->second;
        } else if (!meets(e, clause, premises)) {
            return false;
        }
    }
    return true;
}

/* Ranges lose how a share's start and end hang together, so each share is proved by itself. */
static bool meets_in_every_share(struct evaluator *e, const struct summary *summary,
                                 struct open_clause *open, struct spvd_premise *premises)
{
    const struct words shares = summary->share ? spvd_evaluate(e, summary->share - 1) : ANY_WORD;
    if (spvd_words_are_none(shares) || shares.most - shares.least >= MOST_SHARES)
        return meets_all(e, summary, open, premises);
    const struct evaluator_mark mark = spvd_evaluator_mark(e);
    for (int64_t share = shares.least; share <= shares.most; share++) {
        if (spvd_evaluator_assume_word(e, summary->share - 1, share) &&
            !meets_all(e, summary, open, premises))
            return false;
        spvd_evaluator_rewind(e, mark);
    }
    return true;
}

static void work_out(struct spvd_prover *prover, const struct spvd_command_facts *facts,
                     struct answer *answer)
{
    const struct summary *summary = &prover->summary;
    struct spvd_premise *premises = answer->premises;
    memcpy(premises, summary->premises, summary->premise_count * sizeof(*premises));
    struct open_clause *open = reallocarray(NULL, summary->clause_count, sizeof(*open));
    struct evaluator e;
    answer->is_proof =
        spvd_evaluator_start(&e, summary->expressions, summary->expression_count, facts) && open &&
        meets_in_every_share(&e, summary, open, premises);
    answer->is_proof &= spvd_evaluator_finish(&e);
    free(open);

    answer->proof = (struct spvd_proof){ ++prover->proof_count, premises, 0 };
    for (uint32_t i = 0; i < summary->premise_count; i++)
        if (premises[i].state)
            premises[answer->proof.premise_count++] = premises[i];
}

/* All that the answer depends on. Returns its bytes, which are as many for every command. */
static size_t make_key(const struct summary *summary, const struct spvd_command_facts *facts,
                       uint32_t key[MOST_KEY_WORDS])
{
    const uint64_t pushed = facts->known_push & summary->used_push;
    uint32_t *end = key;
    *end++ = (uint32_t)pushed;
    *end++ = (uint32_t)(pushed >> 32);
    *end++ = facts->known_axes & summary->used_axes;
    for (uint64_t words = summary->used_push; words; words &= words - 1) {
        const uint32_t number = (uint32_t)__builtin_ctzll(words);
        const struct words range =
            pushed >> number & 1 ? spvd_pushed_words(facts, number) : ANY_WORD;
        *end++ = (uint32_t)range.least;
        *end++ = (uint32_t)range.most;
    }
    for (uint32_t axes = summary->used_axes; axes; axes &= axes - 1) {
        *end++ = facts->first[__builtin_ctz(axes)];
        *end++ = facts->count[__builtin_ctz(axes)];
    }
    return (size_t)(end - key) * sizeof(*key);
}

static void *key_of(const struct spvd_prover *prover, struct answer *answer)
{
    return answer->premises + prover->summary.premise_count;
}

static const struct answer *find_answer(struct spvd_prover *prover,
                                        const struct spvd_command_facts *facts)
{
    uint32_t key[MOST_KEY_WORDS];
    const size_t size = make_key(&prover->summary, facts, key);
    for (uint32_t i = 0; i < REMEMBERED_ANSWERS; i++) {
        const uint32_t at = (prover->latest + i) % REMEMBERED_ANSWERS;
        if (prover->answers[at] && memcmp(key_of(prover, prover->answers[at]), key, size) == 0)
            return prover->answers[prover->latest = at];
    }
    prover->latest = prover->next;
    prover->next = (prover->next + 1) % REMEMBERED_ANSWERS;
    struct answer **answer = &prover->answers[prover->latest];
    if (!*answer)
        *answer = malloc(sizeof(**answer) + size +
                         prover->summary.premise_count * sizeof(struct spvd_premise));
    if (*answer) {
        memcpy(key_of(prover, *answer), key, size);
        work_out(prover, facts, *answer);
    }
    return *answer;
}

const struct spvd_proof *spvd_prove(struct spvd_prover *prover,
                                    const struct spvd_command_facts *facts)
{
    struct spvd_command_facts own;
    if (!prover || !facts ||
        spvd_read_sized(facts, LEAST_FACTS_SIZE, &own, sizeof(own), NULL) != SPVD_OK ||
        (own.known_push && !own.push))
        return NULL;
    const struct answer *answer = find_answer(prover, &own);
    return answer && answer->is_proof ? &answer->proof : NULL;
}

/* Where access is robust, one through a null descriptor is reported. */
int spvd_premise_holds(const struct spvd_premise *premise, const struct spvd_set *set)
{
    for (uint64_t index = premise->first; set && index <= premise->last; index++) {
        const uint32_t state = spvd_set_read(set, premise->binding, (uint32_t)index);
        if (state < premise->state || state == SPVD_STATE_NULL)
            return 0;
    }
    return set != NULL;
}
