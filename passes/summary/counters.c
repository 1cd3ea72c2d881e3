#include "passes/summary/counters.h"

#define MOST_DEPTH 12u
#define MOST_ADDENDS 64u

/* A loop that counts between constants, or in ones from zero. Once its test has failed, its round
 * is known. */
struct spvd_fixed_loop {
    spvd_symbol round, test, last_round;
};

static bool is_constant(const struct spvd_graph *graph, spvd_symbol symbol, uint32_t *value)
{
    const struct spvd_expression def = spvd_symbol_def(graph, symbol);
    *value = def.operands[0];
    return def.kind == SPVD_IS_CONSTANT;
}

static spvd_symbol combine(struct spvd_graph *graph, uint32_t kind, spvd_symbol a, spvd_symbol b)
{
    uint32_t x, y;
    if (is_constant(graph, a, &x) && is_constant(graph, b, &y))
        return spvd_constant_symbol(graph, kind == SPVD_IS_SUM ? x + y : x - y);
    return spvd_symbol_of(graph, kind, a, b);
}

/* Whether it is the same in every round. */
static bool is_invariant(struct spvd_graph *graph, const struct spvd_walked_loop *loop,
                         spvd_symbol symbol, uint32_t depth)
{
    symbol = spvd_original(graph, symbol);
    const struct spvd_expression def = graph->symbols.items[symbol];
    if (symbol < loop->first_symbol || (def.kind > SPVD_IS_ANY && def.kind < SPVD_IS_BELOW))
        return symbol != 0;
    if (def.kind < SPVD_IS_SUM || def.kind >= SPVD_OPERATORS || depth == MOST_DEPTH ||
        --graph->work_left <= 0)
        return false;
    for (uint32_t i = 0; i < spvd_operand_count(def.kind); i++)
        if (!is_invariant(graph, loop, def.operands[i], depth + 1))
            return false;
    return true;
}

static bool has_failed(struct spvd_graph *graph, const struct spvd_walked_loop *loop,
                       spvd_symbol test)
{
    for (uint32_t fact = loop->last_fact; fact > loop->first_fact && graph->work_left-- > 0;
         fact = graph->facts.items[fact].earlier) {
        const struct spvd_expression known =
            spvd_symbol_def(graph, graph->facts.items[fact].condition);
        if (known.kind == SPVD_IS_NOT && spvd_original(graph, known.operands[0]) == test)
            return true;
    }
    return false;
}

/* An invariant symbol of the same value, or none. A counter that a loop shares with a fixed loop
 * inside it, as in one that was unrolled by hand, has grown by a known amount when it goes back. */
static spvd_symbol as_invariant(struct spvd_graph *graph, const struct spvd_walked_loop *loop,
                                spvd_symbol symbol)
{
    if (is_invariant(graph, loop, symbol, 0))
        return symbol;
    const struct spvd_expression def = spvd_symbol_def(graph, symbol);
    for (uint32_t i = graph->fixed_loops.count; def.kind == SPVD_IS_PRODUCT && i-- > 0;) {
        const struct spvd_fixed_loop inner = graph->fixed_loops.items[i];
        if (inner.round < loop->first_symbol || graph->work_left-- <= 0)
            break;
        if (inner.round == def.operands[0] && has_failed(graph, loop, inner.test) &&
            is_invariant(graph, loop, def.operands[1], 0) &&
            is_invariant(graph, loop, inner.last_round, 0))
            return spvd_symbol_of(graph, SPVD_IS_PRODUCT, inner.last_round, def.operands[1]);
    }
    return 0;
}

/* Takes the invariant addends off a symbol, and returns their sum. */
static spvd_symbol strip_addends(struct spvd_graph *graph, const struct spvd_walked_loop *loop,
                                 spvd_symbol *symbol)
{
    spvd_symbol sum = spvd_constant_symbol(graph, 0);
    for (uint32_t count = 0; count < MOST_ADDENDS; count++) {
        *symbol = spvd_original(graph, *symbol);
        const struct spvd_expression def = graph->symbols.items[*symbol];
        if (*symbol < loop->first_symbol ||
            (def.kind != SPVD_IS_SUM && def.kind != SPVD_IS_DIFFERENCE))
            break;
        spvd_symbol addend = as_invariant(graph, loop, def.operands[1]);
        const bool is_second = addend;
        if (!addend &&
            (def.kind != SPVD_IS_SUM || !(addend = as_invariant(graph, loop, def.operands[0]))))
            break;
        sum = combine(graph, def.kind, sum, addend);
        *symbol = def.operands[!is_second];
    }
    return sum;
}

/* A value that is start + round * step. Without a step it is none such. */
struct progression {
    spvd_symbol start, step;
};

