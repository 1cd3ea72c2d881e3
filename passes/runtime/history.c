#include "passes/runtime/history.h"

#include "passes/analysis/calls.h"
#include "passes/analysis/workgroup.h"
#include "passes/runtime/history_records.h"
#include "passes/runtime/invocation.h"
#include "passes/runtime/records.h"

/* The history has four quarters: the cells and the ring of shared memory, and those of the rest.
 * After them come the counters of tickets, on cache lines of their own, and then the marks. */
#define COUNTER_WORDS 64u
#define FIRST_MARK (2 * COUNTER_WORDS)
#define MARK_BITS 8u
_Static_assert(SPVD_HISTORY_SIZE(0) >= 4 * (4 + FIRST_MARK + (1ull << MARK_BITS)),
               "room for marks");
_Static_assert(SPVD_RECORD_WORDS << MARK_BITS <= 1u << SPVD_LEAST_HISTORY_ORDER, "a record a mark");

enum { SERIAL, ORDER, ADDRESS_LOW, ADDRESS_HIGH };
_Static_assert(SPVD_OUTPUT_WORD(serial) % 4 == 0 &&
                   SPVD_OUTPUT_WORD(history) == SPVD_OUTPUT_WORD(serial) + 2,
               "one load reads the output's history");

/* A location's cells. Many reads, or many atomics, may be unordered with each other, and the latest
 * alone would hide them from its own invocation, subgroup or workgroup. So an access that pushes
 * out one of those keeps it in the cell for their distance. */
enum cell {
    LAST_WRITE,
    LAST_READ,
    FAR_READ,
    WORKGROUP_READ,
    SUBGROUP_READ,
    LAST_ATOMIC,
    FAR_ATOMIC,
    NEAR_ATOMIC,
};
#define CELLS(first, last) ((2u << (last)) - (1u << (first)))
#define READ_CELLS CELLS(LAST_READ, SUBGROUP_READ)
#define ATOMIC_CELLS CELLS(LAST_ATOMIC, NEAR_ATOMIC)

static const struct kind {
    uint32_t conflicts, rivals; /* a bit for each kind that races with it, and for their cells */
    enum cell own, far, in_workgroup, in_subgroup;
} kinds[] = {
    [SPVD_READS] = { 1 << SPVD_WRITES | 1 << SPVD_WRITES_ATOMICALLY, 1 << LAST_WRITE | ATOMIC_CELLS,
                     LAST_READ, FAR_READ, WORKGROUP_READ, SUBGROUP_READ },
    [SPVD_WRITES] = { 0xf, READ_CELLS | ATOMIC_CELLS, .own = LAST_WRITE },
    [SPVD_READS_ATOMICALLY] = { 1 << SPVD_WRITES, 1 << LAST_WRITE, LAST_READ, FAR_READ,
                                WORKGROUP_READ, SUBGROUP_READ },
    [SPVD_WRITES_ATOMICALLY] = { 1 << SPVD_READS | 1 << SPVD_WRITES, 1 << LAST_WRITE | READ_CELLS,
                                 LAST_ATOMIC, FAR_ATOMIC, NEAR_ATOMIC, NEAR_ATOMIC },
};

struct spvd_access_history {
    struct spvd_prologue_value header, key;
    uint32_t classes_with_subgroups;
    uint32_t cells[SPVD_MEMORY_CLASSES]; /* a bit for each that the module needs */
    /* Private words. */
    spvd_id clocks[SPVD_MEMORY_CLASSES];
    spvd_id acquired_at[SPVD_MEMORY_CLASSES]; /* the next ticket at the latest acquire, or 0 */
    spvd_id first_ticket;                     /* or 0; in shared memory, since the last barrier */
    spvd_id forgotten, last_report;
};

static spvd_id private_word(struct spvd_builder *b, spvd_id *variable, const char *name)
{
    if (!*variable)
        *variable = spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), name);
    return spvd_value(b, SpvOpLoad, b->u32, *variable);
}

void spvd_history_create(struct spvd_runtime *rt, uint32_t classes_with_subgroups)
{
    rt->history = SPVD_NEW(rt->context, struct spvd_access_history, 1);
    rt->history->classes_with_subgroups = classes_with_subgroups;
}

