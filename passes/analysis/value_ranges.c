#include "passes/analysis/value_ranges.h"

#include "passes/analysis/decoders.h"
#include "passes/analysis/facts.h"
#include "passes/analysis/workgroup.h"

/* These keep the time of each question constant, and bound the recursion. */
#define MAX_TERMS 96u
#define MAX_FACTS 24u
#define MAX_PHIS 4u
#define MAX_PHI_INPUTS 8u
#define MAX_TERMS_A_PHI 16u
/* A counter is taken to stay within this of zero, and then shown to. */
#define FAR ((int64_t)1 << 30)
/* Each may use what the one before has shown of other counters. */
#define SWEEPS 2

struct spvd_value_ranges {
    struct spvd_analysis *analysis;
    struct spvd_terms *terms;
    struct spvd_facts facts;
    struct spvd_rounds *rounds;                 /* by rpo of a loop's header */
    struct spvd_map counter_numbers;            /* by term, from 1 */
    SPVD_LIST(struct spvd_word_range) counters; /* at the start of any round */
    uint32_t visited, phis;                     /* for the current question: terms, and phis */
};

static const struct spvd_term *term_of(const struct spvd_value_ranges *ranges, uint32_t number)
{
    return &ranges->terms->all.items[number];
}

/* Of a value that the function does not compute. */
static struct spvd_word_range given_range(const struct spvd_value_ranges *ranges, spvd_id id)
{
    const struct spvd_function *function = ranges->terms->branches->cfg->function;
    uint32_t most_id = spvd_most_local_id(ranges->analysis, id);
    uint32_t most_coordinate = spvd_most_in_block(ranges->analysis, function, id);
    return (struct spvd_word_range){ 0, MIN(most_id, most_coordinate) };
}

static struct spvd_word_range range_of(struct spvd_value_ranges *ranges, uint32_t number,
                                       uint32_t facts);

/* Each input counts with what is known in the block that it comes from. A phi has terms of its own
 * to spend, so that it takes none from the rest of the question. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_PHIS */
static struct spvd_word_range merged_range(struct spvd_value_ranges *ranges, const uint32_t *phi)
{
    if (ranges->phis++ >= MAX_PHIS || spvd_inst_words(phi) > 3 + 2 * MAX_PHI_INPUTS)
        return SPVD_ANY_WORD;
    const uint32_t visited = ranges->visited;
    ranges->visited = MAX_TERMS - MAX_TERMS_A_PHI;
    struct spvd_word_range choice[3] = { SPVD_ANY_WORD, SPVD_ANY_WORD };
    for (uint32_t word = 3, inputs = 0; word + 1 < spvd_inst_words(phi); word += 2) {
        uint32_t from = spvd_rpo_of(ranges->terms->branches->cfg, phi[word + 1]);
        if (from == UINT32_MAX)
            continue;
        choice[2] = range_of(ranges, spvd_term_at(ranges->terms, phi[word], from),
                             ranges->facts.blocks[from].facts);
        choice[1] = inputs++ ? spvd_range_compute(SpvOpSelect, choice) : choice[2];
    }
    ranges->visited = visited;
    return choice[1];
}

static bool is_operation(const struct spvd_term *term, uint32_t operation)
{
    return term->kind == SPVD_TERM_OPERATION && term->operation == operation;
}

/* The division in x / c * c; else NULL. */
static const struct spvd_term *rounding_division(const struct spvd_value_ranges *ranges,
                                                 const struct spvd_term *product)
{
    for (uint32_t side = 0; side < 2 && is_operation(product, SpvOpIMul); side++) {
        const struct spvd_term *division = term_of(ranges, product->operands[side]);
        if (is_operation(division, SpvOpUDiv) && division->operands[1] == product->operands[!side])
            return division;
    }
    return NULL;
}

