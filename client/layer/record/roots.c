#include "roots.h"

#include "client/layer/core/hash.h"
#include "client/layer/state/catalogue.h"

#include <spvd/heaps.h>
#include <string.h>

/* Of a span that starts with that many heaps, which are left without an address. */
static struct span start_root(const struct recorder *recorder, struct span span,
                              uint32_t heap_count)
{
    struct spvd_heap *heaps = span.bytes;
    for (uint32_t i = 0; i < heap_count; i++)
        heaps[i] = (struct spvd_heap){ .catalogue_order = CATALOGUE_ORDER };
    struct spvd_root *root = memcpy(heaps + heap_count, &recorder->common_root, SPVD_ROOT_SIZE(0));
    span = (struct span){ root, span.address + SPVD_HEAPS_SIZE(heap_count), span.chunk };
    root->self = span.address;
    root->counters = *recorder->counters;
    return span;
}

static void give_heap(struct spvd_root *root, uint32_t number, uint64_t address, uint64_t size)
{
    struct spvd_heap *heap = (void *)((char *)root - SPVD_HEAPS_SIZE(number + 1));
    heap->address = address;
    heap->size = (uint32_t)MIN(size, UINT32_MAX);
}

/* A set that is not bound, or does not fit the shaders' layout, passes every check. */
static void give_set(struct spvd_root *root, const struct bind_point *point, uint32_t index)
{
    const struct set_interface *interface = point->interfaces->at[index];
    const struct set_binding *set = &point->sets[index];
    const bool is_known = bind_point_knows_set(point, index);
    root->sets[index] = is_known && !interface->is_mapped ? set->address
                        : interface                       ? interface->unchecked_states
                                                          : 0;
    if (is_known && interface->is_mapped)
        give_heap(root, index, set->address, set->size);
    if (is_known || !interface || interface->opaque ||
        interface->extras->path.source == SPVD_FROM_PIPELINE)
        return;
    for (uint32_t i = 0; i < point->executable_count; i++)
        if (point->executables[i])
            executable_count_unknown_set(point->executables[i], index);
}

/* A heap that is not bound is taken for an empty one, at an address that is never read. */
static void give_heaps(struct spvd_root *root, const struct heap_bindings *bindings,
                       const struct bind_point *point)
{
    root->sets[0] = point->interfaces->at[0]->unchecked_states;
    for (uint32_t i = 0; i < HEAP_COUNT; i++) {
        const VkDeviceAddressRangeEXT range = bindings->heaps[i].heapRange;
        give_heap(root, i, range.address ? range.address : SPVD_BLOCK_ALIGNMENT, range.size);
    }
}

/* The states too, as SPVD_REQUEST_OFF_BY_STATES asks. */
static void disable_checks(struct spvd_root *root, const struct layout_interface *interfaces)
{
    root->disabled = UINT32_MAX;
    for (uint32_t i = 0; i < interfaces->count; i++)
        root->sets[i] = interfaces->at[i] ? interfaces->at[i]->unchecked_states : 0;
}

struct span root_create(struct command_buffer *commands, const struct bind_point *point,
                        bool is_checked)
{
    const struct layout *layout = point->executable->layout;
    const uint32_t set_count = point->interfaces->count;
    const uint32_t heap_count = layout->uses_heaps ? HEAP_COUNT
                                : layout->gpu->buffers.are_enabled && !layout->has_root_set
                                    ? set_count
                                    : 0;
    size_t alignment = SPVD_BLOCK_ALIGNMENT;
    if (layout->has_root_set)
        alignment = MAX(alignment, (size_t)layout->gpu->limits.minStorageBufferOffsetAlignment);
    struct recording *recording = command_buffer_recording(commands);
    struct span span =
        recording
            ? recording_allocate(recording, SPVD_HEAPS_SIZE(heap_count) + SPVD_ROOT_SIZE(set_count),
                                 alignment)
            : (struct span){ 0 };
    if (!span.bytes)
        return span;
    span = start_root(commands->recorder, span, heap_count);
    if (!is_checked)
        disable_checks(span.bytes, point->interfaces);
    else if (layout->uses_heaps)
        give_heaps(span.bytes, &commands->bindings.heaps, point);
    else
        for (uint32_t i = 0; i < set_count; i++)
            give_set(span.bytes, point, i);
    return span;
}

struct span root_find_disabled(struct recorder *recorder, const struct layout_interface *interfaces)
{
    const size_t heaps = SPVD_HEAPS_SIZE(SPVD_MAX_SETS);
    struct spvd_root wanted;
    disable_checks(&wanted, interfaces);
    uint64_t key = hash_bytes(wanted.sets, interfaces->count * sizeof(*wanted.sets), 0);
    struct block *block = table_find(&recorder->disabled_roots, key);
    if (!block &&
        (block = heap_alloc(&recorder->state->inputs, heaps + sizeof(struct spvd_root)))) {
        const struct span whole = { block->bytes, block->address, block->chunk };
        disable_checks(start_root(recorder, whole, SPVD_MAX_SETS).bytes, interfaces);
        block = table_add(&recorder->disabled_roots, key, block);
    }
    return block ? (struct span){ block->bytes + heaps, block->address + heaps, block->chunk }
                 : (struct span){ 0 };
}
