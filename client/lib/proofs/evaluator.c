#include "client/lib/proofs/evaluator.h"

#include <stdlib.h>
#include <string.h>

#include "common/macros.h"

/* A proof that would hold up recording for more than some milliseconds is given up. */
#define MOST_STEPS 200000u

struct known_value {
    struct words words;
    uint32_t epoch; /* 0 until it has been worked out */
    uint32_t number;
};

bool spvd_evaluator_start(struct evaluator *e, const struct spvd_expression *expressions,
                          uint32_t count, const struct spvd_command_facts *facts)
{
    *e = (struct evaluator){ .expressions = expressions,
                             .facts = facts,
                             .values = calloc(count, sizeof(*e->values)),
                             .epoch = 1,
                             .last_epoch = 1,
                             .steps_left = MOST_STEPS };
    return e->values;
}

bool spvd_evaluator_finish(struct evaluator *e)
{
    const bool is_sound = e->steps_left > 0;
    spvd_buffer_free(&e->undo_log);
    free(e->values);
    return is_sound;
}

static void remember(struct evaluator *e, uint32_t number, struct words words)
{
    struct known_value *value = &e->values[number];
    value->number = number;
    /* Nothing goes back to before the first test. */
    if (e->epoch > 1 && !spvd_buffer_append(&e->undo_log, value, sizeof(*value)))
        e->steps_left = 0;
    value->words = words;
    value->epoch = e->epoch;
}

void spvd_evaluator_rewind(struct evaluator *e, struct evaluator_mark mark)
{
    for (struct known_value earlier; e->undo_log.size > mark.undo_log_size;) {
        e->undo_log.size -= sizeof(earlier);
        memcpy(&earlier, e->undo_log.data + e->undo_log.size, sizeof(earlier));
        e->values[earlier.number] = earlier;
    }
    e->epoch = mark.epoch;
}

struct words spvd_pushed_words(const struct spvd_command_facts *facts, uint32_t number)
{
    uint32_t least, most;
    const size_t offset = number * sizeof(uint32_t);
    memcpy(&least, (const char *)facts->push + offset, sizeof(least));
    memcpy(&most, (const char *)(facts->push_most ? facts->push_most : facts->push) + offset,
           sizeof(most));
    return least <= most ? spvd_words_between(least, most, 1) : ANY_WORD;
}

static struct words read_input(const struct spvd_command_facts *facts,
                               const struct spvd_expression *input)
{
    const uint32_t which = input->operands[0];
    if (input->kind == SPVD_IS_CONSTANT)
        return spvd_word(which);
    if (input->kind == SPVD_IS_PUSHED && facts->known_push >> which & 1)
        return spvd_pushed_words(facts, which);
    if (input->kind < SPVD_IS_LAUNCH_ID || !(facts->known_axes >> which & 1))
        return ANY_WORD;
    const int64_t first = facts->first[which], count = facts->count[which];
    if (input->kind == SPVD_IS_LAUNCH_ID)
        return spvd_words_between(first, first + count - 1, 1);
    /* Drivers differ on whether a base is counted in. */
    return spvd_words_between(count, first + count, 1);
}

/* Its condition is taken in at one level only, or a chain of choices would take exponential time.
 */
static struct words evaluate_way(struct evaluator *e, uint32_t condition, uint32_t value)
{
    const struct words holds = spvd_evaluate(e, condition);
    if (spvd_words_are_none(holds) || holds.most == 0)
        return NO_WORD;
    struct words words = spvd_evaluate(e, value);
    if (e->is_on_one_way || spvd_words_are_one(holds) || words.least >= words.most)
        return words;
    const struct evaluator_mark mark = spvd_evaluator_mark(e);
    e->is_on_one_way = true;
    words = spvd_evaluator_assume(e, condition) ? spvd_evaluate(e, value) : NO_WORD;
    e->is_on_one_way = false;
    spvd_evaluator_rewind(e, mark);
    return words;
}

