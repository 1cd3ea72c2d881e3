#include "passes/runtime/ranges.h"

#include "passes/runtime/range_search.h"

#define MAX_WINDOWS 64u
#define MAX_PROVENANCE_DEPTH 16

/* A window is a uvec3: the start of some bytes that lie in one live buffer, and how many. */
struct spvd_ranges {
    struct spvd_map by_provenance;
    spvd_id variables[MAX_WINDOWS];
    uint32_t count;
    struct spvd_prologue_value first_top; /* the top table when the invocation started */
    spvd_id found;                        /* a private word: see spvd_found_range */
};

/* The bytes from start to reach, or as many as a window holds. start must not lie beyond it. */
static spvd_id span_between(struct spvd_builder *b, struct spvd_address start,
                            struct spvd_address reach)
{
    struct spvd_address length = spvd_address_subtract(b, reach, start);
    spvd_id most = spvd_u32(b, SPVD_MOST_BYTES - 1);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, length.high, 0),
                       spvd_min(b, length.low, most), most);
}

static void note_found(struct spvd_runtime *rt, struct spvd_address start)
{
    spvd_emit(rt->b, SpvOpStore, rt->ranges->found,
              spvd_math(rt->b, SpvOpBitwiseXor, start.low, start.high));
}

/* Whether the address lies fewer than 2^bits bytes after start. */
static spvd_id is_within(struct spvd_builder *b, struct spvd_address start,
                         struct spvd_address address, uint32_t bits)
{
    struct spvd_address into = spvd_address_subtract(b, address, start);
    spvd_id far_bits = spvd_math(b, SpvOpBitwiseOr, into.high,
                                 spvd_math_k(b, SpvOpShiftRightLogical, into.low, bits));
    return spvd_test_k(b, SpvOpIEqual, far_bits, 0);
}

/* The window that an access must lie in. It is empty for one before its base's buffer. */
static void build_find_window(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id uvec3 = spvd_type_vector(b, b->u32, 3);
    spvd_id parameters[4];
    spvd_function_add(b, id, "spvd_find_range", SPVD_WORDS(uvec3, b->u32, b->u32, b->u32, b->u32),
                      parameters);
    struct spvd_address base = { parameters[0], parameters[1] };
    struct spvd_address address = { parameters[2], parameters[3] };
    struct spvd_found_entry entry =
        spvd_search_tables(rt, spvd_address_split(b, spvd_load_top_table(rt)), base, &address);
    struct spvd_address start = entry.start, reach = entry.reach;
    note_found(rt, start);

    /* In a buffer too large for one window, this one starts at the base, or else at the address. */
    spvd_id is_by_base = spvd_test_k(b, SpvOpIEqual, entry.goal, SPVD_GOAL_BASE);
    struct spvd_address later = spvd_address_choose(
        b, spvd_and(b, is_by_base, is_within(b, base, address, 31)), base, address);
    start = spvd_address_choose(b, is_within(b, start, address, 30), start, later);
    spvd_id span = span_between(b, start, reach);
    struct spvd_address needed = spvd_address_choose(
        b, spvd_test_k(b, SpvOpIEqual, entry.goal, SPVD_GOAL_ADDRESS_BEFORE_BASE), base, start);
    span = spvd_select(b, spvd_address_is_at_most(b, needed, reach), span, spvd_u32(b, 0));
    spvd_function_return(
        b, spvd_value(b, SpvOpCompositeConstruct, uvec3, start.low, start.high, span));
}

/* The same for pointers that were made from one stored address, and so are likely to lie in one
 * buffer. Any answer is correct. */
static uint64_t provenance_of(const struct spvd_module *module, spvd_id id)
{
    uint64_t hash = 0;
    for (int depth = 0; depth < MAX_PROVENANCE_DEPTH; depth++) {
        const uint32_t *def = spvd_def(module, id);
        uint32_t op = spvd_inst_op(def);
        bool is_chain = op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain;
        if (!is_chain && op != SpvOpCompositeExtract && op != SpvOpLoad && op != SpvOpBitcast &&
            op != SpvOpConvertUToPtr && op != SpvOpConvertPtrToU && op != SpvOpCopyObject &&
            op != SpvOpIAdd && op != SpvOpIAddCarry && op != SpvOpISub &&
            op != SpvOpCompositeConstruct && op != SpvOpPtrAccessChain)
            break;
        hash = hash * 31 + (op == SpvOpLoad);
        for (uint32_t word = 4; word < spvd_inst_words(def); word++)
            if (op == SpvOpCompositeExtract || (is_chain && spvd_is_constant(module, def[word])))
                hash = hash * 0x9e3779b1u + def[word] + 1;
        id = spvd_inst_word(def, 3);
    }
    return hash << 24 ^ id ^ 1ull << 63;
}

