#include "gpu.h"

#include "common/macros.h"

enum { SHARE_OF_THE_HEAP = 8 };

bool gpu_create_layouts(struct gpu *gpu)
{
    const struct device_commands *vk = &gpu->next;
    gpu->root_set = MIN(gpu->limits.maxBoundDescriptorSets, SPVD_MAX_SETS) - 1;
    gpu->merged_range =
        (VkPushConstantRange){ VK_SHADER_STAGE_ALL, 0, gpu->limits.maxPushConstantsSize & ~3U };
    VkPipelineLayoutCreateInfo push = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &gpu->merged_range,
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
    VkDevice handle = gpu->handle;
    return vk->CreateDescriptorSetLayout(handle, &empty, NULL, &gpu->empty_set_layout) >= 0 &&
           vk->CreateDescriptorSetLayout(handle, &root, NULL, &gpu->root_set_layout) >= 0 &&
           vk->CreatePipelineLayout(handle, &push, NULL, &gpu->push_layout) >= 0;
}

void gpu_destroy_layouts(const struct gpu *gpu)
{
    gpu->next.DestroyPipelineLayout(gpu->handle, gpu->push_layout, NULL);
    gpu->next.DestroyDescriptorSetLayout(gpu->handle, gpu->empty_set_layout, NULL);
    gpu->next.DestroyDescriptorSetLayout(gpu->handle, gpu->root_set_layout, NULL);
}

VkBuffer gpu_create_buffer(const struct gpu *gpu, VkDeviceSize size)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
        .sharingMode =
            gpu->family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = gpu->family_count,
        .pQueueFamilyIndices = gpu->families,
    };
    VkBuffer buffer;
    VkResult result = gpu->next.CreateBuffer(gpu->handle, &info, NULL, &buffer);
    return result == VK_SUCCESS ? buffer : VK_NULL_HANDLE;
}

VkDeviceMemory gpu_allocate(const struct gpu *gpu, VkDeviceSize size, uint32_t type)
{
    VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &flags,
        .allocationSize = size,
        .memoryTypeIndex = type,
    };
    VkDeviceMemory memory;
    VkResult result = gpu->next.AllocateMemory(gpu->handle, &info, NULL, &memory);
    return result == VK_SUCCESS ? memory : VK_NULL_HANDLE;
}

uint64_t gpu_buffer_address(const struct gpu *gpu, VkBuffer buffer)
{
    VkBufferDeviceAddressInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
        .buffer = buffer,
    };
    return gpu->next.GetBufferDeviceAddress(gpu->handle, &info);
}

static VkDeviceMemory allocate_for(const struct gpu *gpu, VkBuffer buffer, VkDeviceSize taken)
{
    const VkMemoryPropertyFlags unwanted =
        VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
    VkMemoryRequirements needs;
    gpu->next.GetBufferMemoryRequirements(gpu->handle, buffer, &needs);
    for (uint32_t i = 0; i < gpu->memory.memoryTypeCount; i++) {
        VkMemoryType type = gpu->memory.memoryTypes[i];
        if (needs.memoryTypeBits & 1U << i && !(type.propertyFlags & unwanted) &&
            type.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT &&
            taken + needs.size <= gpu->memory.memoryHeaps[type.heapIndex].size / SHARE_OF_THE_HEAP)
            return gpu_allocate(gpu, needs.size, i);
    }
    return VK_NULL_HANDLE;
}

bool gpu_create_local(const struct gpu *gpu, VkDeviceSize size, VkDeviceSize taken,
                      struct local_memory *out)
{
    *out = (struct local_memory){ .buffer = gpu_create_buffer(gpu, size) };
    if (!out->buffer || !(out->memory = allocate_for(gpu, out->buffer, taken)) ||
        gpu->next.BindBufferMemory(gpu->handle, out->buffer, out->memory, 0) < 0) {
        gpu_free_local(gpu, out);
        return false;
    }
    out->address = gpu_buffer_address(gpu, out->buffer);
    return true;
}

void gpu_free_local(const struct gpu *gpu, struct local_memory *local)
{
    if (local->buffer)
        gpu->next.DestroyBuffer(gpu->handle, local->buffer, NULL);
    if (local->memory)
        gpu->next.FreeMemory(gpu->handle, local->memory, NULL);
    *local = (struct local_memory){ 0 };
}

VkCommandBuffer gpu_begin_own_commands(const struct gpu *gpu, VkCommandPool *pool, uint32_t family)
{
    const struct device_commands *vk = &gpu->next;
    const VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = family,
    };
    if (!*pool && vk->CreateCommandPool(gpu->handle, &pool_info, NULL, pool) < 0)
        return VK_NULL_HANDLE;
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = *pool,
        .commandBufferCount = 1,
    };
    const VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
    };
    VkCommandBuffer commands;
    if (vk->AllocateCommandBuffers(gpu->handle, &info, &commands) < 0 ||
        gpu->set_loader_data(gpu->handle, commands) < 0 ||
        vk->BeginCommandBuffer(commands, &begin) < 0)
        return VK_NULL_HANDLE;
    return commands;
}

void gpu_record_barrier(const struct gpu *gpu, VkCommandBuffer commands, VkPipelineStageFlags from,
                        VkAccessFlags written, VkPipelineStageFlags to, VkAccessFlags access)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = written,
        .dstAccessMask = access,
    };
    gpu->next.CmdPipelineBarrier(commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}
