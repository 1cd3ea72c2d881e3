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
    return is_late(resource->path) || is_late(resource->sampler_path) ||
           (resource->heap_offset && resource->heap_offset->varies);
}

const char *spvd_why_no_entry(const struct spvd_origin *origin)
{
    const struct spvd_heap_path *path =
        origin->kind == SPVD_ORIGIN_RESOURCE ? origin->resource->path : NULL;
    return path && spvd_is_data_source(path->source)
               ? "a buffer that is mapped without a descriptor is checked only for its bounds"
               : NULL;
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

/* The search for the descriptor of one element. */
struct search {
    struct spvd_guard *g;
    const struct spvd_resource *resource;
    spvd_id fault; /* the first enum spvd_mapping_fault on it, as a word; or 0 if none can be */
};

static void fail_if(struct search *search, spvd_id condition, enum spvd_mapping_fault fault)
{
    struct spvd_builder *b = search->g->b;
    spvd_id own = spvd_select(b, condition, spvd_u32(b, fault), spvd_u32(b, 0));
    search->fault = search->fault ? spvd_select(b, spvd_test_k(b, SpvOpIEqual, search->fault, 0),
                                                own, search->fault)
                                  : own;
}

/* Whether it has met no fault, or 0 if it cannot have. */
static spvd_id is_sound(const struct search *search)
{
    return search->fault ? spvd_test_k(search->g->b, SpvOpIEqual, search->fault, 0) : 0;
}

/* The 4 or 8 bytes at the path's address, that many bytes further on. A bad address reads zeros. */
static spvd_id load_indirect(struct search *search, const struct spvd_heap_path *path,
                             uint32_t size, spvd_id further)
{
    struct spvd_guard *g = search->g;
    struct spvd_builder *b = g->b;
    const struct spvd_address base =
        spvd_load_data_address(g->rt, SPVD_IN_PUSH_DATA, path->data_offset);
    const struct spvd_address own = spvd_address_move(
        b, SpvOpIAddCarry, base, spvd_math_k(b, SpvOpIAdd, further, path->address_offset));
    fail_if(search, spvd_has_bits(b, base.low, size - 1), SPVD_MISALIGNED_INDIRECTION);
    spvd_id is_dead = spvd_address_is_null(b, base);
    if (g->request->flags & SPVD_REQUEST_BOUND_HEAPS)
        is_dead = spvd_test_k(b, SpvOpULessThan, state_of_address(g, own), spvd_state_sized(size));
    fail_if(search, is_dead, SPVD_DEAD_INDIRECTION);
    const struct spvd_address zeros = spvd_address_split(b, spvd_scratch_address(g->rt));
    spvd_id address = spvd_address_join(b, spvd_address_choose(b, is_sound(search), own, zeros));
    const enum spvd_view view = size == 8 ? SPVD_VIEW_PAIRS : SPVD_VIEW_WORDS;
    return spvd_array_load(g->rt, spvd_array_at(g->rt, view, address), spvd_u32(b, 0));
}

/* The index into the heap that a path reads, or 0 if it reads none. */
static spvd_id index_of(struct search *search, const struct spvd_heap_path *path, spvd_id element)
{
    struct spvd_builder *b = search->g->b;
    spvd_id word;
    if (path->source == SPVD_FROM_PUSH_INDEX || path->source == SPVD_FROM_RECORD_INDEX)
        word = spvd_load_data_word(search->g->rt,
                                   path->source == SPVD_FROM_PUSH_INDEX ? SPVD_IN_PUSH_DATA
                                                                        : SPVD_IN_SHADER_RECORD,
                                   path->data_offset);
    else if (path->source == SPVD_FROM_INDIRECT_INDEX)
        word = load_indirect(search, path, 4, spvd_u32(b, 0));
    else if (path->source == SPVD_FROM_INDIRECT_INDEX_ARRAY)
        word = load_indirect(search, path, 4, spvd_math_k(b, SpvOpIMul, element, 4));
    else
        return 0;
    if (!path->index_bits)
        return word;
    spvd_id shift = spvd_u32(b, path->index_shift);
    return spvd_value(b, SpvOpBitFieldUExtract, b->u32, word, shift, spvd_u32(b, path->index_bits));
}

static uint32_t stride_of(const struct spvd_heap_path *path)
{
    return path->source == SPVD_FROM_INDIRECT_INDEX_ARRAY ? 0 : path->array_stride;
}

/* The part of its first element's offset that the mapping fixes. */
static uint32_t start_of(const struct spvd_resource *resource, const struct spvd_heap_path *path)
{
    return path->heap_offset + resource->first_element * stride_of(path);
}

/* A descriptor's size is a multiple of 4. */
static uint32_t bits_of(const struct spvd_module *module, struct spvd_heap_bytes bytes)
{
    return !bytes.id                                                  ? bytes.literal
           : spvd_def_op(module, bytes.id) == SPVD_OP_DESCRIPTOR_SIZE ? 4
                                                                      : 1;
}

/* No lower bit is set in the offset of any element. */
static uint32_t offset_bits(const struct spvd_module *module, const struct spvd_resource *resource,
                            const struct spvd_heap_path *path)
{
    const struct spvd_heap_offset *direct = resource->heap_offset;
    uint32_t bits = start_of(resource, path);
    bits |= path->source == SPVD_FROM_HEAP ? 0 : path->index_stride;
    bits |= !resource->row.arrayed ? 0 : direct ? bits_of(module, direct->stride) : stride_of(path);
    for (uint32_t i = 0; direct && i < direct->terms.count; i++)
        bits |= bits_of(module, direct->terms.items[i].bytes);
    return bits;
}

static spvd_id value_of(struct spvd_builder *b, struct spvd_heap_bytes bytes)
{
    return bytes.id ? spvd_index_value(b, bytes.id) : spvd_u32(b, bytes.literal);
}

/* Of the array's first element. The indices of an indirect array make that of each one its own. */
static spvd_id first_offset(struct search *search, const struct spvd_heap_path *path,
                            spvd_id element)
{
    struct spvd_builder *b = search->g->b;
    const struct spvd_resource *resource = search->resource;
    const struct spvd_heap_offset *direct = resource->heap_offset;
    spvd_id offset = spvd_u32(b, start_of(resource, path));
    for (uint32_t i = 0; direct && i < direct->terms.count; i++) {
        spvd_id bytes = value_of(b, direct->terms.items[i].bytes);
        if (direct->terms.items[i].index)
            bytes =
                spvd_math(b, SpvOpIMul, bytes, spvd_index_value(b, direct->terms.items[i].index));
        offset = spvd_math(b, SpvOpIAdd, offset, bytes);
    }
    spvd_id chosen =
        index_of(search, path, spvd_math_k(b, SpvOpIAdd, element, resource->first_element));
    return chosen ? spvd_math(b, SpvOpIAdd, offset,
                              spvd_math_k(b, SpvOpIMul, chosen, path->index_stride))
                  : offset;
}

/* The bytes between two elements, which are never zero; or 0 if the path has no stride. */
static spvd_id stride_value(struct spvd_builder *b, const struct spvd_resource *resource,
                            const struct spvd_heap_path *path)
{
    if (resource->heap_offset)
        return spvd_glsl(b, GLSLstd450UMax, value_of(b, resource->heap_offset->stride),
                         spvd_u32(b, 1));
    return stride_of(path) ? spvd_u32(b, stride_of(path)) : 0;
}

/* How many of an array's elements its heap has room for. A stride of 0 is absent. */
static spvd_id elements_held(struct spvd_guard *g, const struct spvd_descriptor_bytes *first,
                             spvd_id stride, spvd_id count)
{
    struct spvd_builder *b = g->b;
    const uint32_t size = g->request->descriptor_sizes[first->class];
    spvd_id end = spvd_load_heap(g->rt, first->heap).size;
    spvd_id room = spvd_math(b, SpvOpISub, end, spvd_min(b, first->offset, end));
    if (stride) {
        spvd_id further = spvd_math(b, SpvOpUDiv, spvd_math_k(b, SpvOpISub, room, size), stride);
        count = spvd_min(b, count, spvd_math_k(b, SpvOpIAdd, further, 1));
    }
    spvd_id has_room = spvd_test_k(b, SpvOpUGreaterThanEqual, room, size);
    return spvd_select(b, has_room, count, spvd_u32(b, 0));
}

struct located {
    struct spvd_catalogued found;
    spvd_id count; /* the elements that there are, for the report of one that is outside them */
};

/* Offsets wrap, as a driver's do. The element is held to its heap before that, so that a huge one
 * is not taken for another. */
static struct located find_descriptor(struct search *search, const struct spvd_heap_path *path,
                                      uint32_t class, struct spvd_operand index,
                                      struct spvd_operand count)
{
    struct spvd_guard *g = search->g;
    struct spvd_builder *b = g->b;
    const struct spvd_resource *resource = search->resource;
    struct spvd_descriptor_bytes bytes = {
        .set = resource->binding->set,
        .heap = path->heap,
        .class = class,
        .offset_bits = offset_bits(g->module, resource, path),
        .is_constant =
            path->source == SPVD_FROM_HEAP && !resource->row.arrayed && !resource->heap_offset,
        .is_movable = b->out == &g->rt->prologue && index.kind == SPVD_OPERAND_CONSTANT &&
                      count.kind == SPVD_OPERAND_CONSTANT && !is_late(path) && !search->fault,
        .first_word = g->rt->prologue.count,
    };
    spvd_id wanted = spvd_use(g->rt, index), length = spvd_use(g->rt, count), held = spvd_u32(b, 0);
    bytes.offset = first_offset(
        search, path, spvd_select(b, spvd_test(b, SpvOpULessThan, wanted, length), wanted, held));
    spvd_id stride = resource->row.arrayed ? stride_value(b, resource, path) : 0;
    if (resource->row.arrayed) {
        held = elements_held(g, &bytes, stride, length);
        bytes.is_inside = spvd_test(b, SpvOpULessThan, wanted, held);
    }
    if (stride)
        bytes.offset =
            spvd_math(b, SpvOpIAdd, bytes.offset, spvd_math(b, SpvOpIMul, wanted, stride));
    if (bytes.offset_bits % 4 != 0)
        fail_if(search, spvd_has_bits(b, bytes.offset, 3), SPVD_MISALIGNED_DESCRIPTOR);
    bytes.is_inside = spvd_and(b, bytes.is_inside, is_sound(search));
    return (struct located){ spvd_look_up_bytes(g->rt, &bytes), held };
}

static void check_alignment(struct search *search, spvd_id address)
{
    const struct spvd_request *request = search->g->request;
    const uint32_t alignment = search->resource->row.type == SPVD_DESCRIPTOR_UNIFORM_BUFFER
                                   ? request->uniform_alignment
                                   : request->storage_alignment;
    if (alignment > 1)
        fail_if(search, spvd_has_bits(search->g->b, address, alignment - 1),
                SPVD_MISALIGNED_BUFFER);
}

static spvd_id state_in_heap(struct search *search)
{
    struct spvd_guard *g = search->g;
    struct spvd_builder *b = g->b;
    const struct spvd_resource *resource = search->resource;
    if (!spvd_uses_heaps(g->request))
        return spvd_u32(b, spvd_state_sized(resource->binding->count));
    const struct spvd_bound_heap heap = spvd_load_heap(g->rt, resource->path->heap);
    spvd_id offset = spvd_math_k(
        b, SpvOpIAdd, spvd_load_data_word(g->rt, SPVD_IN_PUSH_DATA, resource->path->data_offset),
        resource->path->heap_offset);
    check_alignment(search, spvd_math(b, SpvOpIAdd, heap.start.low, offset));
    spvd_id state =
        state_of_size(b, spvd_math(b, SpvOpISub, heap.size, spvd_min(b, offset, heap.size)),
                      SPVD_STATE_OUT_OF_RANGE);
    return spvd_select(b, spvd_address_is_null(b, heap.start), spvd_u32(b, SPVD_STATE_UNLIMITED),
                       state);
}

/* A block in push data or in a record fits by its declaration, and a structure's address is in no
 * buffer of necessity. */
static spvd_id state_without_descriptor(struct search *search)
{
    struct spvd_guard *g = search->g;
    const struct spvd_heap_path *path = search->resource->path;
    struct spvd_address address;
    switch (search->resource->row.type == SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE
                ? SPVD_FROM_PIPELINE
                : path->source) {
    case SPVD_FROM_HEAP_DATA:
        return state_in_heap(search);
    case SPVD_FROM_PUSH_ADDRESS:
        address = spvd_load_data_address(g->rt, SPVD_IN_PUSH_DATA, path->data_offset);
        break;
    case SPVD_FROM_RECORD_ADDRESS:
        address = spvd_load_data_address(g->rt, SPVD_IN_SHADER_RECORD, path->data_offset);
        break;
    case SPVD_FROM_INDIRECT_ADDRESS:
        address = spvd_address_split(g->b, load_indirect(search, path, 8, spvd_u32(g->b, 0)));
        break;
    default:
        return spvd_u32(g->b, SPVD_STATE_UNLIMITED);
    }
    check_alignment(search, address.low);
    return state_of_address(g, address);
}

/* Takes NULL. */
static bool has_descriptor(const struct spvd_heap_path *path)
{
    return path && path->source < SPVD_FROM_PIPELINE && !spvd_is_data_source(path->source);
}

bool spvd_heaps_alone_decide(const struct spvd_module *module, const struct spvd_resource *resource)
{
    const struct spvd_heap_path *sampler = resource->sampler_path;
    return has_descriptor(resource->path) && !spvd_is_found_late(resource) &&
           offset_bits(module, resource, resource->path) % 4 == 0 &&
           (!has_descriptor(sampler) || offset_bits(module, resource, sampler) % 4 == 0);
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

static struct located find_element(struct search *search, struct spvd_operand index,
                                   struct spvd_operand count)
{
    struct spvd_guard *g = search->g;
    struct spvd_builder *b = g->b;
    const struct spvd_resource *resource = search->resource;
    if (!has_descriptor(resource->path)) {
        spvd_id state = state_without_descriptor(search), length = spvd_use(g->rt, count);
        spvd_id is_inside = spvd_test(b, SpvOpULessThan, spvd_use(g->rt, index), length);
        struct spvd_catalogued found = { spvd_u32(b, SPVD_ENTRY_UNKNOWN), 0,
                                         spvd_u32(b, UINT32_MAX) };
        found.state = spvd_select(b, is_inside, state, spvd_u32(b, SPVD_STATE_OUT_OF_RANGE));
        return (struct located){ found, length };
    }
    struct located element =
        find_descriptor(search, resource->path, class_of(resource), index, count);
    if (!has_descriptor(resource->sampler_path))
        return element;
    const struct located sampler =
        find_descriptor(search, resource->sampler_path, SPVD_DESCRIPTOR_SAMPLER, index, count);
    spvd_id is_worse = spvd_test(b, SpvOpULessThan, sampler.found.state, element.found.state);
    element.found.entry = spvd_select(b, is_worse, sampler.found.entry, element.found.entry);
    element.found.state = spvd_min(b, sampler.found.state, element.found.state);
    element.count = spvd_min(b, sampler.count, element.count);
    return element;
}

struct spvd_mapped_element spvd_find_mapped(struct spvd_guard *g,
                                            const struct spvd_resource *resource,
                                            struct spvd_operand index, struct spvd_operand count)
{
    struct spvd_builder *b = g->b;
    struct search search = { g, resource, 0 };
    const struct located located = find_element(&search, index, count);
    struct spvd_mapped_element element = { .found = located.found };
    spvd_id is_outside = spvd_test_k(b, SpvOpIEqual, located.found.state, SPVD_STATE_OUT_OF_RANGE);
    element.reported = spvd_select(b, is_outside, located.count, located.found.entry);
    spvd_id is_reached = is_sound(&search);
    if (is_reached) {
        element.found.state =
            spvd_select(b, is_reached, located.found.state, spvd_u32(b, SPVD_STATE_UNWRITTEN));
        element.reported = spvd_select(b, is_reached, element.reported, search.fault);
    }
    return element;
}