static spvd_id header_word(struct spvd_runtime *rt, uint32_t word)
{
    struct spvd_builder *b = rt->b;
    spvd_id header = SPVD_IN_PROLOGUE(
        rt, &rt->history->header, b->uvec4, "spvd_history",
        spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_COHERENT_QUADS, SPVD_ROOT_PAIR(rt, output)),
                        spvd_u32(b, SPVD_OUTPUT_WORD(serial) / 4)));
    return spvd_extract(b, header, word);
}

spvd_id spvd_history_is_on(struct spvd_runtime *rt)
{
    spvd_id has_serial = spvd_test_k(rt->b, SpvOpINotEqual, header_word(rt, SERIAL), 0);
    return spvd_and(rt->b, has_serial, spvd_not(rt->b, spvd_is_off(rt, SPVD_CHECK_RACE)));
}

static bool has_subgroups(const struct spvd_runtime *rt, enum spvd_memory_class memory)
{
    return rt->history->classes_with_subgroups >> memory & 1;
}

/* One call of the function that adds an access. */
struct visit {
    struct spvd_runtime *rt;
    enum spvd_memory_class memory;
    enum spvd_touch_kind kind;
    uint32_t cells; /* that each location has */
    spvd_id acquired, index;

    struct spvd_array words, quads;
    spvd_id quarter; /* in words */
    spvd_id key, ticket;
    spvd_id horizon; /* in shared memory: the invocation's first ticket since the last barrier */
    struct spvd_access_record own;
};

static void open_history(struct visit *v, spvd_id upper_location)
{
    struct spvd_runtime *rt = v->rt;
    struct spvd_builder *b = rt->b;
    /* lavapipe may perform a load that no invocation reaches. */
    spvd_id is_on = spvd_test_k(b, SpvOpINotEqual, header_word(rt, SERIAL), 0);
    struct spvd_address address = { header_word(rt, ADDRESS_LOW), 0 };
    address.high = header_word(rt, ADDRESS_HIGH);
    address =
        spvd_address_choose(b, is_on, address, spvd_address_split(b, spvd_scratch_address(rt)));
    spvd_id order = spvd_select(b, is_on, header_word(rt, ORDER), spvd_u32(b, MARK_BITS));
    v->quarter = spvd_math(b, SpvOpShiftLeftLogical, spvd_u32(b, 1), order);
    v->words = spvd_array_at(rt, SPVD_VIEW_WORDS, spvd_address_join(b, address));
    v->quads = spvd_array_at(rt, SPVD_VIEW_COHERENT_QUADS, spvd_address_join(b, address));

    spvd_id command = SPVD_IN_PROLOGUE(rt, &rt->history->key, b->u32, "spvd_history_key",
                                       spvd_math(b, SpvOpIAdd, header_word(rt, SERIAL),
                                                 spvd_extract(b, SPVD_ROOT_PAIR(rt, command), 0)));
    spvd_id space = spvd_math_k(b, SpvOpShiftRightLogical, upper_location, 16);
    v->key = spvd_math(b, SpvOpIAdd, command, spvd_math_k(b, SpvOpIMul, space, 0x85ebca6bu));
    v->key = spvd_math_k(b, SpvOpIAdd, v->key,
                         (uint32_t)rt->sites->header.shader_id + v->memory * 0x27d4eb2fu);
}

/* A word of one of the quarters, or for the fifth of what follows them. */
static spvd_id word_in(const struct visit *v, uint32_t quarter, spvd_id word)
{
    struct spvd_builder *b = v->rt->b;
    spvd_id last = spvd_math_k(b, SpvOpISub, v->quarter, 1);
    return spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, v->quarter, quarter),
                     spvd_math(b, SpvOpBitwiseAnd, word, last));
}

static uint32_t quarter_of_cells(const struct visit *v)
{
    return v->memory == SPVD_IN_SHARED ? 0 : 2;
}

static spvd_id quad_of_record(const struct visit *v, spvd_id ticket, uint32_t quad)
{
    struct spvd_builder *b = v->rt->b;
    spvd_id first =
        word_in(v, quarter_of_cells(v) + 1, spvd_math_k(b, SpvOpIMul, ticket, SPVD_RECORD_WORDS));
    return spvd_math_k(b, SpvOpIAdd, spvd_math_k(b, SpvOpShiftRightLogical, first, 2), quad);
}

