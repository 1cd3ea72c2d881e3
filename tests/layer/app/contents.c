/* contents WORDS STEP...: a buffer of that many words and two images, which nothing has written.
 * The images have 3 levels and 2 layers, and shaders see the first. */
#include "content_parts.h"

#include <stdlib.h>

#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL

enum { LEVELS = 3, LAYERS = 2, MUCH_MEMORY = 48 << 20 };

static bool record_dispatch(const struct contents *contents)
{
    static const char *const verbs[] = { "read",       "write",       "load",        "store",
                                         "read-bytes", "write-bytes", "read-texels", "write-texels",
                                         "add",        "copy-pairs",  "sample",      "fetch",
                                         "read-image", "write-image", "stage" };
    const struct stream *stream = &contents->stream;
    for (uint32_t verb = 0; verb < ARRAY_LEN(verbs); verb++) {
        if (!is_step(stream, verbs[verb]))
            continue;
        vkCmdBindPipeline(stream->commands, VK_PIPELINE_BIND_POINT_COMPUTE, contents->dispatching);
        bind_contents(contents, VK_PIPELINE_BIND_POINT_COMPUTE, verb, stream->n);
        vkCmdDispatch(stream->commands, stream->n[1] > 64 ? (stream->n[1] + 63) / 64 : 1, 1, 1);
        return true;
    }
    return false;
}

/* The numbers are a first word and a count; or an image, a level, a layer, and a first word. */
static bool record_transfer(const struct contents *contents)
{
    const struct stream *stream = &contents->stream;
    const uint32_t *n = stream->n;
    VkImage image = contents->images[n[0] % 2];
    VkBuffer buffer = contents->buffer.handle;
    const VkDeviceSize offset = (VkDeviceSize)4 * n[0], size = (VkDeviceSize)4 * n[1];
    const VkImageSubresourceRange range = { COLOUR, n[1], 1, n[2], 1 };
    const VkBufferImageCopy corner = { (VkDeviceSize)4 * n[3],
                                       .imageSubresource = { COLOUR, n[1], n[2], 1 },
                                       .imageExtent = { 2, 2, 1 } };
    const VkImageMemoryBarrier discard = { VK_TYPE(IMAGE_MEMORY_BARRIER),
                                           .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                            VK_ACCESS_MEMORY_WRITE_BIT,
                                           .newLayout = GENERAL,
                                           .image = image,
                                           .subresourceRange = range };
    if (is_step(stream, "fill"))
        vkCmdFillBuffer(stream->commands, buffer, offset, size, 0);
    else if (is_step(stream, "copy"))
        vkCmdCopyBuffer(stream->commands, contents->staging, buffer, 1,
                        &(VkBufferCopy){ 0, offset, size });
    else if (is_step(stream, "clear"))
        vkCmdClearColorImage(stream->commands, image, GENERAL, &(VkClearColorValue){ { 0 } }, 1,
                             &range);
    else if (is_step(stream, "upload"))
        vkCmdCopyBufferToImage(stream->commands, contents->staging, image, GENERAL, 1, &corner);
    else if (is_step(stream, "download"))
        vkCmdCopyImageToBuffer(stream->commands, image, GENERAL, buffer, 1, &corner);
    else if (is_step(stream, "discard"))
        vkCmdPipelineBarrier(stream->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &discard);
    else
        return false;
    return true;
}

/* Fills the buffer through a sparse one that has the same memory. */
static void fill_sparse_alias(const struct contents *contents)
{
    struct gpu *gpu = &contents->stream.app->gpu;
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(gpu->physical, &features);
    if (!features.sparseResidencyAliased)
        test_skip("the driver lacks sparseResidencyAliased");
    const VkBufferCreateInfo info = { VK_TYPE(BUFFER_CREATE_INFO),
                                      .flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT |
                                               VK_BUFFER_CREATE_SPARSE_ALIASED_BIT,
                                      .size = contents->size,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT };
    VkBuffer alias;
    GPU_CREATE(gpu, Buffer, &info, &alias);
    const VkSparseMemoryBind bind = { .size = contents->size, .memory = contents->buffer.memory };
    const VkBindSparseInfo binding = { VK_TYPE(BIND_SPARSE_INFO), .bufferBindCount = 1,
                                       .pBufferBinds =
                                           &(VkSparseBufferMemoryBindInfo){ alias, 1, &bind } };
    VK_MUST(vkQueueBindSparse(gpu->queue, 1, &binding, VK_NULL_HANDLE));
    VK_MUST(vkQueueWaitIdle(gpu->queue));
    vkCmdFillBuffer(contents->stream.commands, alias, 0, VK_WHOLE_SIZE, 0);
}

/* These happen at once, and not when the commands run. */
static bool act_on_host(struct contents *contents)
{
    const struct stream *stream = &contents->stream;
    struct gpu *gpu = &stream->app->gpu;
    VkMemoryRequirements needs;
    void *mapped;
    if (is_step(stream, "offset"))
        contents->offset = 4 * stream->n[0];
    else if (is_step(stream, "map"))
        VK_MUST(vkMapMemory(gpu->device, contents->buffer.memory, stream->n[0] ? contents->size : 0,
                            4, 0, &mapped));
    else if (is_step(stream, "alias"))
        VK_MUST(vkBindBufferMemory(
            gpu->device, gpu_unbound_buffer(gpu, 4, VK_BUFFER_USAGE_TRANSFER_DST_BIT, &needs),
            contents->buffer.memory, stream->n[0] ? contents->size : 0));
    else if (is_step(stream, "sparse"))
        fill_sparse_alias(contents);
    else if (is_step(stream, "hungry"))
        gpu_allocate(gpu, (VkMemoryRequirements){ MUCH_MEMORY, 1, UINT32_MAX }, 0);
    else
        return is_step(stream, "coarse"); /* the sampler has seen to that */
    return true;
}

