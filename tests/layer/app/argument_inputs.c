/* The steps of `arguments` that copy. */
#include "argument_parts.h"

enum { SHORT_SIZE = 64, ROOM = 1 << 16 };

struct gpu_buffer make_short_buffer(struct gpu *gpu, VkBufferUsageFlags usage)
{
    VkMemoryRequirements needs;
    struct gpu_buffer buffer = { .handle = gpu_unbound_buffer(gpu, SHORT_SIZE, usage, &needs) };
    needs.size = ROOM;
    buffer.memory = gpu_allocate(gpu, needs, GPU_MAPPABLE);
    gpu_bind_buffer(gpu, &buffer, 0);
    void *bytes;
    VK_MUST(vkMapMemory(gpu->device, buffer.memory, 0, ROOM, 0, &bytes));
    buffer.bytes = memset(bytes, 0, ROOM);
    return buffer;
}

/* Two rows of two depths. The numbers are their first word, and the length of a row in memory. */
static void copy_depths(const struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    const VkImageCreateInfo info =
        gpu_image_info(VK_FORMAT_D32_SFLOAT, (VkExtent2D){ 2, 2 }, VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkImage image = gpu_image(&stream->app->gpu, &info);
    const VkBufferImageCopy region = { .bufferOffset = sizeof(float) * stream->n[0],
                                       .bufferRowLength = stream->n[1],
                                       .imageSubresource = { VK_IMAGE_ASPECT_DEPTH_BIT, 0, 0, 1 },
                                       .imageExtent = info.extent };
    gpu_change_layout(stream->commands, image, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyBufferToImage(stream->commands, arguments->data.handle, image, VK_IMAGE_LAYOUT_GENERAL,
                           1, &region);
}

#ifdef VK_KHR_copy_memory_indirect
/* Each of its words is 1. An offset of all ones gives a null address. */
static VkDeviceAddress make_source(struct gpu *gpu, uint32_t offset)
{
    const struct gpu_buffer source = make_short_buffer(gpu, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    for (uint32_t i = 0; i < SHORT_SIZE / sizeof(uint32_t); i++)
        ((uint32_t *)(void *)source.bytes)[i] = 1;
    return offset == UINT32_MAX ? 0 : source.address + offset;
}

/* The words of `data` from SPARE_WORD on become the results. */
static void show_spare_words(const struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    const VkBufferCopy region = { sizeof(uint32_t) * SPARE_WORD, 0, 2 * sizeof(uint32_t) };
    gpu_barrier(stream->commands);
    vkCmdCopyBuffer(stream->commands, arguments->data.handle, stream->app->results.handle, 1,
                    &region);
}

/* Of two entries, the first copies a word to the first result. The numbers are the second's: the
 * byte where it reads, whether it writes to a null address and not the other result, and its size.
 */
static void copy_indirectly(const struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    struct gpu *gpu = &stream->app->gpu;
    VkCopyMemoryIndirectCommandKHR *entries = (void *)arguments->data.words;
    entries[0] =
        (VkCopyMemoryIndirectCommandKHR){ make_source(gpu, 0), word_address(arguments, SPARE_WORD),
                                          sizeof(uint32_t) };
    entries[2] = (VkCopyMemoryIndirectCommandKHR){
        make_source(gpu, stream->n[0]), stream->n[1] ? 0 : word_address(arguments, SPARE_WORD + 1),
        stream->n[2]
    };
    const VkCopyMemoryIndirectInfoKHR info = { VK_TYPE(COPY_MEMORY_INDIRECT_INFO_KHR),
                                               .srcCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
                                               .dstCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
                                               .copyCount = 2,
                                               .copyAddressRange = { word_address(arguments, 0),
                                                                     4 * sizeof(*entries),
                                                                     2 * sizeof(*entries) } };
    GPU_CALL(gpu, vkCmdCopyMemoryIndirectKHR, stream->commands, &info);
    show_spare_words(arguments);
}

/* The same for two texels. The number is the byte where the second entry reads. */
static void upload_indirectly(const struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    struct gpu *gpu = &stream->app->gpu;
    const VkImageCreateInfo shape =
        gpu_image_info(VK_FORMAT_R32_UINT, (VkExtent2D){ 2, 1 },
                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkImage image = gpu_image(gpu, &shape);
    const VkImageSubresourceLayers layer = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 };
    const VkBufferImageCopy whole = { .bufferOffset = sizeof(uint32_t) * SPARE_WORD,
                                      .imageSubresource = layer,
                                      .imageExtent = shape.extent };
    VkCopyMemoryToImageIndirectCommandKHR *entries = (void *)arguments->data.words;
    for (int32_t i = 0; i < 2; i++)
        entries[i] =
            (VkCopyMemoryToImageIndirectCommandKHR){ make_source(gpu, i ? stream->n[0] : 0),
                                                     .imageSubresource = layer, .imageOffset.x = i,
                                                     .imageExtent = { 1, 1, 1 } };
    const VkCopyMemoryToImageIndirectInfoKHR info = {
        VK_TYPE(COPY_MEMORY_TO_IMAGE_INDIRECT_INFO_KHR),
        .srcCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
        .copyCount = 2,
        .copyAddressRange = { word_address(arguments, 0), 2 * sizeof(*entries), sizeof(*entries) },
        .dstImage = image,
        .dstImageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .pImageSubresources = (VkImageSubresourceLayers[]){ layer, layer },
    };
    gpu_change_layout(stream->commands, image, layer.aspectMask, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyBufferToImage(stream->commands, arguments->data.handle, image, VK_IMAGE_LAYOUT_GENERAL,
                           1, &whole);
    gpu_barrier(stream->commands);
    GPU_CALL(gpu, vkCmdCopyMemoryToImageIndirectKHR, stream->commands, &info);
    gpu_barrier(stream->commands);
    vkCmdCopyImageToBuffer(stream->commands, image, VK_IMAGE_LAYOUT_GENERAL, arguments->data.handle,
                           1, &whole);
    show_spare_words(arguments);
}
#endif

bool record_input(struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    if (is_step(stream, "depths"))
        copy_depths(arguments);
#ifdef VK_KHR_copy_memory_indirect
    else if (is_step(stream, "copy"))
        copy_indirectly(arguments);
    else if (is_step(stream, "upload"))
        upload_indirectly(arguments);
#endif
    else
        return false;
    return true;
}