static struct progression progression_of(struct spvd_graph *graph,
                                         const struct spvd_walked_loop *loop, spvd_symbol symbol)
{
    const spvd_symbol ahead = strip_addends(graph, loop, &symbol);
    graph->work_left -= loop->count / 4;
    for (const struct spvd_carried *each = loop->carried; each < loop->carried + loop->count;
         each++)
        if (each->symbol == symbol && each->step)
            return (struct progression){ combine(graph, SPVD_IS_SUM,
                                                 graph->symbols.items[symbol].operands[0], ahead),
                                         each->step };
    return (struct progression){ 0 };
}

static spvd_symbol subtract_from(struct spvd_graph *graph, uint32_t constant, spvd_symbol symbol)
{
    return spvd_symbol_of(graph, SPVD_IS_DIFFERENCE, spvd_constant_symbol(graph, constant), symbol);
}

/* Complements reverse the order of words, with a sign and without, so a counter that falls to its
 * limit is one that rises. */
static spvd_symbol round_by_order(struct spvd_graph *graph, const struct spvd_walked_loop *loop,
                                  struct spvd_expression test, bool holds)
{
    const uint32_t kind =
        (test.kind == SPVD_IS_LESS ? SPVD_IS_ROUND_BELOW : SPVD_IS_SIGNED_ROUND_BELOW) + !holds;
    const spvd_symbol lesser = test.operands[!holds], greater = test.operands[holds];
    if (is_invariant(graph, loop, greater, 0)) {
        const struct progression counter = progression_of(graph, loop, lesser);
        return spvd_symbol_add(graph, kind, counter.start, counter.step, greater);
    }
    if (!is_invariant(graph, loop, lesser, 0))
        return 0;
    const struct progression counter = progression_of(graph, loop, greater);
    const spvd_symbol start = subtract_from(graph, UINT32_MAX, counter.start);
    const spvd_symbol step = subtract_from(graph, 0, counter.step);
    return spvd_symbol_add(graph, kind, start, step, subtract_from(graph, UINT32_MAX, lesser));
}

/* The round, if the loop goes back only while a condition holds, or does not; else none. */
static spvd_symbol round_by(struct spvd_graph *graph, const struct spvd_walked_loop *loop,
                            spvd_symbol condition, bool holds, uint32_t depth)
{
    const struct spvd_expression test = spvd_symbol_def(graph, condition);
    if (depth == MOST_DEPTH || --graph->work_left <= 0)
        return 0;
    if (test.kind == SPVD_IS_LESS || test.kind == SPVD_IS_SIGNED_LESS)
        return round_by_order(graph, loop, test, holds);
    if (test.kind == SPVD_IS_NOT)
        return round_by(graph, loop, test.operands[0], !holds, depth + 1);
    if (test.kind != (holds ? SPVD_IS_AND : SPVD_IS_OR))
        return 0;
    const spvd_symbol first = round_by(graph, loop, test.operands[0], holds, depth + 1);
    return first ? first : round_by(graph, loop, test.operands[1], holds, depth + 1);
}

/* Numbers this small cannot wrap, and have no sign. Nor can a count from zero pass its limit. */
static spvd_symbol last_round_of(struct spvd_graph *graph, struct spvd_expression round)
{
    uint32_t start, step, limit;
    if (!is_constant(graph, round.operands[0], &start) ||
        !is_constant(graph, round.operands[1], &step))
        return 0;
    if (!is_constant(graph, round.operands[2], &limit))
        return round.kind == SPVD_IS_ROUND_BELOW && start == 0 && step == 1 ? round.operands[2] : 0;
    return start <= limit && step > 0 && (limit | step) <= UINT16_MAX
               ? spvd_constant_symbol(graph, (limit - start + step - 1) / step)
               : 0;
}

static void note_if_fixed(struct spvd_graph *graph, spvd_symbol round, spvd_symbol test)
{
    const uint32_t kind = spvd_symbol_def(graph, test).kind;
    const spvd_symbol last_round = kind == SPVD_IS_LESS || kind == SPVD_IS_SIGNED_LESS
                                       ? last_round_of(graph, graph->symbols.items[round])
                                       : 0;
    if (last_round)
        *SPVD_APPEND(graph->context, graph->fixed_loops) =
            (struct spvd_fixed_loop){ round, spvd_original(graph, test), last_round };
}

