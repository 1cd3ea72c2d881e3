#include "passes/runtime/records.h"

#include "passes/runtime/memory.h"

#define RECORD_WORD(field) ((uint32_t)offsetof(struct spvd_fault_record, field) / 4)
#define HEADER_WORDS ((uint32_t)sizeof(struct spvd_output) / 4)
#define FAULT_WORDS ((uint32_t)sizeof(struct spvd_fault_record) / 4)
#define SOURCE_WORDS ((uint32_t)sizeof(struct spvd_record_source) / 4)
#define FILLED_WORDS (SOURCE_WORDS + SPVD_FAULT_VALUES)

/* The least state of a buffer that is live, and so can be overrun. */
#define SIZED_STATE (SPVD_STATE_DESTROYED + 1)

/* In each table. Also what ends the loop in a helper invocation, whose atomics return anything. */
#define MAX_PROBES 64u

static void load_source(struct spvd_runtime *rt, spvd_id item, spvd_id source[SOURCE_WORDS])
{
    struct spvd_builder *b = rt->b;
    spvd_id invocation = spvd_own_invocation(rt);
    source[0] = spvd_extract(b, SPVD_ROOT_PAIR(rt, command), 0);
    source[1] = spvd_u32(b, (uint32_t)rt->sites->header.shader_id);
    source[2] = spvd_u32(b, (uint32_t)(rt->sites->header.shader_id >> 32));
    source[3] = item;
    for (uint32_t i = 0; i < 4; i++)
        source[4 + i] = spvd_extract(b, invocation, i);
}

/* That word of the header, and the next. */
static spvd_id load_header_pair(struct spvd_runtime *rt, spvd_id output, uint32_t word)
{
    return spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, output),
                           spvd_u32(rt->b, word / 2));
}

/* A record's memory starts as zero, so zeros at its end need no store. */
static void store_words(struct spvd_runtime *rt, spvd_id address, const spvd_id *words,
                        uint32_t count)
{
    static const enum spvd_view views[] = {
        [1] = SPVD_VIEW_WORDS, [2] = SPVD_VIEW_PAIRS, [4] = SPVD_VIEW_QUADS
    };
    struct spvd_builder *b = rt->b;
    uint32_t needed = count;
    while (words[needed - 1] == spvd_u32(b, 0))
        needed--;
    for (uint32_t at = 0, width = 4; at < needed; width /= 2) {
        if (at + width > count)
            continue;
        struct spvd_array array = spvd_array_at(rt, views[width], address);
        for (; at < needed && at + width <= count; at += width)
            spvd_array_store(rt, array, spvd_u32(b, at / width),
                             width == 1 ? words[at]
                                        : spvd_put_value(b, b->out, SpvOpCompositeConstruct,
                                                         spvd_type_vector(b, b->u32, width),
                                                         words + at, width));
    }
}

/* Adds one to the counter. A slot that was free then gets its record, and is counted. Memory starts
 * as zero, so one addition in a loop does it all, and lavapipe compiles that much faster than a
 * store for each word. */
static void count_and_fill(struct spvd_runtime *rt, struct spvd_array words, spvd_id counter,
                           spvd_id was_taken, spvd_id first, const spvd_id record[FILLED_WORDS])
{
    struct spvd_builder *b = rt->b;
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, UINT32_MAX)));
    spvd_id word = loop.values[0], zero = spvd_u32(b, 0), value = zero;
    for (uint32_t i = 0; i < FILLED_WORDS; i++)
        if (record[i] != zero)
            value = spvd_select(b, spvd_test_k(b, SpvOpIEqual, word, i), record[i], value);
    spvd_id is_last = spvd_test_k(b, SpvOpIEqual, word, FILLED_WORDS);
    spvd_id fills = spvd_test_k(b, SpvOpULessThan, word, FILLED_WORDS);
    spvd_id at = spvd_select(b, is_last, spvd_u32(b, SPVD_OUTPUT_WORD(faults)), counter);
    at = spvd_select(b, fills, spvd_math(b, SpvOpIAdd, first, word), at);
    spvd_array_atomic(rt, words, SpvOpAtomicIAdd, at, spvd_select(b, fills, value, spvd_u32(b, 1)));
    spvd_id next = spvd_math_k(b, SpvOpIAdd, word, 1);
    spvd_loop_end(b, &loop, spvd_and(b, spvd_not(b, was_taken), spvd_not(b, is_last)), &next);
}

