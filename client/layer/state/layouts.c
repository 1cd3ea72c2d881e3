#include "layouts.h"

#include "client/layer/core/hash.h"
#include "client/layer/vk/chain.h"
#include "common/macros.h"

static void add_counts(struct descriptor_counts *sum, const struct descriptor_counts *more)
{
    sum->storage_buffers += more->storage_buffers;
    sum->dynamic_storage_buffers += more->dynamic_storage_buffers;
    sum->dynamic_buffers += more->dynamic_buffers;
    sum->resources += more->resources;
}

/* The root is a dynamic storage buffer, so it counts against each of these. */
static bool has_room_for_one(const struct descriptor_counts *used,
                             const struct descriptor_counts *limit)
{
    return used->storage_buffers < limit->storage_buffers &&
           used->dynamic_storage_buffers < limit->dynamic_storage_buffers &&
           used->dynamic_buffers < limit->dynamic_buffers && used->resources < limit->resources;
}

static const char *why_no_last_set(struct state *state, const VkPipelineLayoutCreateInfo *info)
{
    const struct gpu *gpu = state->gpu;
    if (info->setLayoutCount > gpu->root_set)
        return "the layout uses every push constant and every set";
    if (info->flags & VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT)
        return "the layout uses every push constant, and independent sets";
    /* Colour attachments are among the fragment stage's resources. */
    struct descriptor_counts plain = { .resources = gpu->limits.maxColorAttachments }, all = plain;
    for (uint32_t i = 0; i < info->setLayoutCount; i++) {
        const struct set_layout *set = FIND(state, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        const struct set_interface *interface = set ? set->interface : NULL;
        if (!interface)
            continue;
        if (interface->is_for_buffers)
            return NO_ROOM_BESIDE("descriptor buffers");
        add_counts(&all, &interface->counts);
        if (!interface->updates_after_bind)
            add_counts(&plain, &interface->counts);
    }
    if (!has_room_for_one(&plain, &gpu->descriptor_limits) ||
        !has_room_for_one(&all, &gpu->after_bind_limits))
        return NO_ROOM_BESIDE("as many descriptors as the device allows");
    return NULL;
}

static bool add_last_set(const struct gpu *gpu, struct spvd_arena *arena,
                         VkPipelineLayoutCreateInfo *info)
{
    uint32_t last = gpu->root_set;
    VkDescriptorSetLayout *sets =
        copy_array(arena, info->pSetLayouts, info->setLayoutCount, last + 1 - info->setLayoutCount,
                   sizeof(VkDescriptorSetLayout));
    if (!sets)
        return false;
    for (uint32_t i = info->setLayoutCount; i <= last; i++)
        sets[i] = i < last ? gpu->empty_set_layout : gpu->root_set_layout;
    info->setLayoutCount = last + 1;
    info->pSetLayouts = sets;
    return true;
}

static void read_sets(struct state *state, struct layout *layout,
                      const VkPipelineLayoutCreateInfo *info)
{
    uint64_t key = info->pushConstantRangeCount +
                   (info->flags & VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT);
    for (uint32_t i = 0; i < MIN(info->setLayoutCount, SPVD_MAX_SETS); i++) {
        const struct set_layout *set = FIND(state, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        key = layout->set_keys[i] = hash_bytes(&(uint64_t){ set ? set->key : 0 }, sizeof(key), key);
        layout->has_descriptor_buffers |= set && set->interface->is_for_buffers;
        if (set && set->interface->binding_count > 0) {
            layout->interfaces.at[i] = set->interface;
            layout->interfaces.count = i + 1;
        }
    }
}

void layout_widen_push_ranges(const struct gpu *gpu, uint32_t *count,
                              const VkPushConstantRange **ranges)
{
    if (gpu->push_layout && (*count > 0 || !gpu->has_data_graphs)) {
        *count = 1;
        *ranges = &gpu->merged_range;
    }
}

static void read_push_ranges(struct layout *layout, const VkPipelineLayoutCreateInfo *info)
{
    for (uint32_t i = 0; i < info->pushConstantRangeCount; i++) {
        const VkPushConstantRange *range = &info->pPushConstantRanges[i];
        for (unsigned points = points_of_stages(range->stageFlags); points;)
            layout->push_words[take_bit(&points)] |= push_words(range->offset, range->size);
    }
}

/* The highest free one, from last down. */
static int32_t free_offset(uint64_t used_words, int32_t last)
{
    int32_t offset = last;
    while (offset >= 0 && used_words & push_words((uint32_t)offset, sizeof(uint64_t)))
        offset -= (int32_t)sizeof(uint64_t);
    return offset >= 0 ? offset : NO_ROOT_OFFSET;
}

static void place_root(struct state *state, struct layout *layout, struct spvd_arena *arena,
                       VkPipelineLayoutCreateInfo *info)
{
    const struct gpu *gpu = state->gpu;
    int32_t last = (int32_t)(gpu->merged_range.size - sizeof(uint64_t));
    bool has_last_bytes = true;
    for (size_t i = 0; i < POINT_COUNT; i++) {
        layout->root_offsets[i] = free_offset(layout->push_words[i], last);
        has_last_bytes &= layout->root_offsets[i] == last;
    }
    /* Other bytes are the last resort, since a shader's block may declare more than its range. */
    if (!has_last_bytes && !(layout->reason = why_no_last_set(state, info))) {
        layout->has_root_set = add_last_set(gpu, arena, info);
        layout->reason = layout->has_root_set ? NULL : "the layer ran out of memory";
    }
}

static void finish(void *object)
{
    const struct layout *layout = object;
    layout->gpu->next.DestroyPipelineLayout(layout->gpu->handle, layout_handle(layout), NULL);
}

struct layout *layout_plan(struct state *state, struct spvd_arena *arena,
                           VkPipelineLayoutCreateInfo *info)
{
    const struct gpu *gpu = state->gpu;
    struct layout *layout = object_new(OBJECT_PIPELINE_LAYOUT, sizeof(*layout), finish);
    if (!layout)
        return NULL;
    layout->gpu = gpu;
    layout->reason = "its layout could be a data graph's, which may have no push constants";
    for (size_t i = 0; i < POINT_COUNT; i++)
        layout->root_offsets[i] = NO_ROOT_OFFSET;
    read_push_ranges(layout, info);
    layout_widen_push_ranges(gpu, &info->pushConstantRangeCount, &info->pPushConstantRanges);
    if (info->pPushConstantRanges == &gpu->merged_range)
        place_root(state, layout, arena, info);
    read_sets(state, layout, info);
    return layout;
}

struct layout *layout_for_heaps(struct state *state)
{
    struct heap_layout {
        struct layout layout;
        struct set_interface interface;
    } *own = object_new(OBJECT_PIPELINE_LAYOUT, sizeof(*own), NULL);
    if (!own)
        return NULL;
    own->interface.is_mapped = true;
    own->layout.gpu = state->gpu;
    own->layout.uses_heaps = true;
    own->layout.interfaces = (struct layout_interface){ .count = 1, .at = { &own->interface } };
    for (size_t i = 0; i < POINT_COUNT; i++)
        own->layout.root_offsets[i] = (int32_t)state->gpu->heaps.root_offset;
    return &own->layout;
}

bool layout_interface_prepare(struct state *state, const struct layout_interface *interfaces)
{
    for (uint32_t i = 0; state->gpu->family_count > 0 && i < interfaces->count; i++)
        if (interfaces->at[i] && !interface_prepare(state, interfaces->at[i]))
            return false;
    return true;
}

void layout_interface_merge(struct layout_interface *all, const struct layout_interface *stage)
{
    for (uint32_t i = 0; i < stage->count; i++)
        if (i >= all->count || !all->at[i] || stage->used >> i & 1)
            all->at[i] = stage->at[i];
    all->count = MAX(all->count, stage->count);
    all->used |= stage->used;
}
