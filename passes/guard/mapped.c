#include "passes/guard/mapped.h"

#include <spvd/heaps.h>

#include "common/descriptor_classes.h"
#include "passes/analysis/mappings.h"
#include "passes/runtime/mapped_data.h"
#include "passes/runtime/range_search.h"

static bool is_late(const struct spvd_heap_path *path)
{
    return path && (path->source == SPVD_FROM_INDIRECT_INDEX ||
                    path->source == SPVD_FROM_INDIRECT_INDEX_ARRAY ||
                    (path->source >= SPVD_FROM_INDIRECT_ADDRESS &&
                     path->source <= SPVD_FROM_RECORD_ADDRESS));
}

bool spvd_is_found_late(const struct spvd_resource *resource)
{
    return is_late(resource->path) || is_late(resource->sampler_path);
}

const char *spvd_why_no_entry(const struct spvd_origin *origin)
{
    const struct spvd_heap_path *path =
        origin->kind == SPVD_ORIGIN_RESOURCE ? origin->resource->path : NULL;
    return path && spvd_is_data_source(path->source)
               ? "a buffer that is mapped without a descriptor is checked only for its bounds"
               : NULL;
}

/* What lies at the path's address, that many bytes further on. A null address reads zeros. */
static spvd_id load_indirect(struct spvd_guard *g, const struct spvd_heap_path *path,
                             enum spvd_view view, spvd_id further)
{
    struct spvd_builder *b = g->b;
    const struct spvd_address base =
        spvd_load_data_address(g->rt, SPVD_IN_PUSH_DATA, path->data_offset);
    const struct spvd_address own = spvd_address_move(
        b, SpvOpIAddCarry, base, spvd_math_k(b, SpvOpIAdd, further, path->address_offset));
    const struct spvd_address zeros = spvd_address_split(b, spvd_scratch_address(g->rt));
    spvd_id address =
        spvd_address_join(b, spvd_address_choose(b, spvd_address_is_null(b, base), zeros, own));
    return spvd_array_load(g->rt, spvd_array_at(g->rt, view, address), spvd_u32(b, 0));
}

/* 0 for a path without one. */
static spvd_id index_of(struct spvd_guard *g, const struct spvd_heap_path *path, spvd_id element)
{
    struct spvd_builder *b = g->b;
    spvd_id word;
    if (path->source == SPVD_FROM_PUSH_INDEX || path->source == SPVD_FROM_RECORD_INDEX)
        word = spvd_load_data_word(
            g->rt, path->source == SPVD_FROM_PUSH_INDEX ? SPVD_IN_PUSH_DATA : SPVD_IN_SHADER_RECORD,
            path->data_offset);
    else if (path->source == SPVD_FROM_INDIRECT_INDEX)
        word = load_indirect(g, path, SPVD_VIEW_WORDS, spvd_u32(b, 0));
    else if (path->source == SPVD_FROM_INDIRECT_INDEX_ARRAY)
        word = load_indirect(g, path, SPVD_VIEW_WORDS, spvd_math_k(b, SpvOpIMul, element, 4));
    else
        return 0;
    if (!path->index_bits)
        return word;
    spvd_id shift = spvd_u32(b, path->index_shift);
    return spvd_value(b, SpvOpBitFieldUExtract, b->u32, word, shift, spvd_u32(b, path->index_bits));
}

/* How many of an array's elements its heap has room for. */
static spvd_id elements_held(struct spvd_guard *g, const struct spvd_descriptor_bytes *first,
                             uint32_t stride, spvd_id count)
{
    struct spvd_builder *b = g->b;
    const uint32_t size = g->request->descriptor_sizes[first->class];
    spvd_id end = spvd_load_heap(g->rt, first->heap).size;
    spvd_id room = spvd_math(b, SpvOpISub, end, spvd_min(b, first->offset, end));
    if (stride) {
        spvd_id further = spvd_math_k(b, SpvOpUDiv, spvd_math_k(b, SpvOpISub, room, size), stride);
        count = spvd_min(b, count, spvd_math_k(b, SpvOpIAdd, further, 1));
    }
    spvd_id has_room = spvd_test_k(b, SpvOpUGreaterThanEqual, room, size);
    return spvd_select(b, has_room, count, spvd_u32(b, 0));
}

