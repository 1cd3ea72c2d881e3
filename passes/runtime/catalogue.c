#include "passes/runtime/catalogue.h"

#include <spvd/heaps.h>

struct spvd_bound_heap spvd_load_heap(struct spvd_runtime *rt, uint32_t number)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_address root =
        spvd_address_split(b, spvd_shared_value(rt, &rt->memory->root));
    spvd_id address =
        spvd_address_join(b, spvd_address_plus(b, root, -(int64_t)SPVD_HEAPS_SIZE(number + 1)));
    spvd_id words =
        spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_QUADS, address), spvd_u32(b, 0));
    struct spvd_bound_heap heap = { .start = spvd_address_split(b, words) };
    heap.size = spvd_extract(b, words, 2);
    heap.catalogue_order = spvd_extract(b, words, 3);
    return heap;
}

static spvd_id hash_words(struct spvd_runtime *rt, spvd_id address, uint32_t count)
{
    struct spvd_builder *b = rt->b;
    const uint32_t width = count % 4 == 0 ? 4 : count % 2 == 0 ? 2 : 1;
    const struct spvd_array array = spvd_array_at(rt,
                                                  width == 4   ? SPVD_VIEW_QUADS
                                                  : width == 2 ? SPVD_VIEW_PAIRS
                                                               : SPVD_VIEW_WORDS,
                                                  address);
    spvd_id hash = spvd_u32(b, SPVD_CATALOGUE_SEED);
    for (uint32_t i = 0; i < count / width; i++) {
        spvd_id words = spvd_array_load(rt, array, spvd_u32(b, i));
        for (uint32_t k = 0; k < width; k++)
            hash = spvd_mix(b, hash, width > 1 ? spvd_extract(b, words, k) : words);
    }
    return hash;
}

struct search {
    struct spvd_runtime *rt;
    struct spvd_array pairs; /* of the catalogue */
    spvd_id order, first_key;
};

struct found {
    spvd_id entry, is_there, classes;
    spvd_id state; /* with its marks */
};

/* A state is loaded beside its key, so that neither waits for the other. */
static struct found search_for(const struct search *search, spvd_id hash)
{
    struct spvd_builder *b = search->rt->b;
    spvd_id tag = spvd_glsl(b, GLSLstd450UMax, hash, spvd_u32(b, 1));
    spvd_id first = spvd_math(b, SpvOpShiftRightLogical, tag,
                              spvd_math(b, SpvOpISub, spvd_u32(b, 32), search->order));
    struct spvd_loop loop =
        spvd_loop_begin(b, SPVD_WORDS(spvd_math_k(b, SpvOpIAdd, first, SPVD_FIRST_ENTRY)));
    struct found found = { .entry = loop.values[0] };
    spvd_id key = spvd_array_load(search->rt, search->pairs,
                                  spvd_math(b, SpvOpIAdd, search->first_key, found.entry));
    found.state = spvd_array_load(search->rt, search->pairs, found.entry);
    found.classes = spvd_extract(b, key, 1);
    spvd_id other = spvd_extract(b, key, 0), next = spvd_math_k(b, SpvOpIAdd, found.entry, 1);
    found.is_there = spvd_test(b, SpvOpIEqual, other, tag);
    spvd_id is_taken = spvd_test_k(b, SpvOpINotEqual, other, 0);
    spvd_loop_end(b, &loop, spvd_and(b, is_taken, spvd_not(b, found.is_there)), &next);
    return found;
}

/* Gives the entry of any descriptor that starts there, whatever its length, or else 0. Zeros may be
 * a null descriptor of some type, and are then taken for what was never written. */
static spvd_id find_any_length(const struct search *search, spvd_id address, spvd_id most_words)
{
    struct spvd_builder *b = search->rt->b;
    spvd_id zero = spvd_u32(b, 0);
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(zero, spvd_u32(b, SPVD_CATALOGUE_SEED)));
    spvd_id word = spvd_array_load(search->rt, spvd_array_at(search->rt, SPVD_VIEW_WORDS, address),
                                   loop.values[0]);
    const spvd_id next[] = { spvd_math_k(b, SpvOpIAdd, loop.values[0], 1),
                             spvd_mix(b, loop.values[1], word) };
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

enum { BYTES, ROOM, CATALOGUE, ORDER, PARAMETERS };