static void forget(struct spvd_runtime *rt, spvd_id condition, spvd_id count)
{
    struct spvd_builder *b = rt->b;
    spvd_id *variable = &rt->history->forgotten;
    spvd_id before = private_word(b, variable, "spvd_forgotten");
    spvd_emit(b, SpvOpStore, *variable,
              spvd_math(b, SpvOpIAdd, before, spvd_select(b, condition, count, spvd_u32(b, 0))));
}

static spvd_id first_ticket(const struct visit *v)
{
    struct spvd_builder *b = v->rt->b;
    spvd_id *variable = &v->rt->history->first_ticket;
    spvd_id first = private_word(b, variable, "spvd_first_ticket");
    first = spvd_select(b, spvd_test_k(b, SpvOpIEqual, first, 0), v->ticket, first);
    spvd_emit(b, SpvOpStore, *variable, first);
    return first;
}

/* Twice the tickets from one to another, as a signed number. */
static spvd_id twice_from(struct spvd_builder *b, spvd_id earlier, spvd_id later)
{
    return spvd_math_k(b, SpvOpShiftLeftLogical, spvd_math(b, SpvOpISub, later, earlier), 1);
}

/* A few tickets in each round of the ring leave their command's mark. One that finds it there has
 * overwritten that command's records. In shared memory only those since a barrier matter. */
static void count_overwritten(struct visit *v)
{
    struct spvd_builder *b = v->rt->b;
    spvd_id records = spvd_math_k(b, SpvOpUDiv, v->quarter, SPVD_RECORD_WORDS);
    if (v->memory == SPVD_IN_SHARED) {
        v->horizon = first_ticket(v);
        spvd_id since =
            spvd_math_k(b, SpvOpShiftRightLogical, twice_from(b, v->horizon, v->ticket), 1);
        forget(v->rt, spvd_test(b, SpvOpUGreaterThanEqual, since, records), spvd_u32(b, 1));
        return;
    }
    spvd_id period = spvd_math_k(b, SpvOpShiftRightLogical, records, MARK_BITS);
    spvd_id phase = spvd_math(b, SpvOpBitwiseAnd, v->ticket, spvd_math_k(b, SpvOpISub, period, 1));
    struct spvd_if marks = spvd_if_begin(b, spvd_test_k(b, SpvOpIEqual, phase, 0), 0);
    spvd_id mark = spvd_math_k(b, SpvOpBitwiseAnd, spvd_math(b, SpvOpUDiv, v->ticket, period),
                               (1u << MARK_BITS) - 1);
    spvd_id command = spvd_from_prologue(v->rt, &v->rt->history->key);
    spvd_id before =
        spvd_array_atomic(v->rt, v->words, SpvOpAtomicExchange,
                          word_in(v, 4, spvd_math_k(b, SpvOpIAdd, mark, FIRST_MARK)), command);
    forget(v->rt, spvd_test(b, SpvOpIEqual, before, command), period);
    spvd_if_end(b, &marks);
}

static void identify_invocation(struct visit *v)
{
    struct spvd_runtime *rt = v->rt;
    struct spvd_builder *b = rt->b;
    spvd_id invocation = spvd_own_invocation(rt);
    spvd_record_set(b, &v->own, SPVD_RECORD_X, spvd_extract(b, invocation, 1));
    spvd_record_set(b, &v->own, SPVD_RECORD_Y, spvd_extract(b, invocation, 2));
    spvd_record_set(b, &v->own, SPVD_RECORD_Z, spvd_extract(b, invocation, 3));
    if (has_subgroups(rt, v->memory))
        spvd_record_set(b, &v->own, SPVD_RECORD_SUBGROUP, spvd_built_in(rt, SPVD_SUBGROUP_ID));
    spvd_record_set(b, &v->own, SPVD_RECORD_CLOCK,
                    spvd_lone_entry(rt->analysis)->model == SpvExecutionModelFragment
                        ? first_ticket(v)
                        : private_word(b, &rt->history->clocks[v->memory], "spvd_barriers"));
}