/* Offsets wrap, as a driver's do. The element is held to its heap before that, so that a huge one
 * is not taken for another. */
static struct spvd_mapped_element find_descriptor(struct spvd_guard *g,
                                                  const struct spvd_resource *resource,
                                                  const struct spvd_heap_path *path, uint32_t class,
                                                  struct spvd_operand index,
                                                  struct spvd_operand count)
{
    struct spvd_builder *b = g->b;
    const uint32_t stride = path->source == SPVD_FROM_INDIRECT_INDEX_ARRAY ? 0 : path->array_stride;
    const uint32_t first = path->heap_offset + resource->first_element * stride;
    struct spvd_descriptor_bytes bytes = {
        .set = resource->binding->set,
        .heap = path->heap,
        .class = class,
        .offset = spvd_u32(b, first),
        .offset_bits = first,
        .is_movable = b->out == &g->rt->prologue && index.kind == SPVD_OPERAND_CONSTANT &&
                      count.kind == SPVD_OPERAND_CONSTANT && !is_late(path),
        .first_word = g->rt->prologue.count,
    };
    spvd_id wanted = spvd_use(g->rt, index), length = spvd_use(g->rt, count), held = spvd_u32(b, 0);
    spvd_id element = spvd_select(b, spvd_test(b, SpvOpULessThan, wanted, length), wanted, held);
    spvd_id chosen = index_of(g, path, spvd_math_k(b, SpvOpIAdd, element, resource->first_element));
    if (chosen) {
        bytes.offset = spvd_math(b, SpvOpIAdd, bytes.offset,
                                 spvd_math_k(b, SpvOpIMul, chosen, path->index_stride));
        bytes.offset_bits |= path->index_stride;
    }
    if (resource->row.arrayed) {
        held = elements_held(g, &bytes, stride, length);
        bytes.is_inside = spvd_test(b, SpvOpULessThan, wanted, held);
        bytes.offset =
            spvd_math(b, SpvOpIAdd, bytes.offset, spvd_math_k(b, SpvOpIMul, wanted, stride));
        bytes.offset_bits |= stride;
    }
    bytes.is_constant = !chosen && !resource->row.arrayed;
    return (struct spvd_mapped_element){ spvd_look_up_bytes(g->rt, &bytes), held };
}

static spvd_id state_of_size(struct spvd_builder *b, spvd_id size, uint32_t if_empty)
{
    spvd_id sized = spvd_math_k(b, SpvOpIAdd, spvd_min(b, size, spvd_u32(b, SPVD_MOST_BYTES)),
                                SPVD_STATE_DESTROYED);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, size, 0), spvd_u32(b, if_empty), sized);
}

/* It reaches to the end of the live buffer that it lies in. */
static spvd_id state_of_address(struct spvd_guard *g, struct spvd_address address)
{
    struct spvd_builder *b = g->b;
    const struct spvd_found_entry found =
        spvd_find_entry(g->rt, spvd_load_top_table(g->rt), address);
    const struct spvd_address rest = spvd_address_subtract(b, found.reach, address);
    spvd_id size = spvd_select(b, spvd_test_k(b, SpvOpIEqual, rest.high, 0), rest.low,
                               spvd_u32(b, UINT32_MAX));
    size = spvd_select(b, spvd_address_is_at_most(b, found.reach, address), spvd_u32(b, 0), size);
    spvd_id state = state_of_size(b, size, SPVD_STATE_DESTROYED);
    return spvd_select(b, spvd_address_is_null(b, address), spvd_u32(b, SPVD_STATE_UNWRITTEN),
                       state);
}