static spvd_id window_for(struct spvd_runtime *rt, spvd_id base)
{
    struct spvd_builder *b = rt->b;
    if (!rt->ranges) {
        rt->ranges = SPVD_NEW(rt->context, struct spvd_ranges, 1);
        rt->ranges->found = spvd_variable(b, SpvStorageClassPrivate, b->u32, 0, "spvd_found");
    }
    uint32_t *known =
        spvd_map_at(rt->context, &rt->ranges->by_provenance, provenance_of(rt->module, base));
    if (*known)
        return *known;
    spvd_id *variable = &rt->ranges->variables[rt->ranges->count++ % MAX_WINDOWS];
    if (!*variable) {
        spvd_id uvec3 = spvd_type_vector(b, b->u32, 3);
        *variable = spvd_variable(b, SpvStorageClassPrivate, uvec3,
                                  spvd_constant(b, SpvOpConstantNull, uvec3), "spvd_range");
    }
    return *known = *variable;
}

static spvd_id load_window(struct spvd_builder *b, spvd_id variable)
{
    return spvd_value(b, SpvOpLoad, spvd_type_vector(b, b->u32, 3), variable);
}

static spvd_id is_in_window(struct spvd_builder *b, spvd_id window, struct spvd_address address,
                            struct spvd_operand size)
{
    struct spvd_address into = spvd_address_subtract(b, address, spvd_address_split(b, window));
    spvd_id end = into.low;
    if (size.kind != SPVD_OPERAND_CONSTANT)
        end = spvd_add_bytes(b, into.low, size.word, SPVD_MOST_BYTES);
    else if (size.word)
        end = spvd_math_k(b, SpvOpIAdd,
                          spvd_scale_bytes(b, into.low, 1, SPVD_MOST_BYTES - size.word), size.word);
    spvd_id is_near = spvd_test_k(b, SpvOpIEqual, into.high, 0);
    return spvd_and(b, is_near, spvd_test(b, SpvOpULessThanEqual, end, spvd_extract(b, window, 2)));
}

static spvd_id or_needs_no_test(struct spvd_runtime *rt, uint32_t check, spvd_id fits,
                                struct spvd_operand size)
{
    struct spvd_builder *b = rt->b;
    if (size.kind != SPVD_OPERAND_CONSTANT)
        fits = spvd_test(b, SpvOpLogicalOr, fits, spvd_test_k(b, SpvOpIEqual, size.word, 0));
    return spvd_test(b, SpvOpLogicalOr, fits, spvd_is_off(rt, check));
}

struct spvd_window spvd_window_of(struct spvd_runtime *rt, spvd_id pointer)
{
    spvd_id window = load_window(rt->b, window_for(rt, pointer));
    struct spvd_address start = spvd_address_split(rt->b, window);
    return (struct spvd_window){ start, spvd_extract(rt->b, window, 2) };
}

static spvd_id holds_both(struct spvd_builder *b, spvd_id variable, struct spvd_address base,
                          struct spvd_address address, struct spvd_operand size)
{
    spvd_id window = load_window(b, variable);
    spvd_id hits = is_in_window(b, window, address, size);
    return base.low == address.low
               ? hits
               : spvd_and(b, hits, is_in_window(b, window, base, spvd_literal(0)));
}

static spvd_id find_window(struct spvd_runtime *rt, struct spvd_address base,
                           struct spvd_address address)
{
    struct spvd_builder *b = rt->b;
    return spvd_value(b, SpvOpFunctionCall, spvd_type_vector(b, b->u32, 3),
                      spvd_helper(rt, build_find_window, 0), base.low, base.high, address.low,
                      address.high);
}

static struct spvd_if begin_search(struct spvd_runtime *rt, spvd_id hits)
{
    struct spvd_builder *b = rt->b;
    /* Or what an earlier search found would hold a register until here. */
    spvd_emit(b, SpvOpStore, rt->ranges->found, spvd_u32(b, 0));
    return spvd_if_begin(b, spvd_not(b, hits), SpvSelectionControlDontFlattenMask);
}

/* Searches unless hits, and returns the window after that. Not a phi of a verdict: lavapipe also
 * runs code with no invocation active. A phi is then stale, and a stale window is still true. */
static spvd_id update_window(struct spvd_runtime *rt, spvd_id variable, spvd_id hits,
                             struct spvd_address base, struct spvd_address address)
{
    struct spvd_builder *b = rt->b;
    struct spvd_if miss = begin_search(rt, hits);
    spvd_emit(b, SpvOpStore, variable, find_window(rt, base, address));
    spvd_if_end(b, &miss);
    return load_window(b, variable);
}

spvd_id spvd_in_live_range(struct spvd_runtime *rt, uint32_t check, spvd_id pointer,
                           struct spvd_address base, struct spvd_address address,
                           struct spvd_operand size)
{
    struct spvd_builder *b = rt->b;
    spvd_id variable = window_for(rt, pointer);
    spvd_id hits = or_needs_no_test(rt, check, holds_both(b, variable, base, address, size), size);
    spvd_id window = update_window(rt, variable, hits, base, address);
    return or_needs_no_test(rt, check, is_in_window(b, window, address, size), size);
}

