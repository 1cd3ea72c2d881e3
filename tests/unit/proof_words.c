/* Each operator on sets of words, against a device's arithmetic on members of those sets; and
 * the evaluator, against one invocation of a made-up graph. */
#include <check.h>
#include <inttypes.h>

#include "client/lib/proofs/evaluator.h"
#include "tests/support/support.h"

enum { TRIES = 40000, MEMBERS = 6 };

static uint64_t seed;

static uint32_t below(uint64_t limit)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((seed >> 32) % limit);
}

/* Small, near a power of two, or anything. */
static uint32_t any_number(void)
{
    const uint32_t way = below(4);
    return way == 0   ? below(WORD_COUNT)
           : way == 1 ? below(40)
                      : (uint32_t)(UINT64_C(1) << below(33)) + below(7) - 3;
}

static struct words any_words(void)
{
    const int64_t least = below(4) ? any_number() : -(int64_t)any_number();
    const int64_t stride = below(2) ? 1 : MAX(any_number(), 1);
    return spvd_words_between(least, least + (below(3) ? any_number() : 0), stride);
}

static uint32_t member_of(struct words a)
{
    const int64_t steps = a.stride ? (a.most - a.least) / a.stride : 0;
    const uint32_t way = below(3);
    return (uint32_t)(a.least + a.stride * (way == 0 ? 0 : way == 1 ? steps : below(steps + 1)));
}

static bool holds(struct words a, uint32_t word)
{
    const int64_t offset = (uint32_t)(word - a.least);
    return offset <= a.most - a.least && (offset == 0 || offset % a.stride == 0);
}

/* What is undefined gives any word. */
static uint32_t compute(enum spvd_operator kind, const uint32_t u[3])
{
    const int32_t s[] = { (int32_t)u[0], (int32_t)u[1], (int32_t)u[2] };
    const uint32_t undefined = any_number();
    const uint64_t reach = u[0] + (uint64_t)u[1] * u[2];
    const uint32_t results[SPVD_OPERATORS] = {
        [SPVD_IS_SUM] = u[0] + u[1],
        [SPVD_IS_DIFFERENCE] = u[0] - u[1],
        [SPVD_IS_PRODUCT] = u[0] * u[1],
        [SPVD_IS_HIGH_PRODUCT] = (uint32_t)((uint64_t)u[0] * u[1] >> 32),
        [SPVD_IS_QUOTIENT] = u[1] ? u[0] / u[1] : undefined,
        [SPVD_IS_SIGNED_QUOTIENT] = s[1] ? (uint32_t)((int64_t)s[0] / s[1]) : undefined,
        [SPVD_IS_REMAINDER] = u[1] ? u[0] % u[1] : undefined,
        [SPVD_IS_SIGNED_REMAINDER] = s[0] >= 0 && s[1] > 0 ? u[0] % u[1] : undefined,
        [SPVD_IS_SHIFT_LEFT] = u[1] < 32 ? u[0] << u[1] : undefined,
        [SPVD_IS_SHIFT_RIGHT] = u[1] < 32 ? u[0] >> u[1] : undefined,
        [SPVD_IS_SIGNED_SHIFT_RIGHT] = u[1] < 32 ? (uint32_t)(s[0] >> u[1]) : undefined,
        [SPVD_IS_BIT_AND] = u[0] & u[1],
        [SPVD_IS_BIT_OR] = u[0] | u[1],
        [SPVD_IS_BIT_XOR] = u[0] ^ u[1],
        [SPVD_IS_MINIMUM] = MIN(u[0], u[1]),
        [SPVD_IS_SIGNED_MINIMUM] = (uint32_t)MIN(s[0], s[1]),
        [SPVD_IS_MAXIMUM] = MAX(u[0], u[1]),
        [SPVD_IS_SIGNED_MAXIMUM] = (uint32_t)MAX(s[0], s[1]),
        [SPVD_IS_CLAMP] = u[1] <= u[2] ? MIN(MAX(u[0], u[1]), u[2]) : undefined,
        [SPVD_IS_SIGNED_CLAMP] = s[1] <= s[2] ? (uint32_t)MIN(MAX(s[0], s[1]), s[2]) : undefined,
        [SPVD_IS_LESS] = u[0] < u[1],
        [SPVD_IS_SIGNED_LESS] = s[0] < s[1],
        [SPVD_IS_EQUAL] = u[0] == u[1],
        [SPVD_IS_NOT] = !u[0],
        [SPVD_IS_AND] = u[0] && u[1],
        [SPVD_IS_OR] = u[0] || u[1],
        [SPVD_IS_REACH] = s[1] < 0 ? UINT32_MAX : (uint32_t)MIN(reach, UINT32_MAX),
    };
    return kind == SPVD_IS_TESTED_DIFFERENCE ? u[0] - u[1] : results[kind];
}