static spvd_id state_in_heap(struct spvd_guard *g, const struct spvd_resource *resource)
{
    struct spvd_builder *b = g->b;
    if (!spvd_uses_heaps(g->request))
        return spvd_u32(b, spvd_state_sized(resource->binding->count));
    const struct spvd_bound_heap heap = spvd_load_heap(g->rt, resource->path->heap);
    spvd_id offset = spvd_math_k(
        b, SpvOpIAdd, spvd_load_data_word(g->rt, SPVD_IN_PUSH_DATA, resource->path->data_offset),
        resource->path->heap_offset);
    spvd_id state =
        state_of_size(b, spvd_math(b, SpvOpISub, heap.size, spvd_min(b, offset, heap.size)),
                      SPVD_STATE_OUT_OF_RANGE);
    return spvd_select(b, spvd_address_is_null(b, heap.start), spvd_u32(b, SPVD_STATE_UNLIMITED),
                       state);
}

/* A block in push data or in a record fits by its declaration, and a structure's address is in no
 * buffer of necessity. */
static spvd_id state_without_descriptor(struct spvd_guard *g, const struct spvd_resource *resource)
{
    const struct spvd_heap_path *path = resource->path;
    switch (resource->row.type == SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE ? SPVD_FROM_PIPELINE
                                                                         : path->source) {
    case SPVD_FROM_HEAP_DATA:
        return state_in_heap(g, resource);
    case SPVD_FROM_PUSH_ADDRESS:
        return state_of_address(
            g, spvd_load_data_address(g->rt, SPVD_IN_PUSH_DATA, path->data_offset));
    case SPVD_FROM_RECORD_ADDRESS:
        return state_of_address(
            g, spvd_load_data_address(g->rt, SPVD_IN_SHADER_RECORD, path->data_offset));
    case SPVD_FROM_INDIRECT_ADDRESS:
        return state_of_address(g, spvd_address_split(g->b, load_indirect(g, path, SPVD_VIEW_PAIRS,
                                                                          spvd_u32(g->b, 0))));
    default:
        return spvd_u32(g->b, SPVD_STATE_UNLIMITED);
    }
}

bool spvd_leads_to_descriptor(const struct spvd_heap_path *path)
{
    return path && path->source < SPVD_FROM_PIPELINE && !spvd_is_data_source(path->source);
}

/* In a descriptor buffer, a variable may take half of a combined image sampler. */
static uint32_t class_of(const struct spvd_resource *resource)
{
    if (resource->sampler_path)
        return SPVD_DESCRIPTOR_SAMPLED_IMAGE;
    return spvd_descriptor_class(resource->binding->type == SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER
                                     ? resource->binding->type
                                     : resource->row.type);
}

struct spvd_mapped_element spvd_find_mapped(struct spvd_guard *g,
                                            const struct spvd_resource *resource,
                                            struct spvd_operand index, struct spvd_operand count)
{
    struct spvd_builder *b = g->b;
    if (!spvd_leads_to_descriptor(resource->path)) {
        spvd_id state = state_without_descriptor(g, resource), length = spvd_use(g->rt, count);
        spvd_id is_inside = spvd_test(b, SpvOpULessThan, spvd_use(g->rt, index), length);
        struct spvd_catalogued found = { spvd_u32(b, SPVD_ENTRY_UNKNOWN), 0,
                                         spvd_u32(b, UINT32_MAX) };
        found.state = spvd_select(b, is_inside, state, spvd_u32(b, SPVD_STATE_OUT_OF_RANGE));
        return (struct spvd_mapped_element){ found, length };
    }
    struct spvd_mapped_element element =
        find_descriptor(g, resource, resource->path, class_of(resource), index, count);
    if (!spvd_leads_to_descriptor(resource->sampler_path))
        return element;
    const struct spvd_mapped_element sampler =
        find_descriptor(g, resource, resource->sampler_path, SPVD_DESCRIPTOR_SAMPLER, index, count);
    spvd_id is_worse = spvd_test(b, SpvOpULessThan, sampler.found.state, element.found.state);
    element.found.entry = spvd_select(b, is_worse, sampler.found.entry, element.found.entry);
    element.found.state = spvd_min(b, sampler.found.state, element.found.state);
    element.count = spvd_min(b, sampler.count, element.count);
    return element;
}
