/* race SOURCE TARGET [TRAIT...]: layer-race.comp, from one part of a buffer or an image to another.
 * The traits say how it gets at them. */
#include <stdlib.h>

#include "app.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define FORMAT VK_FORMAT_R32_UINT

enum { SOURCE, TARGET, SIDES };
enum { PARTS = 4, PART_WORDS = 64, PART_SIZE = 4 * PART_WORDS, MUCH_MEMORY = 64 << 20 };

struct scene {
    struct app *app;
    uint32_t parts[SIDES];
    struct buffer buffer;
    struct set_shape shape;
    VkDescriptorBufferInfo ranges[SIDES];
    VkBufferView texels[SIDES];
    VkDescriptorImageInfo images[SIDES];
};

static bool has(const struct scene *scene, const char *trait)
{
    return asked_for(scene->app, trait);
}

/* Another buffer in the same memory. */
static VkBuffer make_alias(const struct scene *scene, VkDeviceSize offset)
{
    struct gpu *gpu = &scene->app->gpu;
    VkMemoryRequirements needs;
    VkBuffer alias = gpu_unbound_buffer(gpu, PART_SIZE, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, &needs);
    VK_MUST(vkBindBufferMemory(gpu->device, alias, scene->buffer.memory, offset));
    return alias;
}

static void describe_ranges(struct scene *scene)
{
    for (size_t i = 0; i < SIDES; i++) {
        VkDeviceSize offset = has(scene, "dynamic") ? 0 : (VkDeviceSize)scene->parts[i] * PART_SIZE;
        scene->ranges[i] = (VkDescriptorBufferInfo){ scene->buffer.handle, offset, PART_SIZE };
        const VkBufferViewCreateInfo view = { VK_TYPE(BUFFER_VIEW_CREATE_INFO),
                                              .buffer = scene->buffer.handle, .format = FORMAT,
                                              .offset = offset, .range = PART_SIZE };
        GPU_CREATE(&scene->app->gpu, BufferView, &view, &scene->texels[i]);
    }
    if (has(scene, "aliased"))
        scene->ranges[TARGET] =
            (VkDescriptorBufferInfo){ make_alias(scene, scene->ranges[TARGET].offset), 0,
                                      VK_WHOLE_SIZE };
    if (has(scene, "null"))
        scene->ranges[TARGET] = (VkDescriptorBufferInfo){ VK_NULL_HANDLE, 0, VK_WHOLE_SIZE };
}

/* A part is one of two layers, on one of two levels. */
static void describe_images(struct scene *scene)
{
    struct app *app = scene->app;
    VkImageCreateInfo info = gpu_image_info(
        FORMAT, (VkExtent2D){ 8, 8 }, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    info.mipLevels = info.arrayLayers = 2;
    VkImageViewCreateInfo view = { VK_TYPE(IMAGE_VIEW_CREATE_INFO),
                                   .image = gpu_image(&app->gpu, &info),
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = FORMAT };
    gpu_change_layout(app->commands, view.image, VK_IMAGE_ASPECT_COLOR_BIT,
                      VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    for (size_t i = 0; i < SIDES; i++) {
        view.subresourceRange =
            (VkImageSubresourceRange){ VK_IMAGE_ASPECT_COLOR_BIT, scene->parts[i] / 2, 1,
                                       scene->parts[i] % 2, 1 };
        scene->images[i].imageLayout = VK_IMAGE_LAYOUT_GENERAL;
        GPU_CREATE(&app->gpu, ImageView, &view, &scene->images[i].imageView);
    }
    const VkBufferImageCopy words = {
        .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, scene->parts[SOURCE] / 2,
                              scene->parts[SOURCE] % 2, 1 },
        .imageExtent = { 4, 4, 1 },
    };
    vkCmdCopyBufferToImage(app->commands, scene->buffer.handle, view.image, VK_IMAGE_LAYOUT_GENERAL,
                           1, &words);
    gpu_barrier(app->commands);
    flush(app);
}

static void bind_descriptors(const struct scene *scene, VkCommandBuffer commands,
                             VkDescriptorSetLayout set_layout, VkPipelineLayout layout)
{
    struct app *app = scene->app;
    VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET),       .descriptorCount = SIDES,
        .descriptorType = scene->shape.type, .pImageInfo = scene->images,
        .pBufferInfo = scene->ranges,        .pTexelBufferView = scene->texels,
    };
    if (has(scene, "pushed")) {
        GPU_CALL(&app->gpu, vkCmdPushDescriptorSetKHR, commands, COMPUTE, layout, 0, 1, &write);
        return;
    }
    VkDescriptorSet set = write.dstSet = make_set(app, set_layout, &scene->shape);
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
    if (has(scene, "copied")) {
        const VkCopyDescriptorSet copy = { VK_TYPE(COPY_DESCRIPTOR_SET), .srcSet = write.dstSet,
                                           .dstSet = set = make_set(app, set_layout, &scene->shape),
                                           .descriptorCount = SIDES };
        vkUpdateDescriptorSets(app->gpu.device, 0, NULL, 1, &copy);
    }
    const uint32_t offsets[] = { scene->parts[SOURCE] * PART_SIZE,
                                 scene->parts[TARGET] * PART_SIZE };
    vkCmdBindDescriptorSets(commands, COMPUTE, layout, 0, 1, &set,
                            has(scene, "dynamic") ? SIDES : 0, offsets);
}

