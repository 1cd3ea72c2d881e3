#include "bench/workload/engine/engine.h"

#include <math.h>
#include <stdlib.h>

enum { PUSH_SIZE = 32, CHANNELS = 4 };

uint32_t scaled_length(const struct workload *work, uint32_t full)
{
    return (uint32_t)((uint64_t)full * MIN(work->size, FULL_SIZE) / FULL_SIZE);
}

uint32_t scaled_count(const struct workload *work, uint32_t full)
{
    return scaled_length(work, scaled_length(work, full));
}

VkExtent2D scaled_extent(const struct workload *work, uint32_t width, uint32_t height)
{
    return (VkExtent2D){ scaled_length(work, width), scaled_length(work, height) };
}

uint32_t groups_for(uint32_t items, uint32_t group_size)
{
    return (items + group_size - 1) / group_size;
}

struct mat4 placement(float scale, float x, float y, float z)
{
    return (struct mat4){ { { .x = scale }, { .y = scale }, { .z = scale }, { x, y, z, 1 } } };
}

struct vec4 random_point(uint32_t *seed, float reach, float w)
{
    struct vec4 point = { .w = w };
    point.x = random_between(seed, -reach, reach);
    point.y = random_between(seed, -reach, reach);
    point.z = random_between(seed, -reach, reach);
    return point;
}

struct resource uniform_buffer(struct gpu *gpu, const void *contents, size_t size)
{
    VkBuffer buffer = local_buffer(gpu, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, contents, size);
    return (struct resource){ VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, .buffer = { buffer, 0, size } };
}

struct resource storage_buffer(struct gpu *gpu, const void *contents, size_t size)
{
    VkBuffer buffer = local_buffer(gpu, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, contents, size);
    return (struct resource){ VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffer = { buffer, 0, size } };
}

struct resource cut_short(const struct workload *work, struct resource buffer)
{
    if (work->overruns)
        buffer.buffer.range = buffer.buffer.range / 8 / sizeof(struct vec4) * sizeof(struct vec4);
    return buffer;
}

static struct image general_image(struct gpu *gpu, VkExtent2D extent, VkImageUsageFlags usage)
{
    struct image image =
        local_image(gpu, VK_FORMAT_R8G8B8A8_UNORM, extent, 1, usage | VK_IMAGE_USAGE_SAMPLED_BIT);
    VkCommandBuffer commands = gpu_begin(gpu);
    gpu_change_layout(commands, image.handle, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_GENERAL);
    gpu_submit_and_wait(gpu, commands);
    return image;
}

struct resource storage_image(struct gpu *gpu, VkExtent2D extent)
{
    VkImageUsageFlags usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    return (struct resource){ VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                              .image = general_image(gpu, extent, usage) };
}

/* The caller frees its CHANNELS bytes for each step. */
static uint8_t *make_waves(uint32_t *seed, uint32_t length)
{
    uint8_t *waves = test_alloc(length, CHANNELS);
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        float pace = random_between(seed, 6, 20) / (float)length;
        for (size_t i = 0; i < length; i++)
            waves[i * CHANNELS + channel] = (uint8_t)(64 + 63 * sinf(pace * (float)i));
    }
    return waves;
}

struct resource wavy_texture(struct gpu *gpu, uint32_t *seed, VkExtent2D extent)
{
    size_t row = (size_t)extent.width * CHANNELS;
    struct gpu_buffer texels = gpu_buffer(gpu, row * extent.height, TRANSFERS);
    uint8_t *across = make_waves(seed, extent.width);
    uint8_t *down = make_waves(seed, extent.height);
    for (size_t y = 0; y < extent.height; y++)
        for (size_t i = 0; i < row; i++)
            texels.bytes[y * row + i] = across[i] + down[y * CHANNELS + i % CHANNELS];
    free(across);
    free(down);

    struct image image = general_image(gpu, extent, VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkBufferImageCopy copy = { .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
                               .imageExtent = { extent.width, extent.height, 1 } };
    VkCommandBuffer commands = gpu_begin(gpu);
    vkCmdCopyBufferToImage(commands, texels.handle, image.handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &copy);
    gpu_submit_and_wait(gpu, commands);
    return (struct resource){ VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = image };
}

static void load_compiler(struct workload *work, const VkPushConstantRange *range)
{
    const struct resource buffer = { .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER };
    VkDescriptorSetLayout set =
        set_layout_of(work, (struct resource[]){ buffer, buffer, buffer }, 3);
    struct elapsed before = work->compiling;
    make_compute_pipeline(work, "stream", gpu_pipeline_layout(&work->gpu, 1, &set, 1, range));
    work->compiling = before;
}

VkPipelineLayout layout_of(struct workload *work, const VkDescriptorSetLayout *sets, uint32_t count)
{
    const VkPushConstantRange range = { ENGINE_STAGES, 0, PUSH_SIZE };
    load_compiler(work, &range);
    return gpu_pipeline_layout(&work->gpu, count, sets, 1, &range);
}

struct step make_step(struct workload *work, const struct resource *resources, uint32_t count)
{
    struct step step = { 0 };
    step.set = set_of(work, &step.set_layout, resources, count);
    step.layout = layout_of(work, &step.set_layout, 1);
    step.pipeline = make_compute_pipeline(work, work->name, step.layout);
    return step;
}

void bind_step(VkCommandBuffer commands, const struct step *step)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, step->pipeline);
    bind_compute_set(commands, step->layout, step->set);
}

void push(VkCommandBuffer commands, VkPipelineLayout layout, const void *values, uint32_t size)
{
    vkCmdPushConstants(commands, layout, ENGINE_STAGES, 0, size, values);
}

void compute_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = { VK_TYPE(MEMORY_BARRIER),
                                .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                .dstAccessMask =
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void copy_buffer(VkCommandBuffer commands, const struct resource *from, const struct resource *to)
{
    vkCmdCopyBuffer(commands, from->buffer.buffer, to->buffer.buffer, 1,
                    &(VkBufferCopy){ .size = from->buffer.range });
}

void clear_buffer(VkCommandBuffer commands, const struct resource *buffer)
{
    vkCmdFillBuffer(commands, buffer->buffer.buffer, 0, VK_WHOLE_SIZE, 0);
}