/* ROOM is the bytes that may be read, and 0 if the result does not matter. It returns a state, its
 * marks and an entry. */
static void build_look_up(struct spvd_runtime *rt, spvd_id id, uint32_t class)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_request *request = rt->analysis->request;
    spvd_id given[PARAMETERS], uvec3 = spvd_type_vector(b, b->u32, 3);
    spvd_function_add(b, id, "spvd_look_up", SPVD_WORDS(uvec3, b->uvec2, b->u32, b->uvec2, b->u32),
                      given);
    spvd_id capacity = spvd_math(b, SpvOpShiftLeftLogical, spvd_u32(b, 1), given[ORDER]);
    struct search search = { rt, spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, given[CATALOGUE]),
                             given[ORDER], 0 };
    search.first_key = spvd_math_k(b, SpvOpIAdd, capacity, SPVD_CATALOGUE_TAIL);
    spvd_id absent = spvd_array_load(rt, search.pairs, spvd_u32(b, SPVD_ENTRY_ABSENT));
    const struct found found =
        search_for(&search, hash_words(rt, given[BYTES], request->descriptor_sizes[class] / 4));
    spvd_id fits = spvd_and(b, found.is_there, spvd_has_bits(b, found.classes, 1u << class));
    spvd_id state = spvd_select_typed(b, 0, b->uvec2, 2, fits, found.state, absent);

    spvd_id is_fault = spvd_test_k(b, SpvOpIEqual, spvd_extract(b, state, 0), SPVD_STATE_UNWRITTEN);
    is_fault = spvd_and(b, is_fault, spvd_test_k(b, SpvOpINotEqual, given[ROOM], 0));
    spvd_id own = spvd_select(b, fits, found.entry, spvd_u32(b, SPVD_ENTRY_ABSENT));
    struct spvd_if misses = spvd_if_begin(b, is_fault, SpvSelectionControlDontFlattenMask);
    spvd_id words = spvd_math_k(b, SpvOpShiftRightLogical, given[ROOM], 2);
    spvd_id other = find_any_length(&search, given[BYTES],
                                    spvd_min(b, words, spvd_u32(b, most_words(request))));
    spvd_if_end(b, &misses);
    spvd_id entry = spvd_if_phi(b, &misses, 0, b->u32, other, own);
    spvd_function_return(b, spvd_value(b, SpvOpCompositeConstruct, uvec3, state, entry));
}

struct spvd_catalogued spvd_look_up_bytes(struct spvd_runtime *rt, uint32_t set, uint32_t class,
                                          struct spvd_bound_heap heap, spvd_id offset, spvd_id fits)
{
    struct spvd_builder *b = rt->b;
    spvd_id zero = spvd_u32(b, 0), is_unknown = spvd_address_is_null(b, heap.start);
    spvd_id is_read = spvd_and(b, fits, spvd_not(b, is_unknown));
    const struct spvd_address scratch = spvd_address_split(b, spvd_scratch_address(rt));
    const struct spvd_address own = spvd_address_move(b, SpvOpIAddCarry, heap.start, offset);
    spvd_id bytes = spvd_address_join(b, spvd_address_choose(b, is_read, own, scratch));
    spvd_id room = spvd_select(b, is_read, spvd_math(b, SpvOpISub, heap.size, offset), zero);
    spvd_id catalogue = spvd_root_pair(rt, spvd_u32(b, offsetof(struct spvd_root, sets) / 8 + set));

    spvd_id result = spvd_value(b, SpvOpFunctionCall, spvd_type_vector(b, b->u32, 3),
                                spvd_helper(rt, build_look_up, class), bytes, room, catalogue,
                                heap.catalogue_order);
    spvd_id unread = spvd_select(b, is_unknown, spvd_u32(b, SPVD_STATE_UNLIMITED),
                                 spvd_u32(b, SPVD_STATE_OUT_OF_RANGE));
    struct spvd_catalogued found;
    found.state = spvd_select(b, is_read, spvd_extract(b, result, 0), unread);
    found.marks = spvd_extract(b, result, 1);
    found.entry =
        spvd_select(b, is_read, spvd_extract(b, result, 2), spvd_u32(b, SPVD_ENTRY_UNKNOWN));
    return found;
}