static VkCommandBuffer record(const struct scene *scene)
{
    struct app *app = scene->app;
    const struct {
        uint32_t stride, first;
        VkDeviceAddress source;
    } push = { !has(scene, "crowded"), has(scene, "overrun") ? PART_WORDS : 0,
               scene->buffer.address + (VkDeviceSize)scene->parts[SOURCE] * PART_SIZE };
    const VkPushConstantRange range = { VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(push) };
    VkDescriptorSetLayout set_layout = make_set_layout(app, &scene->shape);
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, VK_SHADER_STAGE_COMPUTE_BIT,
                                has(scene, "address")  ? "layer-race.comp.address"
                                : has(scene, "image")  ? "layer-race.comp.image"
                                : has(scene, "texels") ? "layer-race.comp.texels"
                                                       : "layer-race.comp"),
        .layout = gpu_pipeline_layout(&app->gpu, 1, &set_layout, 1, &range),
    };
    VkCommandBuffer commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                              VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    vkCmdBindPipeline(commands, COMPUTE, gpu_compute_pipeline(&app->gpu, &info));
    bind_descriptors(scene, commands, set_layout, info.layout);
    vkCmdPushConstants(commands, info.layout, range.stageFlags, 0, sizeof(push), &push);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_barrier(commands);
    VK_MUST(vkEndCommandBuffer(commands));
    return commands;
}

/* The second time, each word of the target is written by another invocation than the first. */
static void submit_twice(const struct scene *scene, VkCommandBuffer commands)
{
    struct gpu *gpu = &scene->app->gpu;
    const VkSubmitInfo batch = { VK_TYPE(SUBMIT_INFO),
                                 .commandBufferCount = has(scene, "overlapping") ? 2 : 1,
                                 .pCommandBuffers = (VkCommandBuffer[]){ commands, commands } };
    for (uint32_t turn = 0; turn < 2; turn++) {
        for (uint32_t i = 0; i < PARTS * PART_WORDS; i++)
            scene->buffer.words[i] = i + 5 * turn;
        VK_MUST(vkQueueSubmit(gpu->queue, 1, &batch, VK_NULL_HANDLE));
        if (turn == 0 && has(scene, "hungry"))
            gpu_allocate(gpu, (VkMemoryRequirements){ MUCH_MEMORY, 1, UINT32_MAX }, 0);
        VK_MUST(vkQueueWaitIdle(gpu->queue));
    }
}

static void race(struct app *app)
{
    struct scene scene = { app, .buffer = make_buffer(app, PARTS * PART_WORDS, 0,
                                                      VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                                                          VK_BUFFER_USAGE_TRANSFER_SRC_BIT) };
    for (size_t i = 0; i < SIDES; i++)
        scene.parts[i] = (uint32_t)strtoul(app->arguments[i], NULL, 10);
    scene.shape = (struct set_shape){
        has(&scene, "image")     ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
        : has(&scene, "texels")  ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
        : has(&scene, "dynamic") ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
                                 : STORAGE,
        1, .more_bindings = 1,
        .flags = has(&scene, "pushed") ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0
    };
    describe_ranges(&scene);
    if (has(&scene, "image"))
        describe_images(&scene);
    submit_twice(&scene, record(&scene));
}

const struct scenario race_scenarios[] = {
    { "race", race, VULKAN_1(3), .needs.extensions = { "VK_KHR_push_descriptor" } },
    { "race-vulkan-1.0", race, VULKAN_1(0), .needs.features = FEATURES_FEWEST },
    { "race-robust", race, VULKAN_1(3), .needs.features = FEATURES_ROBUST,
      .needs.extensions = { "VK_EXT_robustness2" } },
    { 0 },
};