START_TEST(a_result_holds_every_word_that_can_come_out)
{
    seed = (uint64_t)_i;
    for (int n = 0; n < TRIES; n++) {
        const struct words sets[] = { any_words(), any_words(), any_words() };
        const struct words result = spvd_words_compute(_i, sets);
        for (int k = 0; k < MEMBERS; k++) {
            const uint32_t u[] = { member_of(sets[0]), member_of(sets[1]), member_of(sets[2]) };
            const bool denies_its_test = _i == SPVD_IS_TESTED_DIFFERENCE && !u[2] && u[0] < u[1];
            if (!denies_its_test && !holds(result, compute(_i, u)))
                ck_abort_msg("%" PRIu32 ", %" PRIu32 ", %" PRIu32 " gives no word from %" PRId64
                             " to %" PRId64 " by %" PRId64,
                             u[0], u[1], u[2], result.least, result.most, result.stride);
        }
    }
}
END_TEST

START_TEST(meeting_and_joining_lose_no_word)
{
    int shared = 0;
    for (int n = 0; n < 20 * TRIES; n++) {
        const struct words a = any_words(), b = any_words();
        const uint32_t word = member_of(a);
        shared += holds(b, word);
        if (!holds(spvd_words_join(a, b), word) || !holds(spvd_words_join(b, a), word) ||
            !holds(spvd_words_read(a, n & 1), word) ||
            (holds(b, word) &&
             !(holds(spvd_words_meet(a, b), word) && holds(spvd_words_meet(b, a), word))))
            ck_abort_msg("try %d loses %" PRIu32, n, word);
    }
    ck_assert_int_gt(shared, TRIES);
}
END_TEST

START_TEST(single_words_give_a_single_word)
{
    const struct words sets[] = { spvd_word(1000), spvd_word(7), spvd_word(12) };
    const struct words result = spvd_words_compute(_i, sets);
    ck_assert(spvd_words_are_one(result) &&
              result.least == compute(_i, (uint32_t[]){ 1000, 7, 12 }));
}
END_TEST

enum { GRAPH_SIZE = 30, MOST_ADDED = 4, LONGEST_LOOP = 300 };

/* Expressions, with what they are in one invocation. */
struct graph {
    struct spvd_command_facts facts;
    uint32_t least_pushed, most_pushed;
    struct spvd_expression expressions[GRAPH_SIZE + MOST_ADDED];
    uint32_t values[GRAPH_SIZE + MOST_ADDED];
    bool is_boolean[GRAPH_SIZE + MOST_ADDED];
    uint32_t count;
};

static uint32_t add(struct graph *graph, struct spvd_expression expression, uint32_t value)
{
    graph->expressions[graph->count] = expression;
    graph->values[graph->count] = value;
    graph->is_boolean[graph->count] =
        expression.kind >= SPVD_IS_LESS && expression.kind <= SPVD_IS_OR;
    return graph->count++;
}

/* Often a recent one, so that graphs get deep. */
static uint32_t pick(const struct graph *graph, bool boolean)
{
    for (;;) {
        const uint32_t at = graph->count - 1 - below(below(2) ? graph->count : 4);
        if (graph->is_boolean[at] == boolean && graph->expressions[at].kind != SPVD_IS_WHEN)
            return at;
    }
}

static uint32_t some_round(enum spvd_operator kind, const uint32_t u[3])
{
    const bool is_signed = kind >= SPVD_IS_SIGNED_ROUND_BELOW;
    const bool is_inclusive = kind == SPVD_IS_ROUND_AT_MOST || kind == SPVD_IS_SIGNED_ROUND_AT_MOST;
    const int64_t end = (is_signed ? (int64_t)(int32_t)u[2] : u[2]) + is_inclusive;
    const uint32_t most = below(2) ? LONGEST_LOOP : below(9);
    uint32_t round = 0;
    for (uint32_t i = u[0]; round < most && (is_signed ? (int64_t)(int32_t)i : i) < end; i += u[1])
        round++;
    return round;
}

static void add_choice(struct graph *graph, const uint32_t ways[2])
{
    const uint32_t test = pick(graph, true), *values = graph->values;
    const uint32_t opposite =
        add(graph, (struct spvd_expression){ SPVD_IS_NOT, { test } }, !values[test]);
    const uint32_t first =
        add(graph, (struct spvd_expression){ SPVD_IS_WHEN, { test, ways[0] } }, 0);
    const uint32_t second =
        add(graph, (struct spvd_expression){ SPVD_IS_WHEN, { opposite, ways[1] } }, 0);
    add(graph, (struct spvd_expression){ SPVD_IS_EITHER, { first, second } },
        values[ways[!values[test]]]);
}