static struct words work_out(struct evaluator *e, const struct spvd_expression *expression)
{
    const uint32_t count = spvd_operand_count(expression->kind);
    if (count == 0)
        return read_input(e->facts, expression);
    if (expression->kind == SPVD_IS_WHEN)
        return evaluate_way(e, expression->operands[0], expression->operands[1]);
    struct words operands[3] = { { 0 } };
    bool lacks_one = false;
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = spvd_evaluate(e, expression->operands[i]);
        lacks_one |= spvd_words_are_none(operands[i]);
    }
    if (expression->kind == SPVD_IS_EITHER)
        return spvd_words_join(operands[0], operands[1]);
    return lacks_one ? NO_WORD : spvd_words_compute(expression->kind, operands);
}

struct words spvd_evaluate(struct evaluator *e, uint32_t number)
{
    const struct known_value *value = &e->values[number];
    if (value->epoch == e->epoch || (value->epoch && value->words.least >= value->words.most))
        return value->words;
    if (e->steps_left == 0)
        return ANY_WORD;
    e->steps_left--;
    struct words words = work_out(e, &e->expressions[number]);
    if (value->epoch)
        words = spvd_words_meet(words, value->words);
    remember(e, number, words);
    return words;
}

/* Each of these returns false if it finds that no invocation comes here. */
static bool narrow(struct evaluator *e, uint32_t number, struct words allowed);

static bool narrow_order(struct evaluator *e, uint32_t lesser, uint32_t greater, bool is_signed,
                         bool is_strict)
{
    const int64_t origin = is_signed ? INT32_MIN : 0;
    const struct words low = spvd_evaluate(e, lesser), high = spvd_evaluate(e, greater);
    return !spvd_words_are_none(low) && !spvd_words_are_none(high) &&
           narrow(
               e, lesser,
               spvd_words_between(origin, spvd_words_read(high, is_signed).most - is_strict, 1)) &&
           narrow(e, greater,
                  spvd_words_between(spvd_words_read(low, is_signed).least + is_strict,
                                     origin + UINT32_MAX, 1));
}

static bool narrow_equality(struct evaluator *e, uint32_t one, uint32_t other, bool are_equal)
{
    const struct words known = spvd_evaluate(e, other);
    if (are_equal)
        return narrow(e, one, known);
    return !spvd_words_are_one(known) ||
           narrow(e, one, spvd_words_between(known.least + 1, known.least + UINT32_MAX, 1));
}

/* Only a product that cannot wrap can be divided. */
static bool narrow_factor(struct evaluator *e, uint32_t factor, struct words other,
                          struct words product)
{
    if (spvd_words_are_one(other) && other.least > INT32_MAX) {
        other = spvd_word(-other.least);
        product = spvd_words_subtract(spvd_word(0), product);
    }
    const struct words own = spvd_evaluate(e, factor);
    if (spvd_words_are_none(own) || other.least < 1 || other.most > UINT32_MAX ||
        own.most > UINT32_MAX / other.most)
        return true;
    product = spvd_words_read(product, false);
    return narrow(e, factor,
                  spvd_words_between((product.least + other.most - 1) / other.most,
                                     product.most / other.least, 1));
}

static bool narrow_dividend(struct evaluator *e, uint32_t dividend, struct words divisor,
                            struct words quotient)
{
    if (!spvd_words_are_one(divisor) || divisor.least == 0 || divisor.least > INT32_MAX)
        return true;
    quotient = spvd_words_read(quotient, false);
    return narrow(e, dividend,
                  spvd_words_between(quotient.least * divisor.least,
                                     MIN((quotient.most + 1) * divisor.least - 1, UINT32_MAX), 1));
}

