#include "passes/runtime/catalogue.h"

#include <spvd/heaps.h>

/* The probes that run side by side. Each holds three registers until its search is over. */
#define PROBES_AT_ONCE 12u
#define WIDEST_LOAD 16u

/* The root is passed about, since a function that the prologue calls cannot use its values yet. */
static spvd_id root_pair(struct spvd_runtime *rt, spvd_id root, spvd_id index)
{
    return spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, root), index);
}

static struct spvd_bound_heap heap_before(struct spvd_runtime *rt, spvd_id root, spvd_id number)
{
    struct spvd_builder *b = rt->b;
    spvd_id distance =
        spvd_math_k(b, SpvOpIMul, spvd_math_k(b, SpvOpIAdd, number, 1), SPVD_HEAPS_SIZE(1));
    spvd_id address = spvd_address_join(
        b, spvd_address_move(b, SpvOpISubBorrow, spvd_address_split(b, root), distance));
    spvd_id words =
        spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_QUADS, address), spvd_u32(b, 0));
    struct spvd_bound_heap heap = { .start = spvd_address_split(b, words) };
    heap.size = spvd_extract(b, words, 2);
    heap.catalogue_order = spvd_extract(b, words, 3);
    return heap;
}

struct spvd_bound_heap spvd_load_heap(struct spvd_runtime *rt, uint32_t number)
{
    return heap_before(rt, spvd_from_prologue(rt, &rt->memory->root), spvd_u32(rt->b, number));
}

/* That address where the condition holds, and else one of zeros. */
static struct spvd_address or_scratch(struct spvd_runtime *rt, spvd_id root, spvd_id condition,
                                      struct spvd_address address)
{
    spvd_id index = spvd_u32(rt->b, offsetof(struct spvd_root, scratch) / 8);
    const struct spvd_address scratch = spvd_address_split(rt->b, root_pair(rt, root, index));
    return spvd_address_choose(rt->b, condition, address, scratch);
}

struct search {
    struct spvd_runtime *rt;
    struct spvd_array states, keys;
    spvd_id shift; /* from a tag to its first entry */
};

static struct search start_search(struct spvd_runtime *rt, spvd_id root, spvd_id set, spvd_id order)
{
    struct spvd_builder *b = rt->b;
    spvd_id catalogue =
        root_pair(rt, root, spvd_math_k(b, SpvOpIAdd, set, offsetof(struct spvd_root, sets) / 8));
    spvd_id capacity = spvd_math(b, SpvOpShiftLeftLogical, spvd_u32(b, 1), order);
    spvd_id states_size =
        spvd_math_k(b, SpvOpIMul, spvd_math_k(b, SpvOpIAdd, capacity, SPVD_CATALOGUE_TAIL), 8);
    struct search search = { rt, .shift = spvd_math(b, SpvOpISub, spvd_u32(b, 32), order) };
    search.states = spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, catalogue);
    search.keys =
        spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, spvd_address_after(b, catalogue, states_size));
    return search;
}

static spvd_id first_entry(const struct search *search, spvd_id tag)
{
    struct spvd_builder *b = search->rt->b;
    return spvd_math_k(b, SpvOpIAdd, spvd_math(b, SpvOpShiftRightLogical, tag, search->shift),
                       SPVD_FIRST_ENTRY);
}

struct found {
    spvd_id entry, tag, is_there, classes;
    spvd_id state; /* with its marks */
};

/* A state is loaded beside its key, so that neither waits for the other. */
static struct found read_entry(const struct search *search, spvd_id entry, spvd_id tag)
{
    struct spvd_builder *b = search->rt->b;
    struct found found = { .entry = entry };
    spvd_id key = spvd_array_load(search->rt, search->keys, entry);
    found.state = spvd_array_load(search->rt, search->states, entry);
    found.tag = spvd_extract(b, key, 0);
    found.classes = spvd_extract(b, key, 1);
    found.is_there = spvd_test(b, SpvOpIEqual, found.tag, tag);
    return found;
}

static spvd_id is_there_as(struct spvd_builder *b, struct found found, uint32_t class)
{
    return spvd_and(b, found.is_there, spvd_has_bits(b, found.classes, 1u << class));
}

