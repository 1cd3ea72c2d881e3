/* Buffers and images in the device's own memory, and the copies to and from them. */
#include <string.h>

#include "bench/workload/workload.h"

#define TRANSFERS (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define TEXEL_SIZE 4

uint32_t random_below(uint32_t *state, uint32_t limit)
{
    *state = *state * 1664525 + 1013904223;
    return (uint32_t)((uint64_t)*state * limit >> 32);
}

VkDeviceMemory allocate_local(struct gpu *gpu, VkMemoryRequirements needs)
{
    VkMemoryAllocateFlagsInfo flags = { VK_TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT };
    VkMemoryAllocateInfo info = { VK_TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                  .allocationSize = needs.size };
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &kinds);
    for (uint32_t i = kinds.memoryTypeCount; i-- > 0;)
        if ((needs.memoryTypeBits >> i & 1) &&
            (kinds.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
            info.memoryTypeIndex = i;

    VkDeviceMemory memory;
    VK_MUST(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    gpu_own(gpu, "vkFreeMemory", (uint64_t)memory);
    return memory;
}

VkBuffer unbound_buffer(struct gpu *gpu, VkBufferUsageFlags usage, size_t size,
                        VkMemoryRequirements *needs)
{
    VkBufferCreateInfo info = { VK_TYPE(BUFFER_CREATE_INFO), .size = size,
                                .usage =
                                    usage | TRANSFERS | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT };
    VkBuffer buffer;
    GPU_CREATE(gpu, Buffer, &info, &buffer);
    vkGetBufferMemoryRequirements(gpu->device, buffer, needs);
    return buffer;
}

void fill_buffer(struct gpu *gpu, VkBuffer buffer, const void *contents, size_t size)
{
    VkCommandBuffer commands = gpu_begin(gpu);
    if (contents) {
        struct gpu_buffer staging = gpu_buffer(gpu, size, TRANSFERS);
        memcpy(staging.bytes, contents, size);
        vkCmdCopyBuffer(commands, staging.handle, buffer, 1, &(VkBufferCopy){ .size = size });
    } else {
        vkCmdFillBuffer(commands, buffer, 0, size, 0);
    }
    gpu_submit_and_wait(gpu, commands);
}

VkBuffer local_buffer(struct gpu *gpu, VkBufferUsageFlags usage, const void *contents, size_t size)
{
    VkMemoryRequirements needs;
    VkBuffer buffer = unbound_buffer(gpu, usage, size, &needs);
    VK_MUST(vkBindBufferMemory(gpu->device, buffer, allocate_local(gpu, needs), 0));
    fill_buffer(gpu, buffer, contents, size);
    return buffer;
}

struct image local_image(struct gpu *gpu, VkFormat format, VkExtent2D extent, uint32_t levels,
                         VkImageUsageFlags usage)
{
    VkImageCreateInfo info = {
        VK_TYPE(IMAGE_CREATE_INFO),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = { extent.width, extent.height, 1 },
        .mipLevels = levels,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage,
    };
    struct image image = { .extent = extent };
    GPU_CREATE(gpu, Image, &info, &image.handle);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image.handle, &needs);
    VK_MUST(vkBindImageMemory(gpu->device, image.handle, allocate_local(gpu, needs), 0));

    bool is_depth = usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    VkImageAspectFlags aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageViewCreateInfo view = { VK_TYPE(IMAGE_VIEW_CREATE_INFO), .image = image.handle,
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                   .subresourceRange = { aspect, 0, levels, 0, 1 } };
    GPU_CREATE(gpu, ImageView, &view, &image.view);
    return image;
}

void change_layout(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                   VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        VK_TYPE(IMAGE_MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .image = image,
        .subresourceRange = { aspect, 0, VK_REMAINING_MIP_LEVELS, 0, 1 },
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static VkSampler make_sampler(struct gpu *gpu)
{
    VkSamplerCreateInfo info = { VK_TYPE(SAMPLER_CREATE_INFO), .magFilter = VK_FILTER_LINEAR,
                                 .minFilter = VK_FILTER_LINEAR,
                                 .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                 .maxLod = VK_LOD_CLAMP_NONE };
    VkSampler sampler;
    GPU_CREATE(gpu, Sampler, &info, &sampler);
    return sampler;
}

void make_textures(struct gpu *gpu, uint32_t side, VkDescriptorImageInfo *out, uint32_t count)
{
    /* Each texture is another window on the same noise. */
    size_t size = ((size_t)side * side + count) * TEXEL_SIZE;
    struct gpu_buffer noise = gpu_buffer(gpu, size, TRANSFERS);
    uint32_t seed = 1, levels = (uint32_t)__builtin_ctz(side) + 1;
    for (size_t i = 0; i < size; i++)
        noise.bytes[i] = (uint8_t)random_below(&seed, 256);

    VkSampler sampler = make_sampler(gpu);
    VkCommandBuffer commands = gpu_begin(gpu);
    for (uint32_t i = 0; i < count; i++) {
        struct image image =
            local_image(gpu, VK_FORMAT_R8G8B8A8_UNORM, (VkExtent2D){ side, side }, levels,
                        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
        change_layout(commands, image.handle, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
        for (uint32_t level = 0; level < levels; level++) {
            VkBufferImageCopy copy = {
                .bufferOffset = (VkDeviceSize)i * TEXEL_SIZE,
                .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1 },
                .imageExtent = { side >> level, side >> level, 1 },
            };
            vkCmdCopyBufferToImage(commands, noise.handle, image.handle,
                                   VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &copy);
        }
        out[i] = (VkDescriptorImageInfo){ sampler, image.view,
                                          VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL };
        change_layout(commands, image.handle, VK_IMAGE_ASPECT_COLOR_BIT,
                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, out[i].imageLayout);
    }
    gpu_submit_and_wait(gpu, commands);
}

void save_buffer(struct workload *work, VkBuffer buffer, size_t size)
{
    if (!work->result_path)
        return;
    struct gpu_buffer host = gpu_buffer(&work->gpu, size, TRANSFERS);
    VkCommandBuffer commands = gpu_begin(&work->gpu);
    vkCmdCopyBuffer(commands, buffer, host.handle, 1, &(VkBufferCopy){ .size = size });
    gpu_submit_and_wait(&work->gpu, commands);
    test_write_file(work->result_path, host.bytes, size);
}

void save_image(struct workload *work, const struct image *image)
{
    if (!work->result_path)
        return;
    size_t size = (size_t)image->extent.width * image->extent.height * TEXEL_SIZE;
    struct gpu_buffer host = gpu_buffer(&work->gpu, size, TRANSFERS);
    VkCommandBuffer commands = gpu_begin(&work->gpu);
    change_layout(commands, image->handle, VK_IMAGE_ASPECT_COLOR_BIT,
                  VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    VkBufferImageCopy copy = { .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
                               .imageExtent = { image->extent.width, image->extent.height, 1 } };
    vkCmdCopyImageToBuffer(commands, image->handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           host.handle, 1, &copy);
    gpu_submit_and_wait(&work->gpu, commands);
    test_write_file(work->result_path, host.bytes, size);
}