/* op adds value to the counter, or loads it. No ticket is 0. */
static spvd_id ticket_from_counter(const struct visit *v, uint32_t op, spvd_id value)
{
    struct spvd_builder *b = v->rt->b;
    spvd_id counter = word_in(v, 4, spvd_u32(b, v->memory == SPVD_IN_SHARED ? 0 : COUNTER_WORDS));
    return spvd_math_k(b, SpvOpBitwiseOr, spvd_array_atomic(v->rt, v->words, op, counter, value),
                       1u << 31);
}

static void publish_record(struct visit *v)
{
    struct spvd_runtime *rt = v->rt;
    struct spvd_builder *b = rt->b;
    v->ticket = ticket_from_counter(v, SpvOpAtomicIAdd, spvd_u32(b, 1));
    identify_invocation(v);
    spvd_record_set(b, &v->own, SPVD_RECORD_SEAL, spvd_record_seal(b, &v->own, v->ticket, v->key));
    for (uint32_t i = 0; i < SPVD_RECORD_WORDS; i += 4) {
        spvd_id quad =
            spvd_put_value(b, b->out, SpvOpCompositeConstruct, b->uvec4, v->own.words + i, 4);
        spvd_array_store(rt, v->quads, quad_of_record(v, v->ticket, i / 4), quad);
    }
    count_overwritten(v);
    /* Only its own workgroup has a use for a record of shared memory. */
    spvd_emit(b, SpvOpMemoryBarrier,
              v->memory == SPVD_IN_SHARED ? spvd_u32(b, SpvScopeWorkgroup) : rt->memory->scope,
              spvd_u32(b, SpvMemorySemanticsReleaseMask | SpvMemorySemanticsUniformMemoryMask));
}

/* The place of a cell among a location's. */
static uint32_t rank_of(const struct visit *v, enum cell cell)
{
    return (uint32_t)__builtin_popcount(v->cells & ((1u << cell) - 1));
}

/* Such cells as bits by their rank. */
static uint32_t ranks_of(const struct visit *v, uint32_t cells)
{
    uint32_t ranks = 0;
    for (cells &= v->cells; cells; cells &= cells - 1)
        ranks |= 1u << rank_of(v, (enum cell)__builtin_ctz(cells));
    return ranks;
}

/* Neighbours have neighbouring cells. Memory that is far apart starts anywhere, so that buffers
 * with round addresses do not meet. */
static spvd_id first_cell_of(const struct visit *v, struct spvd_address location)
{
    struct spvd_builder *b = v->rt->b;
    uint32_t stride = 1;
    while (stride < (uint32_t)__builtin_popcount(v->cells))
        stride *= 2;
    spvd_id first = spvd_math_k(b, SpvOpIMul, location.low, stride);
    if (v->memory == SPVD_IN_SHARED)
        return first;
    spvd_id held = spvd_math_k(b, SpvOpUDiv, v->quarter, stride);
    spvd_id chunk = spvd_math(b, SpvOpIAdd, spvd_math(b, SpvOpUDiv, location.low, held),
                              spvd_math_k(b, SpvOpIMul, location.high, 0x10001));
    chunk = spvd_math_k(b, SpvOpIMul, spvd_math_k(b, SpvOpIAdd, chunk, v->memory), 0x9e3779b1u);
    spvd_id start;
    spvd_wide_math(b, SpvOpUMulExtended, chunk, held, &start);
    return spvd_math(b, SpvOpIAdd, first, spvd_math_k(b, SpvOpIMul, start, stride));
}

/* A cell has its ticket in disguise. In memory that was filled with one word, every cell would
 * otherwise name the first record. */
static spvd_id cell_atomic(const struct visit *v, uint32_t op, spvd_id first_cell, spvd_id rank,
                           spvd_id ticket)
{
    struct spvd_builder *b = v->rt->b;
    const uint32_t disguise = 0x5bd1e995u;
    spvd_id cell = word_in(v, quarter_of_cells(v), spvd_math(b, SpvOpIAdd, first_cell, rank));
    spvd_id given = ticket ? spvd_math_k(b, SpvOpBitwiseXor, ticket, disguise) : 0;
    return spvd_math_k(b, SpvOpBitwiseXor, spvd_array_atomic(v->rt, v->words, op, cell, given),
                       disguise);
}