static void count_and_fill_without_loop(struct spvd_runtime *rt, spvd_id output, spvd_id counter,
                                        spvd_id was_taken, spvd_id first,
                                        const spvd_id record[FILLED_WORDS])
{
    struct spvd_builder *b = rt->b;
    struct spvd_array words = spvd_array_at(rt, SPVD_VIEW_WORDS, output);
    spvd_array_atomic(rt, words, SpvOpAtomicIAdd, counter, spvd_u32(b, 1));
    struct spvd_if is_new =
        spvd_if_begin(b, spvd_not(b, was_taken), SpvSelectionControlDontFlattenMask);
    store_words(rt, spvd_address_after(b, output, spvd_math_k(b, SpvOpIMul, first, 4)), record,
                FILLED_WORDS);
    spvd_array_atomic(rt, words, SpvOpAtomicIAdd, spvd_u32(b, SPVD_OUTPUT_WORD(faults)),
                      spvd_u32(b, 1));
    spvd_if_end(b, &is_new);
}

/* A fault on its way into one of the two tables. */
struct fault {
    spvd_id record[FILLED_WORDS];
    spvd_id site_key, use_key;
    spvd_id output;
    struct spvd_array words;
    spvd_id slots, spare_slots, spare_start;
};

/* What came of trying one slot. */
struct attempt {
    spvd_id first; /* the slot's word */
    spvd_id was_taken, is_foreign;
};

static struct fault describe_fault(struct spvd_runtime *rt, spvd_id site,
                                   const spvd_id values[SPVD_FAULT_VALUES])
{
    struct spvd_builder *b = rt->b;
    struct fault fault;
    load_source(rt, site, fault.record);
    memcpy(fault.record + SOURCE_WORDS, values, SPVD_FAULT_VALUES * sizeof(spvd_id));

    spvd_id kind = spvd_min(b, values[SPVD_VALUE_STATE], spvd_u32(b, SIZED_STATE));
    fault.site_key = spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, site, 4), kind);
    spvd_id element = spvd_select(b, spvd_test_k(b, SpvOpIEqual, kind, SIZED_STATE),
                                  values[SPVD_VALUE_INDEX], spvd_u32(b, 0));
    element = spvd_math_k(b, SpvOpIMul, element, 0xc2b2ae35u);
    spvd_id variable = spvd_math_k(b, SpvOpIMul, values[SPVD_VALUE_VARIABLE], 0x27d4eb2fu);
    fault.use_key =
        spvd_math(b, SpvOpIAdd, fault.record[0], spvd_math(b, SpvOpIAdd, element, variable));

    fault.output = SPVD_ROOT_PAIR(rt, output);
    fault.words = spvd_array_at(rt, SPVD_VIEW_WORDS, fault.output);
    fault.slots =
        spvd_extract(b, load_header_pair(rt, fault.output, SPVD_OUTPUT_WORD(fault_slots)), 0);
    spvd_id spare = load_header_pair(rt, fault.output, SPVD_OUTPUT_WORD(spare_slots));
    fault.spare_slots = spvd_extract(b, spare, 0);
    fault.spare_start = spvd_extract(b, spare, 1);
    return fault;
}

static struct attempt try_slot(struct spvd_runtime *rt, const struct fault *fault, spvd_id probe)
{
    struct spvd_builder *b = rt->b;
    spvd_id is_spare = spvd_test_k(b, SpvOpUGreaterThanEqual, probe, MAX_PROBES);
    /* Two faults merge if they have one tag and meet in the table, and the two hashes differ. */
    spvd_id use = spvd_select(b, is_spare, spvd_u32(b, 0), fault->use_key);
    spvd_id key =
        spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, use, 0x9e3779b1u), fault->site_key);
    spvd_id tag = spvd_math(b, SpvOpIAdd, key, fault->record[1]);
    tag = spvd_glsl(b, GLSLstd450UMax, tag, spvd_u32(b, 1));
    spvd_id hash =
        spvd_math(b, SpvOpBitwiseXor, spvd_math(b, SpvOpIAdd, key, fault->record[2]), use);
    hash = spvd_math_k(b, SpvOpShiftRightLogical, spvd_math_k(b, SpvOpIMul, hash, 0x85ebca6bu), 12);
    spvd_id last_slot =
        spvd_math_k(b, SpvOpISub, spvd_select(b, is_spare, fault->spare_slots, fault->slots), 1);
    spvd_id slot = spvd_math(b, SpvOpBitwiseAnd, spvd_math(b, SpvOpIAdd, hash, probe), last_slot);
    spvd_id table = spvd_select(b, is_spare, fault->spare_start, spvd_u32(b, HEADER_WORDS));
    spvd_id first = spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, slot, FAULT_WORDS), table);
    spvd_id owner = spvd_array_atomic(rt, fault->words, SpvOpAtomicCompareExchange,
                                      spvd_math_k(b, SpvOpIAdd, first, RECORD_WORD(tag)), tag);
    spvd_id was_taken = spvd_test_k(b, SpvOpINotEqual, owner, 0);
    return (struct attempt){ first, was_taken,
                             spvd_and(b, was_taken, spvd_test(b, SpvOpINotEqual, owner, tag)) };
}

