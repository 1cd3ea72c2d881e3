/* Buffers and images in the device's own memory, and the copies to and from them. */
#include <string.h>

#include "bench/workload/workload.h"

#define TEXEL_SIZE 4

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
    VkBuffer buffer = gpu_unbound_buffer(gpu, size, usage | TRANSFERS, &needs);
    VK_MUST(vkBindBufferMemory(gpu->device, buffer,
                               gpu_allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    fill_buffer(gpu, buffer, contents, size);
    return buffer;
}

uint64_t address_of(struct gpu *gpu, VkBuffer buffer)
{
    VkBufferDeviceAddressInfo whose = { VK_TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer };
    return vkGetBufferDeviceAddress(gpu->device, &whose);
}

struct image local_image(struct gpu *gpu, VkFormat format, VkExtent2D extent, uint32_t levels,
                         VkImageUsageFlags usage)
{
    VkImageCreateInfo info = gpu_image_info(format, extent, usage);
    info.mipLevels = levels;
    VkImage image = gpu_image(gpu, &info);
    bool is_depth = usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    VkImageAspectFlags aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    return (struct image){ image, gpu_view(gpu, image, VK_IMAGE_VIEW_TYPE_2D, format, aspect),
                           extent };
}

VkSampler make_trilinear_sampler(struct gpu *gpu)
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

    VkSampler sampler = make_trilinear_sampler(gpu);
    VkCommandBuffer commands = gpu_begin(gpu);
    for (uint32_t i = 0; i < count; i++) {
        struct image image =
            local_image(gpu, VK_FORMAT_R8G8B8A8_UNORM, (VkExtent2D){ side, side }, levels,
                        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
        gpu_change_layout(commands, image.handle, VK_IMAGE_ASPECT_COLOR_BIT,
                          VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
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
        gpu_change_layout(commands, image.handle, VK_IMAGE_ASPECT_COLOR_BIT,
                          VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, out[i].imageLayout);
    }
    gpu_submit_and_wait(gpu, commands);
}

void *read_buffer(struct gpu *gpu, VkBuffer buffer, size_t size)
{
    struct gpu_buffer host = gpu_buffer(gpu, size, TRANSFERS);
    VkCommandBuffer commands = gpu_begin(gpu);
    vkCmdCopyBuffer(commands, buffer, host.handle, 1, &(VkBufferCopy){ .size = size });
    gpu_submit_and_wait(gpu, commands);
    return host.bytes;
}

void save_buffer(struct workload *work, VkBuffer buffer, size_t size)
{
    if (work->result_path)
        test_write_file(work->result_path, read_buffer(&work->gpu, buffer, size), size);
}

void save_image(struct workload *work, const struct image *image, VkImageLayout layout)
{
    if (!work->result_path)
        return;
    size_t size = (size_t)image->extent.width * image->extent.height * TEXEL_SIZE;
    struct gpu_buffer host = gpu_buffer(&work->gpu, size, TRANSFERS);
    VkCommandBuffer commands = gpu_begin(&work->gpu);
    gpu_change_layout(commands, image->handle, VK_IMAGE_ASPECT_COLOR_BIT, layout,
                      VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    VkBufferImageCopy copy = { .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
                               .imageExtent = { image->extent.width, image->extent.height, 1 } };
    vkCmdCopyImageToBuffer(commands, image->handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           host.handle, 1, &copy);
    gpu_submit_and_wait(&work->gpu, commands);
    test_write_file(work->result_path, host.bytes, size);
}
