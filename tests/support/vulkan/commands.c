#include "tests/support/vulkan/gpu.h"

VkCommandPool gpu_command_pool(struct gpu *gpu, VkCommandPoolCreateFlags flags)
{
    VkCommandPoolCreateInfo info = { VK_TYPE(COMMAND_POOL_CREATE_INFO), .flags = flags,
                                     .queueFamilyIndex = gpu->queue_family };
    VkCommandPool pool;
    GPU_CREATE(gpu, CommandPool, &info, &pool);
    return pool;
}

VkCommandBuffer gpu_allocate_commands(struct gpu *gpu, VkCommandPool pool,
                                      VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = { VK_TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool,
                                         .level = level, .commandBufferCount = 1 };
    VkCommandBuffer commands;
    VK_MUST(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    return commands;
}

void gpu_begin_commands(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    const VkCommandBufferInheritanceInfo nothing = { VK_TYPE(COMMAND_BUFFER_INHERITANCE_INFO) };
    VkCommandBufferBeginInfo info = { VK_TYPE(COMMAND_BUFFER_BEGIN_INFO), .flags = usage,
                                      .pInheritanceInfo = &nothing };
    VK_MUST(vkBeginCommandBuffer(commands, &info));
}

VkCommandBuffer gpu_begin(struct gpu *gpu)
{
    VkCommandBuffer commands =
        gpu_allocate_commands(gpu, gpu_command_pool(gpu, 0), VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    gpu_begin_commands(commands, 0);
    return commands;
}

void gpu_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {
        VK_TYPE(MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask =
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void gpu_submit(VkQueue queue, VkCommandBuffer commands, VkFence fence)
{
    VkSubmitInfo info = { VK_TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                          .pCommandBuffers = &commands };
    VK_MUST(vkQueueSubmit(queue, 1, &info, fence));
}

void gpu_submit_and_wait(struct gpu *gpu, VkCommandBuffer commands)
{
    gpu_barrier(commands);
    VK_MUST(vkEndCommandBuffer(commands));
    gpu_submit(gpu->queue, commands, VK_NULL_HANDLE);
    VK_MUST(vkQueueWaitIdle(gpu->queue));
}