/* One whose last attempt met another fault counts as dropped. */
static void count_fault(struct spvd_runtime *rt, const struct fault *fault, struct attempt last)
{
    struct spvd_builder *b = rt->b;
    spvd_id counter = spvd_select(b, last.is_foreign, spvd_u32(b, SPVD_OUTPUT_WORD(dropped)),
                                  spvd_math_k(b, SpvOpIAdd, last.first, RECORD_WORD(count)));
    if (spvd_driver_may_end_loops(rt))
        count_and_fill_without_loop(rt, fault->output, counter, last.was_taken, last.first,
                                    fault->record);
    else
        count_and_fill(rt, fault->words, counter, last.was_taken, last.first, fault->record);
}

static void insert(struct spvd_runtime *rt, const struct fault fault)
{
    struct spvd_builder *b = rt->b;
    spvd_id give_up = spvd_math_k(
        b, SpvOpIAdd, spvd_min(b, fault.spare_slots, spvd_u32(b, MAX_PROBES)), MAX_PROBES);
    struct spvd_loop probe = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0)));
    struct attempt attempt = try_slot(rt, &fault, probe.values[0]);
    spvd_id next = spvd_math_k(b, SpvOpIAdd, probe.values[0], 1);
    spvd_loop_end(b, &probe,
                  spvd_and(b, attempt.is_foreign, spvd_test(b, SpvOpULessThan, next, give_up)),
                  &next);
    count_fault(rt, &fault, attempt);
}

static void insert_without_loops(struct spvd_runtime *rt, const struct fault fault)
{
    struct spvd_builder *b = rt->b;
    /* The first of each table's probes are the likeliest to be free, or its own. */
    static const uint32_t probes[] = { 0, 1, 2, MAX_PROBES };
    struct attempt attempt = try_slot(rt, &fault, spvd_u32(b, probes[0]));
    for (size_t i = 1; i < ARRAY_LEN(probes); i++) {
        spvd_id exists =
            probes[i] < MAX_PROBES ? 0 : spvd_test_k(b, SpvOpINotEqual, fault.spare_slots, 0);
        struct spvd_if again = spvd_if_begin(b, spvd_and(b, attempt.is_foreign, exists), 0);
        struct attempt next = try_slot(rt, &fault, spvd_u32(b, probes[i]));
        spvd_if_end(b, &again);
        attempt.first = spvd_if_phi(b, &again, 0, b->u32, next.first, attempt.first);
        attempt.was_taken =
            spvd_if_phi(b, &again, 0, b->bool_type, next.was_taken, attempt.was_taken);
        attempt.is_foreign =
            spvd_if_phi(b, &again, 0, b->bool_type, next.is_foreign, attempt.is_foreign);
    }
    count_fault(rt, &fault, attempt);
}

void spvd_write_fault_here(struct spvd_runtime *rt, spvd_id site,
                           const spvd_id values[SPVD_FAULT_VALUES])
{
    insert(rt, describe_fault(rt, site, values));
}

void spvd_write_fault_without_loops(struct spvd_runtime *rt, spvd_id site,
                                    const spvd_id values[SPVD_FAULT_VALUES])
{
    insert_without_loops(rt, describe_fault(rt, site, values));
}