static struct found search_for(const struct search *search, spvd_id hash)
{
    struct spvd_builder *b = search->rt->b;
    spvd_id tag = spvd_glsl(b, GLSLstd450UMax, hash, spvd_u32(b, 1));
    spvd_id first = first_entry(search, tag);
    /* A catalogue that has seen many descriptors may have no free entry to end the search. */
    spvd_id end = spvd_math_k(b, SpvOpIAdd, first, SPVD_CATALOGUE_TAIL - SPVD_FIRST_ENTRY);
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(first));
    const struct found found = read_entry(search, loop.values[0], tag);
    spvd_id next = spvd_math_k(b, SpvOpIAdd, found.entry, 1);
    spvd_id is_taken = spvd_test_k(b, SpvOpINotEqual, found.tag, 0);
    spvd_id has_more = spvd_and(b, is_taken, spvd_test(b, SpvOpULessThan, next, end));
    spvd_loop_end(b, &loop, spvd_and(b, has_more, spvd_not(b, found.is_there)), &next);
    return found;
}

/* Starts a loop that hashes one more word in each round. next gets their count, and their hash. */
static struct spvd_loop start_hashing(struct spvd_runtime *rt, spvd_id address, spvd_id next[2])
{
    struct spvd_builder *b = rt->b;
    spvd_id zero = spvd_u32(b, 0);
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(zero, spvd_u32(b, SPVD_CATALOGUE_SEED)));
    spvd_id word = spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_WORDS, address), loop.values[0]);
    next[0] = spvd_math_k(b, SpvOpIAdd, loop.values[0], 1);
    next[1] = spvd_mix(b, loop.values[1], word);
    return loop;
}

/* Gives the entry of any descriptor that starts there, whatever its length, or else 0. Zeros may be
 * a null descriptor of some type, and are then taken for what was never written. */
static spvd_id find_any_length(const struct search *search, spvd_id address, spvd_id most_words)
{
    struct spvd_builder *b = search->rt->b;
    spvd_id zero = spvd_u32(b, 0), next[2];
    struct spvd_loop loop = start_hashing(search->rt, address, next);
    const struct found found = search_for(search, next[1]);
    spvd_id is_typed = spvd_test_k(b, SpvOpINotEqual, found.classes, UINT32_MAX);
    spvd_id entry = spvd_select(b, spvd_and(b, found.is_there, is_typed), found.entry, zero);
    spvd_id has_more = spvd_test(b, SpvOpULessThan, next[0], most_words);
    spvd_loop_end(b, &loop, spvd_and(b, has_more, spvd_test(b, SpvOpIEqual, entry, zero)), next);
    return entry;
}

static uint32_t most_words(const struct spvd_request *request)
{
    uint32_t most = 0;
    for (size_t i = 0; i < SPVD_DESCRIPTOR_CLASSES; i++)
        most = MAX(most, request->descriptor_sizes[i] / 4);
    return most;
}

/* A state, its marks and an entry. */
static spvd_id result_of(struct spvd_builder *b, spvd_id state, spvd_id entry)
{
    return spvd_value(b, SpvOpCompositeConstruct, spvd_type_vector(b, b->u32, 3), state, entry);
}

enum { PROBED, IS_HIT, ROOT, SET, HEAP, OFFSET, IS_INSIDE, PARAMETERS };

static spvd_id search_fully(struct spvd_runtime *rt, const spvd_id *given, uint32_t class)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_request *request = rt->analysis->request;
    const uint32_t size = request->descriptor_sizes[class];
    const struct spvd_bound_heap heap = heap_before(rt, given[ROOT], given[HEAP]);
    const struct search search = start_search(rt, given[ROOT], given[SET], heap.catalogue_order);
    spvd_id room = spvd_math(b, SpvOpISub, heap.size, spvd_min(b, given[OFFSET], heap.size));
    spvd_id is_unknown = spvd_address_is_null(b, heap.start);
    spvd_id is_read =
        spvd_and(b, given[IS_INSIDE], spvd_test_k(b, SpvOpUGreaterThanEqual, room, size));
    is_read = spvd_and(b, is_read, spvd_not(b, is_unknown));
    spvd_id bytes = spvd_address_join(
        b, or_scratch(rt, given[ROOT], is_read,
                      spvd_address_move(b, SpvOpIAddCarry, heap.start, given[OFFSET])));

    spvd_id next[2];
    struct spvd_loop loop = start_hashing(rt, bytes, next);
    spvd_loop_end(b, &loop, spvd_test_k(b, SpvOpULessThan, next[0], size / 4), next);
    const struct found found = search_for(&search, next[1]);
    spvd_id fits = is_there_as(b, found, class);
    spvd_id absent = spvd_array_load(rt, search.states, spvd_u32(b, SPVD_ENTRY_ABSENT));
    spvd_id marked = spvd_select_typed(b, 0, b->uvec2, 2, fits, found.state, absent);
    spvd_id unread = spvd_select(b, is_unknown, spvd_u32(b, SPVD_STATE_UNLIMITED),
                                 spvd_u32(b, SPVD_STATE_OUT_OF_RANGE));
    spvd_id state = spvd_select(b, is_read, spvd_extract(b, marked, 0), unread);
    marked = spvd_value(b, SpvOpCompositeInsert, b->uvec2, state, marked, 0);
    spvd_id own = spvd_select(b, fits, found.entry, spvd_u32(b, SPVD_ENTRY_ABSENT));
    own = spvd_select(b, is_read, own, spvd_u32(b, SPVD_ENTRY_UNKNOWN));

    struct spvd_if fault =
        spvd_if_begin(b, spvd_test_k(b, SpvOpIEqual, state, SPVD_STATE_UNWRITTEN),
                      SpvSelectionControlDontFlattenMask);
    spvd_id words = spvd_math_k(b, SpvOpShiftRightLogical, room, 2);
    spvd_id other =
        find_any_length(&search, bytes, spvd_min(b, words, spvd_u32(b, most_words(request))));
    spvd_if_end(b, &fault);
    return result_of(b, marked, spvd_if_phi(b, &fault, 0, b->u32, other, own));
}