static struct spvd_access_record load_record(const struct visit *v, spvd_id ticket)
{
    struct spvd_access_record record;
    for (uint32_t i = 0; i < SPVD_RECORD_WORDS; i += 4) {
        spvd_id quad = spvd_array_load(v->rt, v->quads, quad_of_record(v, ticket, i / 4));
        for (uint32_t k = 0; k < 4; k++)
            record.words[i + k] = spvd_extract(v->rt->b, quad, k);
    }
    return record;
}

static spvd_id have_same(const struct visit *v, const struct spvd_access_record *other,
                         enum spvd_record_field field)
{
    struct spvd_builder *b = v->rt->b;
    spvd_id own = spvd_record_get(b, &v->own, field);
    return spvd_test(b, SpvOpIEqual, own, spvd_record_get(b, other, field));
}

static spvd_id verdict_on(const struct visit *v, const struct spvd_access_record *other)
{
    struct spvd_builder *b = v->rt->b;
    if (v->kind != SPVD_WRITES)
        return spvd_u32(b, SPVD_RACE_CONFLICT);
    spvd_id agree = spvd_test_k(b, SpvOpINotEqual, spvd_record_get(b, other, SPVD_RECORD_VALUE), 0);
    agree = spvd_and(b, agree, have_same(v, other, SPVD_RECORD_VALUE));
    agree = spvd_and(b, agree, have_same(v, other, SPVD_RECORD_LOCATION));
    agree = spvd_and(b, agree, have_same(v, other, SPVD_RECORD_FURTHER));
    return spvd_select(b, agree, spvd_u32(b, SPVD_RACE_SAME_VALUE),
                       spvd_u32(b, SPVD_RACE_CONFLICT));
}

/* An invocation does not repeat its last report, as it would for each word and each round. */
static void report_if(const struct visit *v, spvd_id races, const struct spvd_access_record *other)
{
    struct spvd_runtime *rt = v->rt;
    struct spvd_builder *b = rt->b;
    spvd_id values[SPVD_FAULT_VALUES], site = spvd_record_get(b, &v->own, SPVD_RECORD_SITE);
    values[SPVD_VALUE_WHAT] = verdict_on(v, other);
    values[SPVD_VALUE_INDEX] = v->index;
    values[SPVD_VALUE_OTHER_SITE] = spvd_record_get(b, other, SPVD_RECORD_SITE);
    values[SPVD_VALUE_OTHER_X] = spvd_record_get(b, other, SPVD_RECORD_X);
    values[SPVD_VALUE_OTHER_Y] = spvd_record_get(b, other, SPVD_RECORD_Y);
    /* A record keeps too little of the float that is an evaluation's last word. */
    values[SPVD_VALUE_OTHER_Z] =
        spvd_lone_entry(rt->analysis)->model == SpvExecutionModelTessellationEvaluation
            ? spvd_u32(b, SPVD_UNKNOWN_ID)
            : spvd_record_get(b, other, SPVD_RECORD_Z);
    spvd_id hash = site;
    for (uint32_t i = SPVD_VALUE_INDEX; i <= SPVD_VALUE_OTHER_SITE; i++)
        hash = spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, hash, 0x9e3779b1u), values[i]);
    spvd_id last = private_word(b, &rt->history->last_report, "spvd_last_race");
    struct spvd_if is_new =
        spvd_if_begin(b, spvd_and(b, races, spvd_test(b, SpvOpINotEqual, hash, last)),
                      SpvSelectionControlDontFlattenMask);
    spvd_emit(b, SpvOpStore, rt->history->last_report, hash);
    spvd_write_fault_here(rt, site, values);
    spvd_if_end(b, &is_new);
}

static void keep_if(const struct visit *v, spvd_id condition, struct spvd_relation relation,
                    spvd_id first_cell, spvd_id ticket)
{
    struct spvd_builder *b = v->rt->b;
    const struct kind *kind = &kinds[v->kind];
    /* In shared memory nothing is far. */
    spvd_id rank = spvd_u32(b, rank_of(v, kind->far));
    if (relation.same_workgroup)
        rank = spvd_select(b, relation.same_workgroup, spvd_u32(b, rank_of(v, kind->in_workgroup)),
                           rank);
    if (relation.same_subgroup)
        rank = spvd_select(b, relation.same_subgroup, spvd_u32(b, rank_of(v, kind->in_subgroup)),
                           rank);
    struct spvd_if keeps = spvd_if_begin(b, condition, 0);
    cell_atomic(v, SpvOpAtomicExchange, first_cell, rank, ticket);
    spvd_if_end(b, &keeps);
}

