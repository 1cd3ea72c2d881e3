#include <string.h>

#include "tests/support/vulkan/gpu.h"

/* The most that a shader binding table, an acceleration structure or our scratch block asks for. */
#define BUFFER_ALIGNMENT 256

VkDeviceMemory gpu_allocate(struct gpu *gpu, VkMemoryRequirements needs,
                            VkMemoryPropertyFlags wanted)
{
    VkMemoryAllocateFlagsInfo flags = { VK_TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT };
    VkMemoryAllocateInfo info = { VK_TYPE(MEMORY_ALLOCATE_INFO),
                                  .pNext = gpu->has_addresses ? &flags : NULL,
                                  .allocationSize = needs.size };
    VkPhysicalDeviceMemoryProperties has;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &has);
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (has.memoryTypes[info.memoryTypeIndex].propertyFlags & wanted) != wanted)
        if (++info.memoryTypeIndex == has.memoryTypeCount)
            test_fail("no memory type fits");
    VkDeviceMemory memory;
    VK_MUST(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    gpu_own(gpu, "vkFreeMemory", (uint64_t)memory);
    return memory;
}

VkBuffer gpu_unbound_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage,
                            VkMemoryRequirements *needs)
{
    VkBufferCreateInfo info = {
        VK_TYPE(BUFFER_CREATE_INFO),
        .size = size,
        .usage = usage | (gpu->has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
    };
    VkBuffer buffer;
    GPU_CREATE(gpu, Buffer, &info, &buffer);
    vkGetBufferMemoryRequirements(gpu->device, buffer, needs);
    return buffer;
}

void gpu_bind_buffer(struct gpu *gpu, struct gpu_buffer *buffer, size_t offset)
{
    VK_MUST(vkBindBufferMemory(gpu->device, buffer->handle, buffer->memory, offset));
    VkBufferDeviceAddressInfo info = { VK_TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                       .buffer = buffer->handle };
    buffer->address = gpu->has_addresses ? vkGetBufferDeviceAddress(gpu->device, &info) : 0;
}

static struct gpu_buffer aligned_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage,
                                        size_t alignment)
{
    VkMemoryRequirements needs;
    struct gpu_buffer buffer = { .handle = gpu_unbound_buffer(gpu, size, usage, &needs) };
    needs.size += alignment;
    buffer.memory = gpu_allocate(gpu, needs, GPU_MAPPABLE);
    gpu_bind_buffer(gpu, &buffer, 0);

    /* An address is known only once the buffer is bound, and a binding is for life. */
    size_t shift = alignment ? (size_t)((0 - buffer.address) % alignment) : 0;
    if (shift != 0) {
        buffer.handle = gpu_unbound_buffer(gpu, size, usage, &needs);
        gpu_bind_buffer(gpu, &buffer, shift);
    }
    void *mapped;
    VK_MUST(vkMapMemory(gpu->device, buffer.memory, shift, size, 0, &mapped));
    buffer.bytes = memset(mapped, 0, size);
    return buffer;
}

struct gpu_buffer gpu_mapped_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage)
{
    return aligned_buffer(gpu, size, usage, 0);
}

struct gpu_buffer gpu_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage)
{
    return aligned_buffer(gpu, size, usage, BUFFER_ALIGNMENT);
}

VkImageCreateInfo gpu_image_info(VkFormat format, VkExtent2D extent, VkImageUsageFlags usage)
{
    return (VkImageCreateInfo){
        VK_TYPE(IMAGE_CREATE_INFO),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = { extent.width, extent.height, 1 },
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage,
    };
}

VkImage gpu_image(struct gpu *gpu, const VkImageCreateInfo *info)
{
    VkImage image;
    GPU_CREATE(gpu, Image, info, &image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image, &needs);
    VkDeviceMemory memory = gpu_allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VK_MUST(vkBindImageMemory(gpu->device, image, memory, 0));
    return image;
}

static VkImageSubresourceRange everything(VkImageAspectFlags aspect)
{
    return (VkImageSubresourceRange){ aspect, 0, VK_REMAINING_MIP_LEVELS, 0,
                                      VK_REMAINING_ARRAY_LAYERS };
}

VkImageViewCreateInfo gpu_view_info(VkImage image, VkImageViewType type, VkFormat format,
                                    VkImageAspectFlags aspect)
{
    return (VkImageViewCreateInfo){ VK_TYPE(IMAGE_VIEW_CREATE_INFO), .image = image,
                                    .viewType = type, .format = format,
                                    .subresourceRange = everything(aspect) };
}

VkImageView gpu_view(struct gpu *gpu, VkImage image, VkImageViewType type, VkFormat format,
                     VkImageAspectFlags aspect)
{
    VkImageViewCreateInfo info = gpu_view_info(image, type, format, aspect);
    VkImageView view;
    GPU_CREATE(gpu, ImageView, &info, &view);
    return view;
}

void gpu_change_layout(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                       VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        VK_TYPE(IMAGE_MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .image = image,
        .subresourceRange = everything(aspect),
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}