/* x - x / c * c is a remainder, though the two sides' ranges do not show it. So is that plus y. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TERMS */
static bool find_remainder(struct spvd_value_ranges *ranges, const struct spvd_term *difference,
                           uint32_t facts, struct spvd_word_range *range)
{
    const struct spvd_term *left = term_of(ranges, difference->operands[0]);
    const struct spvd_term *division =
        rounding_division(ranges, term_of(ranges, difference->operands[1]));
    if (!division)
        return false;
    uint32_t dividend = division->operands[0], side = left->operands[1] == dividend;
    bool is_alone = difference->operands[0] == dividend;
    if (!is_alone && (!is_operation(left, SpvOpIAdd) || left->operands[side] != dividend))
        return false;
    struct spvd_word_range parts[3] = { SPVD_ANY_WORD,
                                        range_of(ranges, division->operands[1], facts) };
    parts[0] = spvd_range_compute(SpvOpUMod, parts);
    parts[1] =
        is_alone ? (struct spvd_word_range){ 0 } : range_of(ranges, left->operands[!side], facts);
    *range = spvd_range_compute(SpvOpIAdd, parts);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TERMS */
static struct spvd_word_range computed_range(struct spvd_value_ranges *ranges, uint32_t number,
                                             uint32_t facts)
{
    const struct spvd_term *term = term_of(ranges, number);
    if (term->kind == SPVD_TERM_OPAQUE) {
        const uint32_t *def = spvd_def(ranges->terms->module, term->source);
        return spvd_inst_op(def) == SpvOpPhi ? merged_range(ranges, def)
                                             : given_range(ranges, term->source);
    }
    if (term->kind == SPVD_TERM_COUNTER) {
        uint32_t counter = spvd_map_get(&ranges->counter_numbers, number);
        return counter ? ranges->counters.items[counter - 1] : SPVD_ANY_WORD;
    }
    uint32_t width = term_of(ranges, term->operands[0])->width;
    if (term->operation == SpvOpUConvert && width > 1 && width < 32)
        return (struct spvd_word_range){ 0, (1u << width) - 1 };
    struct spvd_word_range operands[ARRAY_LEN(term->operands)], remainder;
    if (term->operation == SpvOpISub && find_remainder(ranges, term, facts, &remainder))
        return remainder;
    for (size_t i = 0; i < ARRAY_LEN(operands); i++)
        operands[i] = range_of(ranges, term->operands[i], facts);
    return spvd_range_compute(term->operation, operands);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TERMS */
static struct spvd_word_range range_of(struct spvd_value_ranges *ranges, uint32_t number,
                                       uint32_t facts)
{
    const struct spvd_term *term = term_of(ranges, number);
    if (term->width == 32 && term->kind == SPVD_TERM_CONSTANT)
        return (struct spvd_word_range){ (int64_t)term->value, (int64_t)term->value };
    if (term->width != 32 || ranges->visited++ >= MAX_TERMS)
        return SPVD_ANY_WORD;
    struct spvd_word_range range = computed_range(ranges, number, facts);
    for (uint32_t i = 0; facts && i < MAX_FACTS; i++) {
        struct spvd_fact fact = spvd_fact_about(&ranges->facts, facts, number);
        facts = fact.earlier;
        if (fact.left)
            range = spvd_range_narrow(range, fact.comparison, range_of(ranges, fact.right, facts));
    }
    return range;
}

static struct spvd_word_range ask(struct spvd_value_ranges *ranges, uint32_t number, uint32_t facts,
                                  bool is_signed)
{
    ranges->visited = ranges->phis = 0;
    return spvd_range_read(range_of(ranges, number, facts), is_signed);
}

/* By induction: it never falls below its first value, or never rises above it. */
static void bound_counter(struct spvd_value_ranges *ranges, uint32_t number,
                          struct spvd_word_range *known)
{
    const struct spvd_term *counter = term_of(ranges, number);
    const struct spvd_block_facts *header = &ranges->facts.blocks[counter->loop];
    struct spvd_word_range first = ask(ranges, counter->operands[0], header->facts, true),
                           proven = *known;
    const struct spvd_word_range guesses[] = { { first.least, FAR },
                                               { -FAR, first.most },
                                               { MIN(first.least, 0), first.most } };
    for (size_t i = 0; i < ARRAY_LEN(guesses) && first.least >= -FAR && first.most <= FAR; i++) {
        *known = guesses[i];
        struct spvd_word_range next = ask(ranges, counter->operands[1], header->back_facts, true);
        struct spvd_word_range both = { MIN(first.least, next.least), MAX(first.most, next.most) };
        if (both.least >= guesses[i].least && both.most <= guesses[i].most &&
            both.most - both.least < proven.most - proven.least)
            proven = both;
    }
    *known = proven;
}

/* A specialization constant that a rising counter, which is never negative, stays below. */
static spvd_id specialized_limit(struct spvd_value_ranges *ranges, uint32_t number,
                                 struct spvd_word_range step)
{
    const struct spvd_term *counter = term_of(ranges, number);
    const struct spvd_block_facts *header = &ranges->facts.blocks[counter->loop];
    struct spvd_word_range first = ask(ranges, counter->operands[0], header->facts, true);
    for (uint32_t facts = header->back_facts, i = 0;
         facts != header->facts && facts && i < MAX_FACTS && step.least > 0; i++) {
        struct spvd_fact fact = spvd_fact_about(&ranges->facts, facts, number);
        const struct spvd_term *limit = term_of(ranges, fact.right);
        if (fact.left && limit->kind == SPVD_TERM_OPAQUE &&
            spvd_is_constant(ranges->terms->module, limit->source) &&
            (fact.comparison == SpvOpULessThan ||
             (fact.comparison == SpvOpSLessThan && first.least >= 0)))
            return limit->source;
        facts = fact.earlier;
    }
    return 0;
}

/* From what the counter is in the rounds that go back, and how it moves between them. */
static struct spvd_rounds count_rounds(struct spvd_value_ranges *ranges, uint32_t number)
{
    const struct spvd_term *counter = term_of(ranges, number);
    const struct spvd_term *next = term_of(ranges, counter->operands[1]);
    uint32_t facts = ranges->facts.blocks[counter->loop].back_facts;
    uint32_t own = next->operands[1] == number &&
                   (next->operation == SpvOpIAdd || next->operation == SpvOpIMul);
    if (next->kind != SPVD_TERM_OPERATION || next->operands[own] != number)
        return (struct spvd_rounds){ 0 };
    struct spvd_word_range step = ask(ranges, next->operands[!own], facts, true);
    struct spvd_word_range with_sign = ask(ranges, number, facts, true);
    bool is_positive = with_sign.least > 0;
    switch (next->operation) {
    case SpvOpIAdd:
    case SpvOpISub:
        if ((step.least <= 0 && step.most >= 0) || step.least < -FAR || step.most > FAR)
            return (struct spvd_rounds){ 0 };
        int64_t width = with_sign.most - with_sign.least;
        return (struct spvd_rounds){
            .are_few = width <= FAR && width / MAX(step.least, -step.most) < SPVD_FEW_ROUNDS,
            .limit = next->operation == SpvOpIAdd ? specialized_limit(ranges, number, step) : 0,
        };
    case SpvOpShiftRightLogical:
        is_positive = ask(ranges, number, facts, false).least > 0;
        /* fall through */
    case SpvOpShiftRightArithmetic:
    case SpvOpShiftLeftLogical:
        /* Each round shifts a bit out, and zero does not go back. */
        return (struct spvd_rounds){ .are_few = is_positive && step.least > 0 && step.most < 32 };
    case SpvOpUDiv:
        is_positive = ask(ranges, number, facts, false).least > 0;
        /* fall through */
    case SpvOpSDiv:
        return (struct spvd_rounds){ .are_few = is_positive && step.least > 1 };
    case SpvOpIMul:
        return (struct spvd_rounds){ .are_few = is_positive && step.least == step.most &&
                                                step.least % 2 == 0 };
    default:
        return (struct spvd_rounds){ 0 };
    }
}

static void follow_counters(struct spvd_value_ranges *ranges)
{
    struct spvd_context *context = ranges->terms->module->context;
    SPVD_LIST(uint32_t) numbers = { 0 };
    for (uint32_t number = 0; number < ranges->terms->all.count; number++) {
        if (term_of(ranges, number)->kind != SPVD_TERM_COUNTER ||
            term_of(ranges, number)->width != 32)
            continue;
        *SPVD_APPEND(context, numbers) = number;
        *SPVD_APPEND(context, ranges->counters) = SPVD_ANY_WORD;
        *spvd_map_at(context, &ranges->counter_numbers, number) = numbers.count;
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (uint32_t i = 0; i < numbers.count; i++)
            bound_counter(ranges, numbers.items[i], &ranges->counters.items[i]);
    for (uint32_t i = 0; i < numbers.count; i++) {
        struct spvd_rounds *known = &ranges->rounds[term_of(ranges, numbers.items[i])->loop];
        struct spvd_rounds own = count_rounds(ranges, numbers.items[i]);
        known->are_few |= own.are_few;
        known->limit = known->limit ? known->limit : own.limit;
    }
}

static struct spvd_value_ranges *ranges_of(struct spvd_analysis *analysis,
                                           const struct spvd_cfg *cfg)
{
    const struct spvd_module *module = analysis->module;
    if (!analysis->value_ranges)
        analysis->value_ranges =
            SPVD_NEW(module->context, struct spvd_value_ranges, module->functions.count);
    struct spvd_value_ranges *ranges =
        &analysis->value_ranges[cfg->function - module->functions.items];
    if (ranges->rounds)
        return ranges;
    ranges->analysis = analysis;
    ranges->terms = spvd_terms_of(analysis, cfg->function);
    ranges->rounds = SPVD_NEW(module->context, struct spvd_rounds, cfg->count);
    spvd_facts_find(&ranges->facts, ranges->terms);
    follow_counters(ranges);
    return ranges;
}

struct spvd_word_range spvd_range_at(struct spvd_analysis *analysis, const struct spvd_cfg *cfg,
                                     spvd_id id, uint32_t rpo)
{
    struct spvd_value_ranges *ranges = ranges_of(analysis, cfg);
    return ask(ranges, spvd_term_at(ranges->terms, id, rpo), ranges->facts.blocks[rpo].facts,
               false);
}

/* One that goes up by one while it is below a limit cannot wrap. */
static bool is_never_negative(struct spvd_value_ranges *ranges, uint32_t number, uint32_t facts)
{
    if (ask(ranges, number, facts, true).least >= 0)
        return true;
    const struct spvd_term *counter = term_of(ranges, number);
    if (counter->kind != SPVD_TERM_COUNTER)
        return false;
    const struct spvd_term *next = term_of(ranges, counter->operands[1]);
    const struct spvd_term *step = term_of(ranges, next->operands[1]);
    const struct spvd_block_facts *header = &ranges->facts.blocks[counter->loop];
    if (!is_operation(next, SpvOpIAdd) || next->operands[0] != number ||
        step->kind != SPVD_TERM_CONSTANT || step->value != 1 ||
        ask(ranges, counter->operands[0], header->facts, true).least < 0)
        return false;
    return ask(ranges, number, header->back_facts, true).most < INT32_MAX;
}

static bool is_length_of(const struct spvd_module *module, spvd_id value, spvd_id type)
{
    const uint32_t *array = spvd_def(module, type), *query = spvd_def(module, value);
    if (spvd_inst_op(array) == SpvOpTypeArray)
        return value == array[3];
    return spvd_inst_op(query) == SPVD_OP_MATRIX_LENGTH_KHR && spvd_inst_word(query, 3) == type;
}

bool spvd_is_below_length(struct spvd_analysis *analysis, const struct spvd_cfg *cfg, spvd_id id,
                          uint32_t rpo, spvd_id type)
{
    struct spvd_value_ranges *ranges = ranges_of(analysis, cfg);
    const uint32_t number = spvd_term_at(ranges->terms, id, rpo),
                   known = ranges->facts.blocks[rpo].facts;
    for (uint32_t facts = known, i = 0; facts && i < MAX_FACTS; i++) {
        struct spvd_fact fact = spvd_fact_about(&ranges->facts, facts, number);
        const struct spvd_term *right = term_of(ranges, fact.right);
        facts = fact.earlier;
        if (fact.left && right->kind == SPVD_TERM_OPAQUE &&
            is_length_of(cfg->module, right->source, type) &&
            (fact.comparison == SpvOpULessThan ||
             (fact.comparison == SpvOpSLessThan && is_never_negative(ranges, number, known))))
            return true;
    }
    return false;
}

struct spvd_rounds spvd_rounds_of(struct spvd_analysis *analysis, const struct spvd_cfg *cfg,
                                  uint32_t header)
{
    struct spvd_value_ranges *ranges = ranges_of(analysis, cfg);
    uint32_t latch = ranges->terms->branches->nodes[header].latch;
    const uint32_t *branch = spvd_terminator_at(cfg, latch);
    int64_t value;
    bool never_goes_back = !latch || (spvd_inst_op(branch) == SpvOpBranchConditional &&
                                      spvd_constant_value(cfg->module, branch[1], &value) &&
                                      branch[value ? 2 : 3] != cfg->nodes[header].block->label);
    return never_goes_back ? (struct spvd_rounds){ .are_few = true } : ranges->rounds[header];
}