/* An acquire brings nothing that ran after it. */
static spvd_id acquired_since(const struct visit *v, spvd_id ticket)
{
    struct spvd_builder *b = v->rt->b;
    spvd_id variable = v->rt->history->acquired_at[v->memory];
    if (!variable)
        return spvd_u32(b, SPVD_REACHES_NONE);
    spvd_id time = spvd_value(b, SpvOpLoad, b->u32, variable);
    spvd_id is_later = spvd_test_k(b, SpvOpSGreaterThan, twice_from(b, ticket, time), 0);
    return spvd_select(b, spvd_and(b, is_later, spvd_test_k(b, SpvOpINotEqual, time, 0)),
                       v->acquired, spvd_u32(b, SPVD_REACHES_NONE));
}

/* Compares this access with the one that a cell names. Returns whether there is one. */
static spvd_id inspect(const struct visit *v, spvd_id location, spvd_id first_cell, spvd_id ticket,
                       spvd_id was_pushed_out)
{
    struct spvd_builder *b = v->rt->b;
    const struct spvd_access_record other = load_record(v, ticket);
    spvd_id seal = spvd_record_seal(b, &other, ticket, v->key);
    spvd_id is_whole =
        spvd_test(b, SpvOpIEqual, seal, spvd_record_get(b, &other, SPVD_RECORD_SEAL));
    spvd_id into =
        spvd_math(b, SpvOpISub, location, spvd_record_get(b, &other, SPVD_RECORD_LOCATION));
    spvd_id overlaps =
        spvd_test(b, SpvOpULessThanEqual, into, spvd_record_get(b, &other, SPVD_RECORD_FURTHER));
    overlaps = spvd_and(b, overlaps, have_same(v, &other, SPVD_RECORD_UPPER_LOCATION));
    struct spvd_relation relation = spvd_relation_of(
        v->rt, &v->own, &other, acquired_since(v, ticket), has_subgroups(v->rt, v->memory));
    spvd_id still_matters = 0;
    if (v->memory == SPVD_IN_SHARED) {
        overlaps = spvd_and(b, overlaps, relation.same_workgroup);
        still_matters = spvd_test_k(b, SpvOpSGreaterThan, twice_from(b, v->horizon, ticket), 0);
    }
    spvd_id is_evicted = spvd_and(b, spvd_and(b, is_whole, was_pushed_out), spvd_not(b, overlaps));
    forget(v->rt, spvd_and(b, is_evicted, still_matters), spvd_u32(b, 1));

    spvd_id is_there = spvd_and(b, is_whole, overlaps);
    spvd_id is_unordered = spvd_and(b, is_there, spvd_not(b, relation.is_ordered));
    if (v->kind != SPVD_WRITES)
        keep_if(v, spvd_and(b, is_unordered, was_pushed_out), relation, first_cell, ticket);
    spvd_id conflicts = spvd_math(b, SpvOpShiftRightLogical, spvd_u32(b, kinds[v->kind].conflicts),
                                  spvd_record_get(b, &other, SPVD_RECORD_KIND));
    conflicts = spvd_has_bits(b, conflicts, 1);
    report_if(v, spvd_and(b, is_unordered, conflicts), &other);
    return is_there;
}

/* The cells that are empty if that of this rank is. */
static spvd_id followers_of(const struct visit *v, spvd_id rank)
{
    struct spvd_builder *b = v->rt->b;
    static const uint32_t families[] = { READ_CELLS, ATOMIC_CELLS };
    spvd_id followers = spvd_u32(b, 0);
    for (size_t i = 0; i < ARRAY_LEN(families); i++) {
        uint32_t ranks = ranks_of(v, families[i] & kinds[v->kind].rivals);
        if (ranks)
            followers =
                spvd_select(b, spvd_test_k(b, SpvOpIEqual, rank, (uint32_t)__builtin_ctz(ranks)),
                            spvd_u32(b, ranks), followers);
    }
    return followers;
}