spvd_id spvd_search_ranges(struct spvd_runtime *rt, spvd_id pointer, struct spvd_address base,
                           struct spvd_address address, spvd_id size, bool tries_window)
{
    struct spvd_builder *b = rt->b;
    struct spvd_operand bytes = spvd_run_time(size);
    spvd_id variable = window_for(rt, pointer);
    if (tries_window) {
        spvd_id hits = holds_both(b, variable, base, address, bytes);
        return is_in_window(b, update_window(rt, variable, hits, base, address), address, bytes);
    }
    spvd_emit(b, SpvOpStore, variable, find_window(rt, base, address));
    return is_in_window(b, load_window(b, variable), address, bytes);
}

spvd_id spvd_search_after_lookup(struct spvd_runtime *rt, spvd_id has_buffer,
                                 struct spvd_address base, struct spvd_address address,
                                 spvd_id size)
{
    struct spvd_builder *b = rt->b;
    spvd_id goes_forward = spvd_address_is_at_most(b, base, address);
    struct spvd_address lower =
        spvd_address_choose(b, spvd_and(b, has_buffer, goes_forward), base, address);
    struct spvd_address upper =
        spvd_address_choose(b, spvd_and(b, has_buffer, spvd_not(b, goes_forward)), base, address);
    struct spvd_found_entry entry = spvd_find_entry(rt, spvd_load_top_table(rt), lower);
    note_found(rt, entry.start);
    spvd_id holds = spvd_address_is_at_most(b, entry.start, lower);
    holds = spvd_and(b, holds, spvd_address_is_at_most(b, upper, entry.reach));
    return spvd_and(b, holds,
                    spvd_test(b, SpvOpULessThanEqual, size, span_between(b, address, entry.reach)));
}

/* It is empty unless base lies in a buffer. */
static spvd_id window_around(struct spvd_runtime *rt, spvd_id top, struct spvd_address base)
{
    struct spvd_builder *b = rt->b;
    struct spvd_found_entry entry = spvd_find_entry(rt, top, base);
    spvd_id is_inside = spvd_address_is_at_most(b, entry.start, base);
    is_inside = spvd_and(b, is_inside, spvd_address_is_at_most(b, base, entry.reach));
    struct spvd_address start =
        spvd_address_choose(b, is_within(b, entry.start, base, 30), entry.start, base);
    spvd_id span = spvd_select(b, is_inside, span_between(b, start, entry.reach), spvd_u32(b, 0));
    return spvd_value(b, SpvOpCompositeConstruct, spvd_type_vector(b, b->u32, 3), start.low,
                      start.high, span);
}

spvd_id spvd_room_after(struct spvd_runtime *rt, uint32_t check, spvd_id pointer,
                        struct spvd_address base, bool runs_once)
{
    struct spvd_builder *b = rt->b;
    spvd_id variable = window_for(rt, pointer);
    spvd_id hits = is_in_window(b, load_window(b, variable), base, spvd_literal(1));
    hits = spvd_test(b, SpvOpLogicalOr, hits, spvd_address_is_null(b, base));
    hits = or_needs_no_test(rt, check, hits, spvd_literal(1));
    struct spvd_if miss = spvd_if_begin(b, spvd_not(b, hits), SpvSelectionControlDontFlattenMask);
    /* Each volatile load waits for memory, but one that is kept holds registers through a loop. */
    spvd_id top = runs_once ? SPVD_IN_PROLOGUE(rt, &rt->ranges->first_top, b->uvec2, "spvd_ranges",
                                               spvd_load_top_table(rt))
                            : spvd_load_top_table(rt);
    spvd_emit(b, SpvOpStore, variable, window_around(rt, top, base));
    spvd_if_end(b, &miss);
    spvd_id window = load_window(b, variable);
    struct spvd_address into = spvd_address_subtract(b, base, spvd_address_split(b, window));
    spvd_id span = spvd_extract(b, window, 2);
    spvd_id room = spvd_math(b, SpvOpISub, span, spvd_min(b, into.low, span));
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, into.high, 0), room, spvd_u32(b, 0));
}

spvd_id spvd_found_range(struct spvd_runtime *rt, spvd_id is_inside)
{
    struct spvd_builder *b = rt->b;
    return spvd_select(b, is_inside, spvd_u32(b, 0),
                       spvd_value(b, SpvOpLoad, b->u32, rt->ranges->found));
}

spvd_id spvd_range_verdict(struct spvd_builder *b, struct spvd_address pointer)
{
    return spvd_select(b, spvd_address_is_null(b, pointer), spvd_u32(b, SPVD_ADDRESS_NULL),
                       spvd_u32(b, SPVD_ADDRESS_OUT_OF_RANGE));
}
