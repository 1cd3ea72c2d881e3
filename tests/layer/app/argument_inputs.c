/* The steps of `arguments` that copy. */
#include "arguments.h"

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
    memset(bytes, 0, ROOM);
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

/* The numbers are the bytes where it reads and writes, and its size. */
static void copy_indirectly(const struct arguments *arguments)
{
#ifdef VK_KHR_copy_memory_indirect
    const struct stream *stream = &arguments->stream;
    struct gpu *gpu = &stream->app->gpu;
    const struct gpu_buffer source = make_short_buffer(gpu, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    VkCopyMemoryIndirectCommandKHR *entry = (void *)arguments->data.words;
    *entry = (VkCopyMemoryIndirectCommandKHR){ source.address + stream->n[0],
                                               word_address(arguments, SPARE_WORD) + stream->n[1],
                                               stream->n[2] };
    const VkCopyMemoryIndirectInfoKHR info = {
        VK_TYPE(COPY_MEMORY_INDIRECT_INFO_KHR),
        .srcCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
        .dstCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR, .copyCount = 1,
        .copyAddressRange = { word_address(arguments, 0), sizeof(*entry), sizeof(*entry) }
    };
    GPU_CALL(gpu, vkCmdCopyMemoryIndirectKHR, stream->commands, &info);
#else
    (void)arguments;
#endif
}

bool record_input(struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    if (is_step(stream, "depths"))
        copy_depths(arguments);
    else if (is_step(stream, "copy"))
        copy_indirectly(arguments);
    else
        return false;
    return true;
}
