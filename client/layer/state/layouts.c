#include "layouts.h"

#include "client/layer/core/hash.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "common/macros.h"

#include <stdlib.h>

uint32_t root_set_index(const struct device *device)
{
    return MIN(device->limits.maxBoundDescriptorSets, SPVD_MAX_SETS) - 1;
}

bool layouts_init(struct device *device)
{
    const struct device_commands *vk = &device->next;
    device->merged_range =
        (VkPushConstantRange){ VK_SHADER_STAGE_ALL, 0, device->limits.maxPushConstantsSize & ~3U };
    VkPipelineLayoutCreateInfo push = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &device->merged_range,
    };
    VkDescriptorSetLayoutCreateInfo empty = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
    };
    VkDescriptorSetLayoutCreateInfo root = empty;
    root.bindingCount = 1;
    root.pBindings = &(VkDescriptorSetLayoutBinding){
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC,
        .descriptorCount = 1,
        .stageFlags = VK_SHADER_STAGE_ALL,
    };
    VkDevice handle = device->handle;
    return vk->CreateDescriptorSetLayout(handle, &empty, NULL, &device->empty_set_layout) >= 0 &&
           vk->CreateDescriptorSetLayout(handle, &root, NULL, &device->root_set_layout) >= 0 &&
           vk->CreatePipelineLayout(handle, &push, NULL, &device->push_root_layout) >= 0;
}

void layouts_finish(struct device *device)
{
    if (!device->handle)
        return;
    device->next.DestroyPipelineLayout(device->handle, device->push_root_layout, NULL);
    device->next.DestroyDescriptorSetLayout(device->handle, device->empty_set_layout, NULL);
    device->next.DestroyDescriptorSetLayout(device->handle, device->root_set_layout, NULL);
}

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

