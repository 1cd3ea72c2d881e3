/* Layouts, pools, sets and their updates. Finished work is read before a set changes, so that its
 * reports name what the set held. */
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "handles.h"

#include <string.h>

VkResult hook_CreateDescriptorSetLayout(VkDevice handle,
                                        const VkDescriptorSetLayoutCreateInfo *info,
                                        const VkAllocationCallbacks *allocator,
                                        VkDescriptorSetLayout *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateDescriptorSetLayout(handle, info, allocator, out);
    if (result != VK_SUCCESS || set_layout_add(&device->state, *out, info))
        return result;
    device->gpu.next.DestroyDescriptorSetLayout(handle, *out, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult hook_CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
    (void)allocator; /* see pins.h */
    struct device *device = device_of(handle);
    count_unknown_parts("a pipeline layout", info->pNext,
                        info->flags & ~KNOWN_PIPELINE_LAYOUT_FLAGS);
    struct spvd_arena arena = CALL_ARENA;
    VkPipelineLayoutCreateInfo roomier = *info;
    struct layout *layout = layout_plan(&device->state, &arena, &roomier);
    VkResult result = layout ? device->gpu.next.CreatePipelineLayout(handle, &roomier, NULL, out)
                             : VK_ERROR_OUT_OF_HOST_MEMORY;
    spvd_arena_free(&arena);
    if (result != VK_SUCCESS) {
        object_release(layout);
        return result;
    }
    return state_add(&device->state, layout, KEY(*out)) ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult hook_CreateDescriptorPool(VkDevice handle, const VkDescriptorPoolCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDescriptorPool *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateDescriptorPool(handle, info, allocator, out);
    if (result == VK_SUCCESS)
        set_pool_add(&device->state, *out,
                     info->flags & VK_DESCRIPTOR_POOL_CREATE_HOST_ONLY_BIT_EXT);
    return result;
}

VkResult hook_ResetDescriptorPool(VkDevice handle, VkDescriptorPool pool,
                                  VkDescriptorPoolResetFlags flags)
{
    struct device *device = device_of(handle);
    work_poll(&device->work);
    pthread_mutex_lock(&device->state.lock);
    set_pool_reset(FIND(&device->state, OBJECT_SET_POOL, pool));
    pthread_mutex_unlock(&device->state.lock);
    return device->gpu.next.ResetDescriptorPool(handle, pool, flags);
}

VkResult hook_AllocateDescriptorSets(VkDevice handle, const VkDescriptorSetAllocateInfo *info,
                                     VkDescriptorSet *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.AllocateDescriptorSets(handle, info, out);
    struct set_pool *pool = FIND(&device->state, OBJECT_SET_POOL, info->descriptorPool);

    if (result != VK_SUCCESS || !pool || !recorder_is_prepared(&device->recorder))
        return result;
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *counts = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    for (uint32_t i = 0; i < info->descriptorSetCount; i++)
        set_add(pool, out[i], FIND(&device->state, OBJECT_SET_LAYOUT, info->pSetLayouts[i]),
                counts && i < counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0);
    return VK_SUCCESS;
}

VkResult hook_FreeDescriptorSets(VkDevice handle, VkDescriptorPool pool, uint32_t count,
                                 const VkDescriptorSet *sets)
{
    struct device *device = device_of(handle);
    work_poll(&device->work);
    for (uint32_t i = 0; i < count; i++)
        state_forget(&device->state, OBJECT_SET, KEY(sets[i]));
    return device->gpu.next.FreeDescriptorSets(handle, pool, count, sets);
}

void hook_UpdateDescriptorSets(VkDevice handle, uint32_t write_count,
                               const VkWriteDescriptorSet *writes, uint32_t copy_count,
                               const VkCopyDescriptorSet *copies)
{
    struct device *device = device_of(handle);
    struct update_target target;
    work_poll(&device->work);
    device->gpu.next.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
    pthread_mutex_lock(&device->state.lock);
    for (uint32_t i = 0; i < write_count; i++)
        if (update_target_of_set(&device->state, writes[i].dstSet, &target))
            apply_write(&target, &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        if (update_target_of_set(&device->state, copies[i].dstSet, &target))
            apply_copy(&target, &copies[i]);
    pthread_mutex_unlock(&device->state.lock);
}

void hook_UpdateDescriptorSetWithTemplate(VkDevice handle, VkDescriptorSet set,
                                          VkDescriptorUpdateTemplate template, const void *data)
{
    struct device *device = device_of(handle);
    const struct update_template *own = FIND(&device->state, OBJECT_TEMPLATE, template);
    struct update_target target;
    work_poll(&device->work);
    device->gpu.next.UpdateDescriptorSetWithTemplate(handle, set, template, data);
    pthread_mutex_lock(&device->state.lock);
    if (own && update_target_of_set(&device->state, set, &target))
        apply_template(&target, own, data);
    pthread_mutex_unlock(&device->state.lock);
}

VkResult hook_CreateDescriptorUpdateTemplate(VkDevice handle,
                                             const VkDescriptorUpdateTemplateCreateInfo *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkDescriptorUpdateTemplate *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateDescriptorUpdateTemplate(handle, info, allocator, out);
    if (result != VK_SUCCESS)
        return result;
    size_t size = info->descriptorUpdateEntryCount * sizeof(VkDescriptorUpdateTemplateEntry);
    struct update_template *template = object_new(OBJECT_TEMPLATE, sizeof(*template) + size, NULL);
    if (template) {
        template->bind_point = info->pipelineBindPoint;
        template->entry_count = info->descriptorUpdateEntryCount;
        if (size)
            memcpy(template->entries, info->pDescriptorUpdateEntries, size);
    }
    if (state_add(&device->state, template, KEY(*out)))
        return VK_SUCCESS;
    device->gpu.next.DestroyDescriptorUpdateTemplate(handle, *out, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* The program may then write its descriptors by itself, so nothing is known of them any more. */
void hook_GetDescriptorSetHostMappingVALVE(VkDevice handle, VkDescriptorSet set, void **out)
{
    struct device *device = device_of(handle);
    pthread_mutex_lock(&device->state.lock);
    set_lose_track(FIND(&device->state, OBJECT_SET, set));
    pthread_mutex_unlock(&device->state.lock);
    device->gpu.next.GetDescriptorSetHostMappingVALVE(handle, set, out);
}