/* Its own cell comes first: of two that touch a location at once, one then sees the other. */
static void visit_location(const struct visit *v, struct spvd_address location)
{
    struct spvd_builder *b = v->rt->b;
    const struct kind *kind = &kinds[v->kind];
    spvd_id first_cell = first_cell_of(v, location), own_rank = spvd_u32(b, rank_of(v, kind->own));
    spvd_id pushed_out = cell_atomic(v, SpvOpAtomicExchange, first_cell, own_rank, v->ticket);
    uint32_t rivals = ranks_of(v, kind->rivals);
    if (!rivals) {
        inspect(v, location.low, first_cell, pushed_out, 0);
        return;
    }
    struct spvd_loop loop =
        spvd_loop_begin(b, SPVD_WORDS(pushed_out, own_rank, spvd_u32(b, rivals)));
    spvd_id ticket = loop.values[0], rank = loop.values[1], rest = loop.values[2];
    spvd_id is_there =
        inspect(v, location.low, first_cell, ticket, spvd_test(b, SpvOpIEqual, rank, own_rank));
    spvd_id wanted = spvd_value(b, SpvOpNot, b->u32, followers_of(v, rank));
    rest = spvd_select(b, is_there, rest, spvd_math(b, SpvOpBitwiseAnd, rest, wanted));
    spvd_loop_break_if(b, &loop, spvd_test_k(b, SpvOpIEqual, rest, 0));
    rank = spvd_value(b, SpvOpExtInst, b->u32, spvd_glsl_import(b), GLSLstd450FindILsb, rest);
    ticket = cell_atomic(v, SpvOpAtomicLoad, first_cell, rank, 0);
    rest = spvd_math(b, SpvOpBitwiseAnd, rest, spvd_math_k(b, SpvOpISub, rest, 1));
    spvd_loop_end(b, &loop, spvd_constant(b, SpvOpConstantTrue, b->bool_type),
                  (const spvd_id[]){ ticket, rank, rest });
}

enum { LOW, HIGH, ACCESS, VALUE, ACQUIRED, INDEX, PARAMETERS };

/* A function is built for one class of memory, one kind of access, and either one location or more.
 */
#define VARIANT(memory, kind, is_run) ((memory) << 3 | (kind) << 1 | (is_run))

static void build_add(struct spvd_runtime *rt, spvd_id id, uint32_t variant)
{
    struct spvd_builder *b = rt->b;
    spvd_id given[PARAMETERS], u32 = b->u32;
    spvd_function_add(b, id, "spvd_remember",
                      SPVD_WORDS(b->void_type, u32, u32, u32, u32, u32, u32), given);
    struct visit v = { rt,
                       (enum spvd_memory_class)(variant >> 3),
                       (enum spvd_touch_kind)(variant >> 1 & 3),
                       rt->history->cells[variant >> 3],
                       given[ACQUIRED],
                       .index = given[INDEX] };
    open_history(&v, given[HIGH]);
    spvd_record_set(b, &v.own, SPVD_RECORD_LOCATION, given[LOW]);
    spvd_record_set(b, &v.own, SPVD_RECORD_UPPER_LOCATION, given[HIGH]);
    spvd_record_set(b, &v.own, SPVD_RECORD_ACCESS, given[ACCESS]);
    spvd_record_set(b, &v.own, SPVD_RECORD_VALUE, given[VALUE]);
    publish_record(&v);
    if (variant & 1) {
        spvd_id further = spvd_record_get(b, &v.own, SPVD_RECORD_FURTHER);
        struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0)));
        spvd_id low = spvd_math(b, SpvOpIAdd, given[LOW], loop.values[0]);
        visit_location(&v, (struct spvd_address){ low, given[HIGH] });
        spvd_id next = spvd_math_k(b, SpvOpIAdd, loop.values[0], 1);
        spvd_loop_end(b, &loop, spvd_test(b, SpvOpULessThanEqual, next, further), &next);
    } else {
        visit_location(&v, (struct spvd_address){ given[LOW], given[HIGH] });
    }
    spvd_function_return(b, 0);
}

static uint32_t cells_needed(struct spvd_runtime *rt, const struct spvd_touch *touch)
{
    const struct kind *kind = &kinds[touch->kind];
    if (touch->kind == SPVD_WRITES)
        return 1u << kind->own;
    return 1u << kind->own | (touch->memory == SPVD_IN_SHARED ? 0 : 1u << kind->far) |
           (spvd_has_workgroups(spvd_lone_entry(rt->analysis)) ? 1u << kind->in_workgroup : 0) |
           (has_subgroups(rt, touch->memory) ? 1u << kind->in_subgroup : 0);
}

