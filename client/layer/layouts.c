#include "layouts.h"

#include "chain.h"
#include "common/macros.h"
#include "hash.h"

#include <stdlib.h>

static const char no_room_beside_buffers[] =
    "the layout uses every push constant, and descriptor buffers";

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

static bool leaves_push_room(const struct device *device, const VkPipelineLayoutCreateInfo *info)
{
    for (uint32_t i = 0; i < info->pushConstantRangeCount; i++) {
        const VkPushConstantRange *range = &info->pPushConstantRanges[i];
        if (range->offset + range->size > root_push_offset(device))
            return false;
    }
    return true;
}

static const char *why_no_last_set(struct device *device, const VkPipelineLayoutCreateInfo *info)
{
    if (info->setLayoutCount > root_set_index(device))
        return "the layout uses every push constant and every set";
    if (info->flags & VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT)
        return "the layout uses every push constant, and independent sets";
    uint32_t storage = 0, dynamic = 0;
    for (uint32_t i = 0; i < info->setLayoutCount; i++) {
        const struct shape *shape = FIND(device, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        if (shape && shape->opaque)
            return no_room_beside_buffers;
        storage += shape ? shape->storage_buffers : 0;
        dynamic += shape ? shape->dynamic_storage_buffers : 0;
    }
    if (storage >= device->limits.maxPerStageDescriptorStorageBuffers ||
        dynamic >= device->limits.maxDescriptorSetStorageBuffersDynamic)
        return "the layout uses every push constant and every storage buffer";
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

void layout_plan(struct device *device, struct spvd_arena *arena, VkPipelineLayoutCreateInfo *info,
                 struct layout *out)
{
    *out = (struct layout){ .reason = device->unchecked_reason };
    if (!device->scratch)
        return;
    for (uint32_t i = 0; i < MIN(info->setLayoutCount, SPVD_MAX_SETS); i++) {
        struct shape *shape = FIND(device, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        if (shape && shape->binding_count > 0) {
            out->shapes[i] = shape;
            out->set_count = i + 1;
        }
    }
    if (leaves_push_room(device, info)) {
        out->place = ROOT_IN_PUSH_CONSTANTS;
        info->pushConstantRangeCount = 1;
        info->pPushConstantRanges = &device->merged_range;
    } else if (!(out->reason = why_no_last_set(device, info))) {
        out->twin = add_last_set(device, arena, info);
        if (out->twin)
            out->place = ROOT_IN_LAST_SET;
        else
            out->reason = "the layer ran out of memory";
    }
    identify(info, out);
}

void layout_forbid_sets(struct layout *layout)
{
    if (layout->place != ROOT_IN_LAST_SET)
        return;
    layout_release(layout);
    layout->place = ROOT_NOWHERE;
    layout->reason = no_room_beside_buffers;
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