/* Where one way cannot have given the value, the invocation came the other. */
static bool narrow_ways(struct evaluator *e, const uint32_t ways[2], struct words words)
{
    for (int i = 0; i < 2; i++) {
        if (!spvd_words_are_none(spvd_words_meet(spvd_evaluate(e, ways[i]), words)))
            continue;
        const struct spvd_expression *taken = &e->expressions[ways[!i]];
        if (taken->kind != SPVD_IS_WHEN)
            return narrow(e, ways[!i], words);
        return spvd_evaluator_assume(e, taken->operands[0]) && narrow(e, taken->operands[1], words);
    }
    return true;
}

/* decisive is the value of either operand that settles the result. */
static bool narrow_logic(struct evaluator *e, const uint32_t operands[2], bool result,
                         bool decisive)
{
    for (int i = 0; i < 2; i++) {
        const struct words other = spvd_evaluate(e, operands[!i]);
        if ((result != decisive || (spvd_words_are_one(other) && other.least == !decisive)) &&
            !narrow(e, operands[i], spvd_word(result)))
            return false;
    }
    return true;
}

static bool narrow_test(struct evaluator *e, const struct spvd_expression *test, bool holds)
{
    const uint32_t *operands = test->operands;
    switch (test->kind) {
    case SPVD_IS_LESS:
    case SPVD_IS_SIGNED_LESS:
        return narrow_order(e, operands[!holds], operands[holds], test->kind != SPVD_IS_LESS,
                            holds);
    case SPVD_IS_EQUAL:
        return narrow_equality(e, operands[0], operands[1], holds) &&
               narrow_equality(e, operands[1], operands[0], holds);
    case SPVD_IS_NOT:
        return narrow(e, operands[0], spvd_word(!holds));
    default:
        return narrow_logic(e, operands, holds, test->kind == SPVD_IS_OR);
    }
}

static bool narrow_operands(struct evaluator *e, const struct spvd_expression *expression,
                            struct words words)
{
    const uint32_t kind = expression->kind, *operands = expression->operands;
    if (kind >= SPVD_IS_LESS && kind <= SPVD_IS_OR)
        return !spvd_words_are_one(words) || narrow_test(e, expression, words.least != 0);
    if (kind == SPVD_IS_EITHER)
        return narrow_ways(e, operands, words);
    if (kind < SPVD_IS_SUM || kind > SPVD_IS_QUOTIENT)
        return true;
    const struct words a = spvd_evaluate(e, operands[0]), b = spvd_evaluate(e, operands[1]);
    if (spvd_words_are_none(a) || spvd_words_are_none(b))
        return false;
    switch (kind) {
    case SPVD_IS_SUM:
        return narrow(e, operands[0], spvd_words_subtract(words, b)) &&
               narrow(e, operands[1], spvd_words_subtract(words, a));
    case SPVD_IS_DIFFERENCE:
    case SPVD_IS_TESTED_DIFFERENCE:
        return narrow(e, operands[0], spvd_words_add(words, b)) &&
               narrow(e, operands[1], spvd_words_subtract(a, words));
    case SPVD_IS_PRODUCT:
        return narrow_factor(e, operands[0], b, words) && narrow_factor(e, operands[1], a, words);
    case SPVD_IS_QUOTIENT:
        return narrow_dividend(e, operands[0], b, words);
    default:
        return true;
    }
}

static bool narrow(struct evaluator *e, uint32_t number, struct words allowed)
{
    const struct words before = spvd_evaluate(e, number), words = spvd_words_meet(before, allowed);
    if (spvd_words_are_none(words))
        return false;
    if (e->steps_left == 0 || words.most - words.least >= before.most - before.least)
        return true;
    e->steps_left--;
    e->epoch = ++e->last_epoch;
    remember(e, number, words);
    return narrow_operands(e, &e->expressions[number], words);
}

bool spvd_evaluator_assume(struct evaluator *e, uint32_t condition)
{
    return spvd_evaluator_assume_word(e, condition, 1);
}

bool spvd_evaluator_assume_word(struct evaluator *e, uint32_t number, int64_t word)
{
    return narrow(e, number, spvd_word(word));
}