/* By the first of its tests that counts. The others still narrow what they compare. */
static spvd_symbol round_of(struct spvd_graph *graph, const struct spvd_walked_loop *loop)
{
    spvd_symbol round = 0, test = 0;
    for (uint32_t fact = loop->last_fact; fact > loop->first_fact;
         fact = graph->facts.items[fact].earlier) {
        const spvd_symbol by = round_by(graph, loop, graph->facts.items[fact].condition, true, 0);
        test = by ? graph->facts.items[fact].condition : test;
        round = by ? by : round;
    }
    if (round)
        note_if_fixed(graph, round, test);
    return round ? round : spvd_any_symbol(graph);
}

static bool shrinks(const struct spvd_graph *graph, const struct spvd_carried *carried)
{
    const struct spvd_expression next = spvd_symbol_def(graph, carried->next);
    const bool shifts = next.kind == SPVD_IS_SHIFT_RIGHT || next.kind == SPVD_IS_SIGNED_SHIFT_RIGHT;
    if (!shifts && next.kind != SPVD_IS_QUOTIENT && next.kind != SPVD_IS_SIGNED_QUOTIENT)
        return false;
    const struct spvd_expression by = spvd_symbol_def(graph, next.operands[1]);
    return spvd_original(graph, next.operands[0]) == carried->symbol &&
           by.kind == SPVD_IS_CONSTANT && by.operands[0] >= 1 && by.operands[0] < 32;
}

/* Whether a symbol has no bit but those of origin and of a constant, which it adds to bits. */
static bool adds_only_bits(const struct spvd_graph *graph, spvd_symbol symbol, spvd_symbol origin,
                           uint32_t *bits)
{
    for (uint32_t depth = 0; depth < MOST_DEPTH; depth++) {
        const struct spvd_expression def = spvd_symbol_def(graph, symbol);
        uint32_t more = 0;
        if (spvd_original(graph, symbol) == origin)
            return true;
        if (def.kind != SPVD_IS_BIT_AND &&
            ((def.kind != SPVD_IS_BIT_OR && def.kind != SPVD_IS_BIT_XOR) ||
             !is_constant(graph, def.operands[1], &more)))
            break;
        *bits |= more;
        symbol = def.operands[0];
    }
    return false;
}

/* Of a counter that, say, doubles: what it has to stay below, or none. */
static spvd_symbol limit_of(struct spvd_graph *graph, const struct spvd_walked_loop *loop,
                            spvd_symbol counter)
{
    for (uint32_t fact = loop->last_fact; fact > loop->first_fact && graph->work_left-- > 0;
         fact = graph->facts.items[fact].earlier) {
        const struct spvd_expression test =
            spvd_symbol_def(graph, graph->facts.items[fact].condition);
        if (test.kind == SPVD_IS_LESS && spvd_original(graph, test.operands[0]) == counter &&
            is_invariant(graph, loop, test.operands[1], 0))
            return test.operands[1];
    }
    return 0;
}

void spvd_counters_settle(struct spvd_graph *graph, struct spvd_walked_loop *loop)
{
    struct spvd_carried *end = loop->carried + loop->count;
    for (const struct spvd_carried *each = loop->carried; each < end; each++)
        if (spvd_original(graph, each->next) == each->symbol)
            graph->symbols.items[each->symbol].kind = SPVD_IS_COPY;
    for (struct spvd_carried *each = loop->carried; each < end; each++) {
        if (graph->symbols.items[each->symbol].kind == SPVD_IS_COPY)
            continue;
        spvd_symbol rest = each->next;
        const spvd_symbol step = strip_addends(graph, loop, &rest);
        each->step = rest == each->symbol ? step : 0;
    }

    const spvd_symbol round = round_of(graph, loop);
    for (const struct spvd_carried *each = loop->carried; each < end; each++) {
        struct spvd_expression def = graph->symbols.items[each->symbol];
        if (def.kind == SPVD_IS_COPY)
            continue;
        uint32_t bits = 0;
        if (each->step) {
            def.kind = SPVD_IS_SUM;
            def.operands[1] = spvd_symbol_of(graph, SPVD_IS_PRODUCT, round, each->step);
        } else if (is_invariant(graph, loop, each->next, 0)) {
            def.kind = SPVD_IS_EITHER;
            def.operands[1] = each->next;
        } else if (shrinks(graph, each)) {
            def.kind = SPVD_IS_SHRINKING;
        } else if (adds_only_bits(graph, each->next, each->symbol, &bits)) {
            def.kind = SPVD_IS_BIT_AND;
            def.operands[0] = spvd_symbol_of(graph, SPVD_IS_BIT_OR, def.operands[0],
                                             spvd_constant_symbol(graph, bits));
            def.operands[1] = spvd_any_symbol(graph);
        } else {
            def = (struct spvd_expression){ SPVD_IS_ANY, { limit_of(graph, loop, each->symbol) } };
        }
        graph->symbols.items[each->symbol] = def;
    }
}
