/* Resources that end too soon, or that do not fit. */
#include "app.h"

#define COMBINED VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
#define PARTIAL VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT

static void look_now(const struct probe *probe, uint32_t element, uint32_t word)
{
    probe_bind(probe);
    look(probe, element, word);
    flush(probe->app);
}

static void destroyed_buffer(struct app *app)
{
    struct probe probe = probe_make(app, "", SHAPE(STORAGE, 4, .binding_flags = PARTIAL));
    struct buffer buffers[3];
    for (uint32_t i = 0; i < 3; i++) {
        buffers[i] = make_buffer(app, INPUT_WORDS, 100 * (i + 1), 0);
        write_buffer(app, probe.set, STORAGE, i, buffers[i].handle, VK_WHOLE_SIZE);
    }
    look_now(&probe, 0, 1);
    GPU_DESTROY(&app->gpu, buffers[0].handle);
    GPU_DESTROY(&app->gpu, buffers[1].memory);
    for (uint32_t i = 0; i < 3; i++)
        look_now(&probe, i, 1);
    write_buffer(app, probe.set, STORAGE, 0, buffers[2].handle, VK_WHOLE_SIZE);
    look_now(&probe, 0, 1);
}

/* The view goes, then an image under its view, then a sampler. Each is used before and after. */
static void destroyed_image(struct app *app)
{
    struct probe probe = probe_make(app, ".image", SHAPE(COMBINED, 1, .binding_flags = PARTIAL));
    for (uint32_t i = 0; i < 3; i++) {
        struct image image = make_image(app, VK_FORMAT_R32_UINT, 40 + i);
        VkSampler sampler = make_sampler(app);
        write_image(app, probe.set, 0, COMBINED, image.view, sampler);
        look_now(&probe, 0, 0);
        const uint64_t victims[] = { (uint64_t)image.view, (uint64_t)image.handle,
                                     (uint64_t)sampler };
        gpu_destroy(&app->gpu, victims[i]);
        look_now(&probe, 0, 0);
    }
}

/* After its end: in the same set, written again, and in a new set. */
static void destroyed_immutable_sampler(struct app *app)
{
    VkSampler sampler = make_sampler(app);
    const struct set_shape *shape =
        SHAPE(COMBINED, 1, .binding_flags = PARTIAL, .immutable_sampler = &sampler);
    struct probe probe = probe_make(app, ".image", shape);
    VkImageView view = make_image(app, VK_FORMAT_R32_UINT, 40).view;
    write_image(app, probe.set, 0, COMBINED, view, VK_NULL_HANDLE);
    look_now(&probe, 0, 0);
    GPU_DESTROY(&app->gpu, sampler);
    look_now(&probe, 0, 0);
    write_image(app, probe.set, 0, COMBINED, view, VK_NULL_HANDLE);
    look_now(&probe, 0, 0);
    probe.set = make_set(app, probe.set_layout, shape);
    write_image(app, probe.set, 0, COMBINED, view, VK_NULL_HANDLE);
    look_now(&probe, 0, 0);
}

/* The second swapchain may get the handles of the first. */
static void destroyed_swapchain(struct app *app)
{
    struct probe probe = probe_make(app, ".size", SHAPE(COMBINED, 1, .binding_flags = PARTIAL));
    VkSurfaceKHR surface = make_surface(app);
    for (int time = 0; time < 2; time++) {
        const struct swapchain swapchain = make_swapchain(app, surface);
        write_image(app, probe.set, 0, COMBINED,
                    fill_and_view(app, swapchain.image, VK_FORMAT_B8G8R8A8_UNORM, 0),
                    make_sampler(app));
        look_now(&probe, 0, 0);
        vkDestroySwapchainKHR(app->gpu.device, swapchain.handle, NULL);
        look_now(&probe, 0, 0);
    }
    vkDestroySurfaceKHR(app->gpu.instance, surface, NULL);
}

static void texel_buffer(struct app *app)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    struct probe probe = probe_make(app, ".texel", SHAPE(type, 1));
    VkBufferViewCreateInfo info = {
        VK_TYPE(BUFFER_VIEW_CREATE_INFO),
        .buffer = make_buffer(app, 64 + INPUT_WORDS, 100, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT)
                      .handle,
        .format = VK_FORMAT_R32G32_UINT,
        .offset = 256,
        .range = VK_WHOLE_SIZE,
    };
    VkBufferView view;
    GPU_CREATE(&app->gpu, BufferView, &info, &view);
    VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET), .dstSet = probe.set,       .descriptorCount = 1,
        .descriptorType = type,        .pTexelBufferView = &view,
    };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
    look_now(&probe, 0, 7);
    look_now(&probe, 0, 8);
}

