#include "layouts.h"

#include "chain.h"
#include "common/macros.h"
#include "hash.h"
#include "unchecked.h"

#include <stdlib.h>

uint32_t root_push_offset(const struct device *device)
{
    return device->merged_range.size - (uint32_t)sizeof(uint64_t);
}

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
    return vk->CreatePipelineLayout(handle, &push, NULL, &device->push_root_layout) >= 0 &&
           vk->CreateDescriptorSetLayout(handle, &empty, NULL, &device->empty_set_layout) >= 0 &&
           vk->CreateDescriptorSetLayout(handle, &root, NULL, &device->root_set_layout) >= 0;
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
        const struct shape *shape = FIND(device, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        if (!shape)
            continue;
        if (shape->opaque)
            return NO_ROOM_BESIDE("descriptor buffers");
        add_counts(&all, &shape->counts);
        if (!shape->updates_after_bind)
            add_counts(&plain, &shape->counts);
    }
    if (!has_room_for_one(&plain, &device->descriptor_limits) ||
        !has_room_for_one(&all, &device->after_bind_limits))
        return NO_ROOM_BESIDE("as many descriptors as the device allows");
    return NULL;
}

static struct twin *add_last_set(struct device *device, struct spvd_arena *arena,
                                 VkPipelineLayoutCreateInfo *info)
{
    uint32_t last = root_set_index(device);
    VkDescriptorSetLayout *sets =
        copy_array(arena, info->pSetLayouts, info->setLayoutCount, last + 1 - info->setLayoutCount,
                   sizeof(VkDescriptorSetLayout));
    struct twin *twin = sets ? malloc(sizeof(*twin)) : NULL;
    if (!twin)
        return NULL;
    for (uint32_t i = info->setLayoutCount; i < last; i++)
        sets[i] = device->empty_set_layout;
    sets[last] = device->root_set_layout;
    VkPipelineLayoutCreateInfo longer = *info;
    longer.setLayoutCount = last + 1;
    longer.pSetLayouts = sets;
    *twin = (struct twin){ .device = device, .references = 1 };
    if (device->next.CreatePipelineLayout(device->handle, &longer, NULL, &twin->handle) < 0) {
        free(twin);
        return NULL;
    }
    *info = longer;
    return twin;
}

static void identify(const VkPipelineLayoutCreateInfo *info, struct layout *layout)
{
    uint64_t hash = 1;
    for (uint32_t i = 0; i < info->pushConstantRangeCount; i++)
        hash += hash_bytes(&info->pPushConstantRanges[i], sizeof(VkPushConstantRange), 0);
    layout->push_identity = hash;
    if (info->flags & VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT)
        return;
    for (uint32_t i = 0; i < layout->set_count; i++)
        hash = layout->set_identities[i] = hash_bytes(&layout->shapes[i], sizeof(void *), hash);
}

void layout_widen_push_ranges(struct device *device, uint32_t *count,
                              const VkPushConstantRange **ranges)
{
    if (!device->push_root_layout || (*count == 0 && device->has_data_graphs))
        return;
    for (uint32_t i = 0; i < *count; i++)
        if ((*ranges)[i].offset + (*ranges)[i].size > root_push_offset(device))
            return;
    *count = 1;
    *ranges = &device->merged_range;
}

void layout_plan(struct device *device, struct spvd_arena *arena, VkPipelineLayoutCreateInfo *info,
                 struct layout *out)
{
    *out = (struct layout){ .reason = device->unchecked_reason };
    if (!device->push_root_layout)
        return;
    for (uint32_t i = 0; i < MIN(info->setLayoutCount, SPVD_MAX_SETS); i++) {
        struct shape *shape = FIND(device, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        if (shape && shape->binding_count > 0) {
            out->shapes[i] = shape;
            out->set_count = i + 1;
        }
    }
    layout_widen_push_ranges(device, &info->pushConstantRangeCount, &info->pPushConstantRanges);
    if (info->pPushConstantRanges == &device->merged_range) {
        out->place = ROOT_IN_PUSH_CONSTANTS;
    } else if (info->pushConstantRangeCount == 0) {
        out->reason = "its layout could be a data graph's, which may have no push constants";
    } else if (!(out->reason = why_no_last_set(device, info))) {
        out->twin = add_last_set(device, arena, info);
        if (out->twin)
            out->place = ROOT_IN_LAST_SET;
        else
            out->reason = "the layer ran out of memory";
    }
    identify(info, out);
}

bool layout_prepare(struct device *device, const struct layout *layout)
{
    /* A device without queues only compiles, and may have no memory. */
    for (uint32_t set = 0; device->family_count > 0 && set < layout->set_count; set++)
        if (layout->shapes[set] && !shape_prepare(device, layout->shapes[set]))
            return false;
    return true;
}

void layout_forbid_sets(struct layout *layout, const char *reason)
{
    if (layout->place != ROOT_IN_LAST_SET)
        return;
    layout_release(layout);
    layout->place = ROOT_NOWHERE;
    layout->reason = reason;
}

void layout_copy(struct layout *to, const struct layout *from)
{
    *to = *from;
    if (to->twin)
        to->twin->references++;
}

void layout_release(struct layout *layout)
{
    struct twin *twin = layout->twin;
    layout->twin = NULL;
    if (twin && --twin->references == 0) {
        twin->device->next.DestroyPipelineLayout(twin->device->handle, twin->handle, NULL);
        free(twin);
    }
}

void layout_free(void *layout)
{
    if (layout)
        layout_release(layout);
    free(layout);
}

static VkResult CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
    struct device *device = device_of(handle);
    struct layout *layout = malloc(sizeof(*layout));
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    struct spvd_arena arena = CALL_ARENA;
    count_unknown_parts("a pipeline layout", info->pNext,
                        info->flags & ~KNOWN_PIPELINE_LAYOUT_FLAGS);
    VkPipelineLayoutCreateInfo roomier = *info;
    layout_plan(device, &arena, &roomier, layout);
    VkResult result = device->next.CreatePipelineLayout(handle, &roomier, allocator, out);
    spvd_arena_free(&arena);
    if (result != VK_SUCCESS) {
        layout_free(layout);
    } else if (!device_keep(device, OBJECT_PIPELINE_LAYOUT, KEY(*out), layout, layout_free)) {
        device->next.DestroyPipelineLayout(handle, *out, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return result;
}

static void DestroyPipelineLayout(VkDevice handle, VkPipelineLayout layout,
                                  const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    layout_free(TAKE(device, OBJECT_PIPELINE_LAYOUT, layout));
    device->next.DestroyPipelineLayout(handle, layout, allocator);
}

const struct hook layout_hooks[] = {
    HOOK(CreatePipelineLayout),
    HOOK(DestroyPipelineLayout),
    { 0 },
};