static void add_any_operator(struct graph *graph)
{
    const uint32_t kind = below(3) ? SPVD_IS_BELOW + below(SPVD_OPERATORS - SPVD_IS_BELOW)
                                   : SPVD_IS_LESS + below(SPVD_IS_REACH - SPVD_IS_LESS);
    struct spvd_expression new = { .kind = kind };
    uint32_t u[3];
    for (size_t i = 0; i < 3; i++)
        u[i] =
            graph->values[new.operands[i] = pick(graph, kind >= SPVD_IS_NOT && kind <= SPVD_IS_OR)];
    if (kind == SPVD_IS_TESTED_DIFFERENCE)
        new.operands[2] = add(
            graph, (struct spvd_expression){ SPVD_IS_LESS, { new.operands[0], new.operands[1] } },
            u[0] < u[1]);
    if (kind >= SPVD_IS_SUM)
        add(graph, new, compute(kind, u));
    else if (kind >= SPVD_IS_EITHER)
        add_choice(graph, new.operands);
    else if (kind >= SPVD_IS_ROUND_BELOW)
        add(graph, new, some_round(kind, u));
    else if (kind == SPVD_IS_SHRINKING)
        add(graph, new, u[0] <= INT32_MAX ? below(u[0] + 1) : any_number());
    else if (u[0] > 0)
        add(graph, new, below(u[0]));
}

static void invent_graph(struct graph *graph)
{
    *graph = (struct graph){ .facts = { .known_axes = 7,
                                        .known_push = 1,
                                        .push = &graph->least_pushed,
                                        .push_most = &graph->most_pushed } };
    const struct words pushed = spvd_words_read(any_words(), false);
    graph->least_pushed = (uint32_t)pushed.least;
    graph->most_pushed = (uint32_t)pushed.most;
    add(graph, (struct spvd_expression){ .kind = SPVD_IS_PUSHED }, member_of(pushed));
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t first = graph->facts.first[axis] = below(2) ? 0 : any_number();
        const uint32_t number = any_number(), count = graph->facts.count[axis] = MAX(number, 1);
        const uint32_t constant = any_number();
        add(graph, (struct spvd_expression){ SPVD_IS_LAUNCH_ID, { axis } },
            first + (below(2) ? below(count) : count - 1));
        add(graph, (struct spvd_expression){ SPVD_IS_CONSTANT, { constant } }, constant);
    }
    add(graph, (struct spvd_expression){ .kind = SPVD_IS_ANY }, any_number());
    graph->is_boolean[add(graph, (struct spvd_expression){ .kind = SPVD_IS_ANY }, below(2))] = true;
    while (graph->count < GRAPH_SIZE)
        add_any_operator(graph);
}

/* A test that is false for the invocation is taken back, and must leave no trace. */
START_TEST(tests_that_an_invocation_passes_exclude_none_of_its_values)
{
    for (int n = 0; n < 2 * TRIES; n++) {
        struct graph graph;
        struct evaluator e;
        invent_graph(&graph);
        bool is_sound = spvd_evaluator_start(&e, graph.expressions, graph.count, &graph.facts);
        for (int k = 0; is_sound && k < MEMBERS; k++) {
            const uint32_t test = pick(&graph, true);
            const struct evaluator_mark mark = spvd_evaluator_mark(&e);
            is_sound = spvd_evaluator_assume(&e, test) || !graph.values[test];
            spvd_evaluate(&e, pick(&graph, false));
            if (!graph.values[test])
                spvd_evaluator_rewind(&e, mark);
            for (int i = 0; i < MEMBERS; i++) {
                const uint32_t at = pick(&graph, i == 0);
                is_sound &= holds(spvd_evaluate(&e, at), graph.values[at]);
            }
        }
        if (!spvd_evaluator_finish(&e) || !is_sound)
            ck_abort_msg("graph %d loses a value", n);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("words of proofs");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, a_result_holds_every_word_that_can_come_out, SPVD_IS_SUM,
                        SPVD_OPERATORS);
    tcase_add_loop_test(tests, single_words_give_a_single_word, SPVD_IS_SUM, SPVD_OPERATORS);
    tcase_add_test(tests, meeting_and_joining_lose_no_word);
    tcase_add_test(tests, tests_that_an_invocation_passes_exclude_none_of_its_values);
    suite_add_tcase(suite, tests);
    return suite;
}