void spvd_history_add(struct spvd_runtime *rt, const struct spvd_touch *touch)
{
    struct spvd_builder *b = rt->b;
    rt->history->cells[touch->memory] |= cells_needed(rt, touch);
    uint32_t access = touch->site | (touch->count - 1) << spvd_field_shift(SPVD_RECORD_FURTHER) |
                      (uint32_t)touch->kind << spvd_field_shift(SPVD_RECORD_KIND) |
                      (uint32_t)touch->order.released << spvd_field_shift(SPVD_RECORD_RELEASED);
    spvd_id value = spvd_u32(b, 0);
    if (touch->value)
        value = spvd_math_k(
            b, SpvOpIAdd,
            spvd_math_k(b, SpvOpUMod, touch->value, spvd_field_most(SPVD_RECORD_VALUE)), 1);
    spvd_id add = spvd_helper(rt, build_add, VARIANT(touch->memory, touch->kind, touch->count > 1));
    spvd_call(b, add, touch->first.low, touch->first.high, spvd_u32(b, access), value,
              spvd_u32(b, touch->order.acquired), touch->index);
}

/* Invocations that have passed other subgroup barriers agree on the greatest count. */
static spvd_id after_subgroup_barrier(struct spvd_runtime *rt, spvd_id clock)
{
    struct spvd_builder *b = rt->b;
    spvd_require_subgroups(b, SpvCapabilityGroupNonUniformArithmetic);
    clock = spvd_value(b, SpvOpGroupNonUniformUMax, b->u32, spvd_u32(b, SpvScopeSubgroup),
                       SpvGroupOperationReduce, clock);
    spvd_id most =
        spvd_math_k(b, SpvOpBitwiseOr, clock, spvd_field_most(SPVD_RECORD_SUBGROUP_BARRIERS));
    forget(rt, spvd_test(b, SpvOpIEqual, clock, most), spvd_u32(b, 1));
    return spvd_min(b, spvd_math_k(b, SpvOpIAdd, clock, 1), most);
}

void spvd_history_pass_barrier(struct spvd_runtime *rt, enum spvd_memory_class memory,
                               enum spvd_reach reach)
{
    struct spvd_builder *b = rt->b;
    struct spvd_access_history *history = rt->history;
    spvd_id clock = private_word(b, &history->clocks[memory], "spvd_barriers");
    if (reach == SPVD_REACHES_SUBGROUP) {
        spvd_emit(b, SpvOpStore, history->clocks[memory], after_subgroup_barrier(rt, clock));
        return;
    }
    clock = spvd_math_k(b, SpvOpBitwiseOr, clock, spvd_field_most(SPVD_RECORD_SUBGROUP_BARRIERS));
    spvd_emit(b, SpvOpStore, history->clocks[memory], spvd_math_k(b, SpvOpIAdd, clock, 1));
    if (memory != SPVD_IN_SHARED)
        return;
    private_word(b, &history->first_ticket, "spvd_first_ticket");
    spvd_emit(b, SpvOpStore, history->first_ticket, spvd_u32(b, 0));
}

void spvd_history_pass_acquire(struct spvd_runtime *rt, enum spvd_memory_class memory)
{
    struct spvd_builder *b = rt->b;
    struct visit v = { rt, .memory = memory };
    private_word(b, &rt->history->acquired_at[memory], "spvd_acquired_at");
    open_history(&v, spvd_u32(b, 0));
    spvd_emit(b, SpvOpStore, rt->history->acquired_at[memory],
              ticket_from_counter(&v, SpvOpAtomicLoad, 0));
}

void spvd_history_count_forgotten(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    spvd_id count = private_word(b, &rt->history->forgotten, "spvd_forgotten");
    struct spvd_if any = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, count, 0),
                                       SpvSelectionControlDontFlattenMask);
    spvd_array_atomic(rt, spvd_array_at(rt, SPVD_VIEW_WORDS, SPVD_ROOT_PAIR(rt, output)),
                      SpvOpAtomicIAdd, spvd_u32(b, SPVD_OUTPUT_WORD(forgotten)), count);
    spvd_if_end(b, &any);
}