static bool record(struct stream *stream)
{
    struct contents *contents = (struct contents *)stream;
    return record_dispatch(contents) || record_transfer(contents) || record_drawing(contents) ||
           record_planning(contents) || act_on_host(contents);
}

/* Its memory has room for another behind it. */
static void make_fresh_buffer(struct contents *contents, bool is_mappable)
{
    enum { SPARE = 4096 };
    struct gpu *gpu = &contents->stream.app->gpu;
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
        VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
    struct gpu_buffer *buffer = &contents->buffer;
    VkMemoryRequirements needs;
    buffer->handle = gpu_unbound_buffer(gpu, contents->size, usage, &needs);
    needs.size += SPARE;
    buffer->memory =
        gpu_allocate(gpu, needs, is_mappable ? GPU_MAPPABLE : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    gpu_bind_buffer(gpu, buffer, 0);
}

static void make_fresh_images(struct contents *contents)
{
    struct app *app = contents->stream.app;
    VkImageCreateInfo info =
        gpu_image_info(CONTENT_FORMAT, (VkExtent2D){ CONTENT_SIDE, CONTENT_SIDE },
                       VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                           VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                           VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
    info.mipLevels = LEVELS;
    info.arrayLayers = LAYERS;
    for (size_t i = 0; i < ARRAY_LEN(contents->images); i++) {
        contents->images[i] = gpu_image(&app->gpu, &info);
        gpu_change_layout(app->commands, contents->images[i], COLOUR, VK_IMAGE_LAYOUT_UNDEFINED,
                          GENERAL);
    }
    flush(app);
}

/* The storage buffer's descriptor has the first half, so that an offset can move it. */
static void write_set(const struct contents *contents, const VkDescriptorSetLayoutBinding *bindings)
{
    enum { MOST_TEXELS = 1 << 16 };
    struct app *app = contents->stream.app;
    const VkSamplerCreateInfo sampling = { VK_TYPE(SAMPLER_CREATE_INFO),
                                           .maxLod = VK_LOD_CLAMP_NONE,
                                           .minLod = asked_for(app, "coarse") ? 1 : 0 };
    const VkBufferViewCreateInfo texels = { VK_TYPE(BUFFER_VIEW_CREATE_INFO),
                                            .buffer = contents->buffer.handle,
                                            .format = VK_FORMAT_R32_UINT,
                                            .range = MIN(contents->size, MOST_TEXELS) };
    VkSampler sampler;
    VkBufferView view;
    GPU_CREATE(&app->gpu, Sampler, &sampling, &sampler);
    GPU_CREATE(&app->gpu, BufferView, &texels, &view);
    write_buffer(app, contents->set, bindings[0].descriptorType, 0, contents->buffer.handle,
                 contents->size / 2);
    write_image(
        app, contents->set, 2, bindings[2].descriptorType,
        view_contents(contents, 0, (VkImageSubresourceRange){ COLOUR, 0, LEVELS, 0, LAYERS }),
        sampler);
    write_image(app, contents->set, 3, bindings[3].descriptorType,
                view_contents(contents, 0, (VkImageSubresourceRange){ COLOUR, 0, 1, 0, LAYERS }),
                VK_NULL_HANDLE);
    const VkWriteDescriptorSet others[] = {
        { VK_TYPE(WRITE_DESCRIPTOR_SET), NULL, contents->set, 1, 0, 1, STORAGE,
          .pBufferInfo = &(VkDescriptorBufferInfo){ app->results.handle, 0, VK_WHOLE_SIZE } },
        { VK_TYPE(WRITE_DESCRIPTOR_SET), NULL, contents->set, 4, 0, 1, bindings[4].descriptorType,
          .pTexelBufferView = &view },
    };
    vkUpdateDescriptorSets(app->gpu.device, ARRAY_LEN(others), others, 0, NULL);
}

static void use_contents(struct app *app)
{
    static const VkDescriptorSetLayoutBinding bindings[] = {
        { 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1, VK_SHADER_STAGE_ALL, NULL },
        { 1, STORAGE, 1, VK_SHADER_STAGE_ALL, NULL },
        { 2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL, NULL },
        { 3, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_ALL, NULL },
        { 4, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL },
    };
    struct gpu *gpu = &app->gpu;
    struct contents contents = { .stream.app = app,
                                 .size = 4 * strtoull(app->arguments[0], NULL, 10) };
    make_fresh_buffer(&contents, asked_for(app, "map") || asked_for(app, "map:1"));
    make_fresh_images(&contents);
    contents.staging = make_buffer(app, INPUT_WORDS, 0, VK_BUFFER_USAGE_TRANSFER_SRC_BIT).handle;
    VkDescriptorSetLayout set_layout =
        gpu_set_layout(gpu, 0, bindings, NULL, ARRAY_LEN(bindings), NULL);
    contents.set = gpu_set(gpu, gpu_descriptor_pool(gpu, 0, bindings, ARRAY_LEN(bindings), 1, NULL),
                           set_layout, 0);
    write_set(&contents, bindings);
    const VkPushConstantRange range = { VK_SHADER_STAGE_ALL, 0, sizeof(struct content_push) };
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, "layer-contents.comp"),
        .layout = contents.layout = gpu_pipeline_layout(gpu, 1, &set_layout, 1, &range),
    };
    contents.dispatching = gpu_compute_pipeline(gpu, &info);
    take_steps(&contents.stream, app->arguments + 1, record);
}

const struct scenario content_scenarios[] = {
    { "contents", use_contents, VULKAN_1(3) },
    { 0 },
};