static const char *why_no_last_set(struct device *device, const VkPipelineLayoutCreateInfo *info)
{
    if (info->setLayoutCount > root_set_index(device))
        return "the layout uses every push constant and every set";
    if (info->flags & VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT)
        return "the layout uses every push constant, and independent sets";
    /* Colour attachments are among the fragment stage's resources. */
    struct descriptor_counts plain = { .resources = device->limits.maxColorAttachments },
                             all = plain;
    for (uint32_t i = 0; i < info->setLayoutCount; i++) {
        const struct set_layout *set = FIND(device, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        const struct set_interface *interface = set ? set->interface : NULL;
        if (!interface)
            continue;
        if (interface->opaque)
            return NO_ROOM_BESIDE("descriptor buffers");
        add_counts(&all, &interface->counts);
        if (!interface->updates_after_bind)
            add_counts(&plain, &interface->counts);
    }
    if (!has_room_for_one(&plain, &device->descriptor_limits) ||
        !has_room_for_one(&all, &device->after_bind_limits))
        return NO_ROOM_BESIDE("as many descriptors as the device allows");
    return NULL;
}

static bool add_last_set(struct device *device, struct spvd_arena *arena,
                         VkPipelineLayoutCreateInfo *info)
{
    uint32_t last = root_set_index(device);
    VkDescriptorSetLayout *sets =
        copy_array(arena, info->pSetLayouts, info->setLayoutCount, last + 1 - info->setLayoutCount,
                   sizeof(VkDescriptorSetLayout));
    if (!sets)
        return false;
    for (uint32_t i = info->setLayoutCount; i <= last; i++)
        sets[i] = i < last ? device->empty_set_layout : device->root_set_layout;
    info->setLayoutCount = last + 1;
    info->pSetLayouts = sets;
    return true;
}

static void read_sets(struct layout *layout, const VkPipelineLayoutCreateInfo *info)
{
    uint64_t key = info->pushConstantRangeCount +
                   (info->flags & VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT);
    for (uint32_t i = 0; i < MIN(info->setLayoutCount, SPVD_MAX_SETS); i++) {
        const struct set_layout *set =
            FIND(layout->device, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        key = layout->set_keys[i] = hash_bytes(&(uint64_t){ set ? set->key : 0 }, sizeof(key), key);
        layout->has_descriptor_buffers |= set && set->interface->opaque;
        if (set && set->interface->binding_count > 0) {
            layout->interfaces.at[i] = set->interface;
            layout->interfaces.count = i + 1;
        }
    }
}

void layout_widen_push_ranges(struct device *device, uint32_t *count,
                              const VkPushConstantRange **ranges)
{
    if (device->push_root_layout && (*count > 0 || !device->has_data_graphs)) {
        *count = 1;
        *ranges = &device->merged_range;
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

static void place_root(struct layout *layout, struct spvd_arena *arena,
                       VkPipelineLayoutCreateInfo *info)
{
    struct device *device = layout->device;
    int32_t last = (int32_t)(device->merged_range.size - sizeof(uint64_t));
    bool has_last_bytes = true;
    for (size_t i = 0; i < POINT_COUNT; i++) {
        layout->root_offsets[i] = free_offset(layout->push_words[i], last);
        has_last_bytes &= layout->root_offsets[i] == last;
    }
    /* Other bytes are the last resort, since a shader's block may declare more than its range. */
    if (!has_last_bytes && !(layout->reason = why_no_last_set(device, info))) {
        layout->has_root_set = add_last_set(device, arena, info);
        layout->reason = "the layer ran out of memory";
    }
}

struct layout *layout_plan(struct device *device, struct spvd_arena *arena,
                           VkPipelineLayoutCreateInfo *info)
{
    struct layout *layout = malloc(sizeof(*layout));
    if (!layout)
        return NULL;
    *layout = (struct layout){
        .references = 1,
        .device = device,
        .root_offsets = { NO_ROOT_OFFSET, NO_ROOT_OFFSET, NO_ROOT_OFFSET },
        .reason = "its layout could be a data graph's, which may have no push constants",
    };
    read_push_ranges(layout, info);
    layout_widen_push_ranges(device, &info->pushConstantRangeCount, &info->pPushConstantRanges);
    if (info->pPushConstantRanges == &device->merged_range)
        place_root(layout, arena, info);
    read_sets(layout, info);
    return layout;
}

struct layout *layout_acquire(struct layout *layout)
{
    if (layout)
        layout->references++;
    return layout;
}

void layout_release(void *layout)
{
    struct layout *own = layout;
    if (own && --own->references == 0) {
        own->device->next.DestroyPipelineLayout(own->device->handle, own->handle, NULL);
        free(own);
    }
}

bool layout_interface_prepare(struct device *device, const struct layout_interface *interfaces)
{
    /* A device without queues only compiles, and may have no memory. */
    for (uint32_t i = 0; device->family_count > 0 && i < interfaces->count; i++)
        if (interfaces->at[i] && !interface_prepare(device, interfaces->at[i]))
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

/* The layout may outlive its destruction, and the program's allocator need not. */
static VkResult CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
    (void)allocator;
    struct device *device = device_of(handle);
    count_unknown_parts("a pipeline layout", info->pNext,
                        info->flags & ~KNOWN_PIPELINE_LAYOUT_FLAGS);
    struct spvd_arena arena = CALL_ARENA;
    VkPipelineLayoutCreateInfo roomier = *info;
    struct layout *layout = layout_plan(device, &arena, &roomier);
    VkResult result = layout ? device->next.CreatePipelineLayout(handle, &roomier, NULL, out)
                             : VK_ERROR_OUT_OF_HOST_MEMORY;
    spvd_arena_free(&arena);
    if (result != VK_SUCCESS) {
        free(layout);
        return result;
    }
    layout->handle = *out;
    return device_keep(device, OBJECT_PIPELINE_LAYOUT, KEY(*out), layout, layout_release)
               ? VK_SUCCESS
               : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void DestroyPipelineLayout(VkDevice handle, VkPipelineLayout layout,
                                  const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    layout_release(TAKE(device_of(handle), OBJECT_PIPELINE_LAYOUT, layout));
}

const struct hook layout_hooks[] = {
    HOOK(CreatePipelineLayout),
    HOOK(DestroyPipelineLayout),
    { 0 },
};