/* The branch lies in a function, since the prologue cannot have one. */
static void build_look_up(struct spvd_runtime *rt, spvd_id id, uint32_t class)
{
    struct spvd_builder *b = rt->b;
    spvd_id given[PARAMETERS], uvec3 = spvd_type_vector(b, b->u32, 3);
    spvd_function_add(
        b, id, "spvd_look_up",
        SPVD_WORDS(uvec3, uvec3, b->bool_type, b->uvec2, b->u32, b->u32, b->u32, b->bool_type),
        given);
    struct spvd_if miss =
        spvd_if_begin(b, spvd_not(b, given[IS_HIT]), SpvSelectionControlDontFlattenMask);
    spvd_id result = search_fully(rt, given, class);
    spvd_if_end(b, &miss);
    spvd_function_return(b, spvd_if_phi(b, &miss, 0, uvec3, result, given[PROBED]));
}

/* What the probes of one heap have in common. They read it only if it is aligned, and has at least
 * least_size bytes, so that most constant offsets need no test of their own. */
struct prober {
    struct search search;
    uint32_t set, least_size;
    struct spvd_address start;
    spvd_id may_read, size;
};

/* Up to the last constant offset that scratch memory could stand in for, and any one descriptor. */
static uint32_t least_size_of(const struct spvd_request *request, uint32_t heap)
{
    uint32_t size = most_words(request) * 4;
    for (size_t i = 0; i < request->mapping_count; i++) {
        const struct spvd_heap_path *path = &request->mappings[i].resource;
        if (path->heap == heap && path->source == SPVD_FROM_HEAP &&
            path->heap_offset <= SPVD_SCRATCH_HALF)
            size = MAX(size, path->heap_offset);
    }
    return size;
}

static struct prober start_probing(struct spvd_runtime *rt, uint32_t set, uint32_t number)
{
    struct spvd_builder *b = rt->b;

    spvd_id root = spvd_from_prologue(rt, &rt->memory->root);
    const struct spvd_bound_heap heap = spvd_load_heap(rt, number);
    struct prober prober = { start_search(rt, root, spvd_u32(b, set), heap.catalogue_order),
                             .set = set, .least_size = least_size_of(rt->analysis->request, number),
                             .size = heap.size };
    spvd_id is_odd = spvd_has_bits(b, heap.start.low, WIDEST_LOAD - 1);
    is_odd = spvd_or(b, is_odd, spvd_address_is_null(b, heap.start));
    prober.may_read = spvd_not(
        b, spvd_or(b, is_odd, spvd_test_k(b, SpvOpULessThan, heap.size, prober.least_size)));
    prober.start = or_scratch(rt, root, prober.may_read, heap.start);

    return prober;
}

static uint32_t load_size(uint32_t descriptor_size)
{
    return descriptor_size % WIDEST_LOAD == 0 ? WIDEST_LOAD : descriptor_size % 8 == 0 ? 8 : 4;
}

/* further is a multiple of the size of a load. */
static spvd_id hash_at(struct spvd_runtime *rt, spvd_id address, uint32_t further,
                       const struct spvd_descriptor_bytes *bytes)
{
    struct spvd_builder *b = rt->b;
    const uint32_t count = rt->analysis->request->descriptor_sizes[bytes->class] / 4;
    const uint32_t width = load_size(count * 4) / 4;
    const enum spvd_view view = width == 4   ? SPVD_VIEW_QUADS
                                : width == 2 ? SPVD_VIEW_PAIRS
                                             : SPVD_VIEW_WORDS;
    struct spvd_array array = spvd_array_at(rt, view, address);
    array.is_aligned = bytes->offset_bits % (width * 4) == 0;
    spvd_id hash = spvd_u32(b, SPVD_CATALOGUE_SEED);
    for (uint32_t i = 0; i < count / width; i++) {
        spvd_id words = spvd_array_load(rt, array, spvd_u32(b, further / (width * 4) + i));
        for (uint32_t k = 0; k < width; k++)
            hash = spvd_mix(b, hash, width > 1 ? spvd_extract(b, words, k) : words);
    }
    return hash;
}

