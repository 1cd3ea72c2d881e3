/* steps STEP...: accesses to parts of 16 words. Parts 0 to 3 are one buffer, and 4 to 7 another. */
#include "steps.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define SHAPE_OF_SET SHAPE(STORAGE, BUFFERS)

enum { BUFFERS = 3, PARTS = 4, PART_WORDS = 16, PART_SIZE = 4 * PART_WORDS };

struct push {
    uint32_t verb, element, first;
    VkDeviceAddress address;
};

struct parts {
    struct stream stream;
    struct gpu_buffer buffers[BUFFERS];
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorSet set;
};

#define PART(parts, i)                                                                             \
    (parts)->buffers[(parts)->stream.n[i] / PARTS].handle,                                         \
        (VkDeviceSize)((parts)->stream.n[i] % PARTS) * PART_SIZE

static void prepare_dispatch(const struct parts *parts, uint32_t verb)
{
    const struct stream *stream = &parts->stream;
    const uint32_t element = stream->n[0] / PARTS;
    const struct push push = { verb, element, stream->n[0] % PARTS * PART_WORDS,
                               parts->buffers[element].address };
    vkCmdBindPipeline(stream->commands, COMPUTE, parts->pipeline);
    vkCmdBindDescriptorSets(stream->commands, COMPUTE, parts->layout, 0, 1, &parts->set, 0, NULL);
    vkCmdPushConstants(stream->commands, parts->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof(push), &push);
}

/* Presents an image after all that has been submitted, and waits for the present's fence. */
static void present(const struct stream *stream)
{
    struct app *app = stream->app;
    VkSurfaceKHR surface = make_surface(app);
    const struct swapchain swapchain = make_swapchain(app, surface);
    VkFence fence = make_fence(app);
    VkSemaphore ready;
    GPU_CREATE(&app->gpu, Semaphore, (&(VkSemaphoreCreateInfo){ VK_TYPE(SEMAPHORE_CREATE_INFO) }),
               &ready);
    VkCommandBuffer commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    const VkImageMemoryBarrier transition = {
        VK_TYPE(IMAGE_MEMORY_BARRIER), .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .image = swapchain.image, .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 }
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 1, &transition);
    VK_MUST(vkEndCommandBuffer(commands));
    const VkSubmitInfo batch = { VK_TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                 .pCommandBuffers = &commands, .signalSemaphoreCount = 1,
                                 .pSignalSemaphores = &ready };
    VK_MUST(vkQueueSubmit(stream->queue, 1, &batch, VK_NULL_HANDLE));
    const VkSwapchainPresentFenceInfoEXT fences = { VK_TYPE(SWAPCHAIN_PRESENT_FENCE_INFO_EXT), NULL,
                                                    1, &fence };
    const VkPresentInfoKHR info = { VK_TYPE(PRESENT_INFO_KHR), &fences,          1,   &ready, 1,
                                    &swapchain.handle,         &swapchain.index, NULL };
    VK_CHECK(vkQueuePresentKHR(stream->queue, &info));
    VK_MUST(vkWaitForFences(app->gpu.device, 1, &fence, true, UINT64_MAX));
    vkDestroySwapchainKHR(app->gpu.device, swapchain.handle, NULL);
    vkDestroySurfaceKHR(app->gpu.instance, surface, NULL);
}

/* The numbers are parts. That of a barrier follows its masks. */
static bool record_access(struct stream *stream)
{
    const struct parts *parts = (const struct parts *)stream;
    const uint32_t *n = stream->n;
    static const char *const verbs[] = { "read", "write", "add", "load", "store", "indirect" };
    for (uint32_t verb = 0; verb < ARRAY_LEN(verbs); verb++) {
        if (!is_step(stream, verbs[verb]))
            continue;
        prepare_dispatch(parts, verb);
        if (is_step(stream, "indirect"))
            vkCmdDispatchIndirect(stream->commands, PART(parts, 0));
        else
            vkCmdDispatch(stream->commands, 1, 1, 1);
        return true;
    }
    if (is_step(stream, "fill"))
        vkCmdFillBuffer(stream->commands, PART(parts, 0), PART_SIZE, 0);
    else if (is_step(stream, "copy"))
        vkCmdCopyBuffer(stream->commands, parts->buffers[stream->n[0] / PARTS].handle,
                        parts->buffers[stream->n[1] / PARTS].handle, 1,
                        &(VkBufferCopy){ (VkDeviceSize)(stream->n[0] % PARTS) * PART_SIZE,
                                         (VkDeviceSize)(stream->n[1] % PARTS) * PART_SIZE,
                                         PART_SIZE });
    else if (is_step(stream, "present"))
        present(stream);
    else if (is_step(stream, "part-barrier"))
        vkCmdPipelineBarrier(stream->commands, n[0], n[2], 0, 0, NULL, 1,
                             &(VkBufferMemoryBarrier){ VK_TYPE(BUFFER_MEMORY_BARRIER), NULL, n[1],
                                                       n[3], 0, 0, PART(parts, 4), PART_SIZE },
                             0, NULL);
    else
        return false;
    return true;
}

/* In one allocation, since the marks of two that lie far apart may meet by chance. */
static void make_buffers(struct parts *parts)
{
    enum { STRIDE = 4096 };
    struct gpu *gpu = &parts->stream.app->gpu;
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    const struct gpu_buffer zeroed = gpu_mapped_buffer(gpu, (size_t)BUFFERS * STRIDE, usage);
    GPU_DESTROY(gpu, zeroed.handle);
    for (uint32_t i = 0; i < BUFFERS; i++) {
        struct gpu_buffer *buffer = &parts->buffers[i];
        VkMemoryRequirements needs;
        *buffer =
            (struct gpu_buffer){ gpu_unbound_buffer(gpu, (size_t)PARTS * PART_SIZE, usage, &needs),
                                 .memory = zeroed.memory };
        gpu_bind_buffer(gpu, buffer, (size_t)i * STRIDE);
    }
}

static void make_objects(struct parts *parts)
{
    struct app *app = parts->stream.app;
    VkDescriptorSetLayout set_layout = make_set_layout(app, SHAPE_OF_SET);
    const VkPushConstantRange range = { VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct push) };
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, VK_SHADER_STAGE_COMPUTE_BIT, "layer-hazard.comp"),
        .layout = parts->layout = gpu_pipeline_layout(&app->gpu, 1, &set_layout, 1, &range),
    };
    parts->pipeline = gpu_compute_pipeline(&app->gpu, &info);
    parts->set = make_set(app, set_layout, SHAPE_OF_SET);
    make_buffers(parts);
    for (uint32_t i = 0; i < BUFFERS; i++)
        write_buffer(app, parts->set, STORAGE, i, parts->buffers[i].handle, VK_WHOLE_SIZE);
    NAME(app, BUFFER, parts->buffers[0].handle, "first");
}

static void access_parts(struct app *app)
{
    struct parts parts = { .stream.app = app };
    make_objects(&parts);
    take_steps(&parts.stream, app->arguments, record_access);
}

const struct scenario hazard_scenarios[] = {
    { "steps", access_parts, VULKAN_1(3) },
    { "presented-steps", access_parts, VULKAN_1(3), .needs.headless_surface = true,
      .needs.surface_maintenance = true,
      .needs.extensions = { "VK_KHR_swapchain", "VK_EXT_swapchain_maintenance1" } },
    { 0 },
};