void spvd_write_fault_of_any_values(struct spvd_runtime *rt, spvd_id site,
                                    const spvd_id values[SPVD_FAULT_VALUES])
{
    const spvd_id zero = spvd_u32(rt->b, 0);
    struct fault fault =
        describe_fault(rt, site, (spvd_id[]){ zero, zero, zero, zero, zero, zero });
    memcpy(fault.record + SOURCE_WORDS, values, SPVD_FAULT_VALUES * sizeof(spvd_id));
    (spvd_driver_may_end_loops(rt) ? insert_without_loops : insert)(rt, fault);
}

static void build_report(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id u32 = b->u32;
    spvd_id parameters[1 + SPVD_FAULT_VALUES];
    spvd_function_add(b, id, "spvd_report",
                      SPVD_WORDS(b->void_type, u32, u32, u32, u32, u32, u32, u32), parameters);
    spvd_write_fault_here(rt, parameters[0], parameters + 1);
    spvd_function_return(b, 0);
}

void spvd_write_fault(struct spvd_runtime *rt, spvd_id site,
                      const spvd_id values[SPVD_FAULT_VALUES])
{
    spvd_call(rt->b, spvd_helper(rt, build_report, 0), site, values[0], values[1], values[2],
              values[3], values[4], values[5]);
}

spvd_id spvd_invocation_may_print(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    spvd_id invocation = spvd_own_invocation(rt), may = 0;
    spvd_id output = SPVD_ROOT_PAIR(rt, output);
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t word = SPVD_OUTPUT_WORD(print_at) + i;
        spvd_id wanted = spvd_extract(b, load_header_pair(rt, output, word), word % 2);
        spvd_id own = spvd_math_k(b, SpvOpIAdd, spvd_extract(b, invocation, 1 + i), 1);
        may = spvd_and(b,
                       spvd_or(b, spvd_test_k(b, SpvOpIEqual, wanted, 0),
                               spvd_test(b, SpvOpIEqual, wanted, own)),
                       may);
    }
    return may;
}

void spvd_write_log_here(struct spvd_runtime *rt, enum spvd_log_kind kind, spvd_id item,
                         const spvd_id *payload, uint32_t count)
{
    struct spvd_builder *b = rt->b;
    uint32_t length = 1 + SOURCE_WORDS + count;
    spvd_id output = SPVD_ROOT_PAIR(rt, output);
    struct spvd_array words = spvd_array_at(rt, SPVD_VIEW_WORDS, output);
    spvd_id used = spvd_u32(b, SPVD_OUTPUT_WORD(log_used));
    spvd_id sizes = load_header_pair(rt, output, SPVD_OUTPUT_WORD(fault_slots));
    spvd_id capacity = spvd_extract(b, sizes, SPVD_OUTPUT_WORD(log_words));
    spvd_id at = spvd_array_atomic(rt, words, SpvOpAtomicIAdd, used, spvd_u32(b, length));
    spvd_id end = spvd_math_k(b, SpvOpIAdd, at, length);

    struct spvd_if fits = spvd_if_begin(b, spvd_test(b, SpvOpULessThanEqual, end, capacity), 0);
    spvd_id slots = spvd_extract(b, sizes, SPVD_OUTPUT_WORD(fault_slots));
    spvd_id first = spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, slots, FAULT_WORDS), at);
    spvd_id *record = SPVD_NEW(rt->context, spvd_id, length);
    record[0] = spvd_u32(b, (uint32_t)kind << SPVD_LOG_KIND_SHIFT | length);
    load_source(rt, item, record + 1);
    for (uint32_t i = 0; i < count; i++)
        record[1 + SOURCE_WORDS + i] = payload[i];
    spvd_id bytes = spvd_math_k(b, SpvOpIMul, spvd_math_k(b, SpvOpIAdd, first, HEADER_WORDS), 4);
    store_words(rt, spvd_address_after(b, output, bytes), record, length);
    spvd_else(b, &fits);
    spvd_array_atomic(rt, words, SpvOpAtomicIAdd, spvd_u32(b, SPVD_OUTPUT_WORD(dropped)),
                      spvd_u32(b, 1));
    spvd_array_atomic(rt, words, SpvOpAtomicIAdd, spvd_u32(b, SPVD_OUTPUT_WORD(log_dropped)),
                      spvd_u32(b, 1));
    /* Or the count of words would wrap, and new records would land on old ones. */
    spvd_array_atomic(rt, words, SpvOpAtomicUMin, used, capacity);
    spvd_if_end(b, &fits);
}