/* A hash of 0 is no tag, and misses: a free entry has no class. */
static struct found probe(const struct prober *prober, const struct spvd_descriptor_bytes *bytes)
{
    struct spvd_runtime *rt = prober->search.rt;
    struct spvd_builder *b = rt->b;
    const uint32_t size = rt->analysis->request->descriptor_sizes[bytes->class];
    spvd_id is_read = prober->may_read, hash;
    if (bytes->is_constant && bytes->offset_bits <= prober->least_size - size &&
        bytes->offset_bits % load_size(size) == 0) {
        hash = hash_at(rt, spvd_address_join(b, prober->start), bytes->offset_bits, bytes);
    } else {
        spvd_id last = spvd_math_k(b, SpvOpISub, prober->size, size);
        is_read = spvd_and(b, is_read, spvd_test(b, SpvOpULessThanEqual, bytes->offset, last));
        is_read = spvd_and(b, is_read, bytes->is_inside);
        spvd_id offset = spvd_select(b, is_read, bytes->offset, spvd_u32(b, 0));
        const struct spvd_address own = spvd_address_move(b, SpvOpIAddCarry, prober->start, offset);
        hash = hash_at(rt, spvd_address_join(b, own), 0, bytes);
    }
    struct found found = read_entry(&prober->search, first_entry(&prober->search, hash), hash);
    found.is_there = spvd_and(b, is_read, is_there_as(b, found, bytes->class));
    return found;
}

struct spvd_early_probes {
    struct prober probers[SPVD_MAX_SETS]; /* by heap */
    uint32_t count;
    uint32_t end; /* in the prologue, of the latest group */
};

/* Puts it beside the probes before it and ahead of their branches, so that its loads need not wait
 * for theirs. */
static struct found probe_early(struct spvd_runtime *rt, const struct spvd_descriptor_bytes *bytes)
{
    if (!rt->early_probes)
        rt->early_probes = SPVD_NEW(rt->context, struct spvd_early_probes, 1);
    struct spvd_early_probes *early = rt->early_probes;
    struct prober *prober = &early->probers[bytes->heap];
    if (!prober->may_read || prober->set != bytes->set)
        *prober = start_probing(rt, bytes->set, bytes->heap);
    const struct found found = probe(prober, bytes);

    if (early->count++ % PROBES_AT_ONCE == 0)
        early->end = bytes->first_word;
    uint32_t *words = rt->prologue.items;
    const size_t count = rt->prologue.count - bytes->first_word;
    const uint32_t *moved =
        memcpy(SPVD_NEW(rt->context, uint32_t, count), words + bytes->first_word, count * 4);
    memmove(words + early->end + count, words + early->end,
            (size_t)(bytes->first_word - early->end) * 4);
    memcpy(words + early->end, moved, count * 4);
    early->end += (uint32_t)count;
    return found;
}

struct spvd_catalogued spvd_look_up_bytes(struct spvd_runtime *rt,
                                          const struct spvd_descriptor_bytes *bytes)
{
    struct spvd_builder *b = rt->b;
    struct found found;
    if (bytes->is_movable) {
        found = probe_early(rt, bytes);
    } else {
        const struct prober prober = start_probing(rt, bytes->set, bytes->heap);
        found = probe(&prober, bytes);
    }
    spvd_id probed = result_of(b, found.state, found.entry), set = spvd_u32(b, bytes->set);
    spvd_id heap = spvd_u32(b, bytes->heap), helper = spvd_helper(rt, build_look_up, bytes->class);
    spvd_id root = spvd_from_prologue(rt, &rt->memory->root);
    spvd_id is_inside =
        bytes->is_inside ? bytes->is_inside : spvd_constant(b, SpvOpConstantTrue, b->bool_type);
    spvd_id result = spvd_value(b, SpvOpFunctionCall, spvd_type_vector(b, b->u32, 3), helper,
                                probed, found.is_there, root, set, heap, bytes->offset, is_inside);
    struct spvd_catalogued catalogued;
    catalogued.state = spvd_extract(b, result, 0);
    catalogued.marks = spvd_extract(b, result, 1);
    catalogued.entry = spvd_extract(b, result, 2);
    return catalogued;
}