/* A shader that it fits uses the image first, in the same command buffer. */
static void wrong_view_type(struct app *app)
{
    struct probe flat = probe_make(app, ".image", SHAPE(COMBINED, 1));
    struct probe volume = probe_make(app, ".volume", SHAPE(COMBINED, 1));
    struct image image = make_image(app, VK_FORMAT_R32_UINT, 42);
    NAME(app, IMAGE, image.handle, "bricks");
    write_image(app, flat.set, 0, COMBINED, image.view, make_sampler(app));
    volume.set = flat.set;
    probe_bind(&flat);
    look(&flat, 0, 0);
    look_now(&volume, 0, 0);
    app->slots_used--; /* what it read is undefined */
}

static void wrong_format(struct app *app)
{
    struct probe probe = probe_make(
        app, ".image",
        SHAPE(COMBINED, 1, .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR));
    VkDescriptorImageInfo image = { make_sampler(app),
                                    make_image(app, VK_FORMAT_R32_SFLOAT, 0).view,
                                    VK_IMAGE_LAYOUT_GENERAL };
    VkWriteDescriptorSet write = { VK_TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1,
                                   .descriptorType = COMBINED, .pImageInfo = &image };
    GPU_CALL(&app->gpu, vkCmdPushDescriptorSetKHR, app->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
             probe.layout, 1, 1, &write);
    look_now(&probe, 0, 0);
    app->slots_used--;
}

static void look_at_address(const struct probe *probe, VkDeviceAddress address)
{
    look_now(probe, (uint32_t)(address >> 32), (uint32_t)address);
}

static struct buffer look_at_vertices(struct app *app, struct probe *probe)
{
    *probe = probe_make(app, ".address", PROBE_SHAPE);
    struct buffer buffer = make_buffer(app, 10, 100, 0);
    NAME(app, BUFFER, buffer.handle, "vertices");
    look_at_address(probe, buffer.address + 36);
    return buffer;
}

static void address_past_the_end(struct app *app)
{
    struct probe probe;
    struct buffer buffer = look_at_vertices(app, &probe);
    look_at_address(&probe, buffer.address + 40);
}

static void address_freed(struct app *app)
{
    struct probe probe;
    struct buffer buffer = look_at_vertices(app, &probe);
    GPU_DESTROY(&app->gpu, buffer.handle);
    look_at_address(&probe, buffer.address + 8);
}

static void robust_pipeline(struct app *app)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkPipelineRobustnessCreateInfoEXT robustness = {
        VK_TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO_EXT),
        .storageBuffers = app->needs.features == FEATURES_ROBUST
                              ? VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT
                              : VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT,
    };
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    info.pNext = &robustness;
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);
}

#define ROBUST_EXTENSIONS                                                                          \
    {                                                                                              \
        "VK_EXT_pipeline_robustness", "VK_EXT_robustness2"                                         \
    }

const struct scenario resource_scenarios[] = {
    { "destroyed-buffer", destroyed_buffer, VULKAN_1(3), .needs.features = FEATURES_INDEXING },
    { "destroyed-image", destroyed_image, VULKAN_1(3), .needs.features = FEATURES_INDEXING },
    { "destroyed-immutable-sampler", destroyed_immutable_sampler, VULKAN_1(3),
      .needs.features = FEATURES_INDEXING },
    { "destroyed-swapchain", destroyed_swapchain, VULKAN_1(3), .needs.features = FEATURES_INDEXING,
      .needs.headless_surface = true, .needs.extensions = { "VK_KHR_swapchain" } },
    { "texel-buffer", texel_buffer, VULKAN_1(3) },
    { "wrong-view-type", wrong_view_type, VULKAN_1(3) },
    { "wrong-format", wrong_format, VULKAN_1(3), .needs.extensions = { "VK_KHR_push_descriptor" } },
    { "address-past-the-end", address_past_the_end, VULKAN_1(3) },
    { "address-freed", address_freed, VULKAN_1(3) },
    { "robust-pipeline", robust_pipeline, VULKAN_1(3), .needs.extensions = ROBUST_EXTENSIONS },
    { "unrobust-pipeline", robust_pipeline, VULKAN_1(3), .needs.features = FEATURES_ROBUST,
      .needs.extensions = ROBUST_EXTENSIONS },
    { 0 },
};
