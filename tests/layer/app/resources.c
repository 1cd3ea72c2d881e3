/* Resources that end too soon, or that do not fit. */
#include "app.h"

#define COMBINED VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
#define PARTIAL VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT

static void look_now(const struct probe *probe, uint32_t element, uint32_t word)
{
    probe_bind(probe);
    look(probe, element, word);
    flush(probe->gpu);
}

static void destroyed_buffer(struct gpu *gpu)
{
    struct probe probe = probe_make(gpu, "", SHAPE(STORAGE, 4, .binding_flags = PARTIAL));
    struct buffer buffers[3];
    for (uint32_t i = 0; i < 3; i++) {
        buffers[i] = make_buffer(gpu, INPUT_WORDS, 100 * (i + 1), 0);
        write_buffer(gpu, probe.set, STORAGE, i, buffers[i].handle, VK_WHOLE_SIZE);
    }
    look_now(&probe, 0, 1);
    DESTROY(gpu, buffers[0].handle);
    DESTROY(gpu, buffers[1].memory);
    for (uint32_t i = 0; i < 3; i++)
        look_now(&probe, i, 1);
    write_buffer(gpu, probe.set, STORAGE, 0, buffers[2].handle, VK_WHOLE_SIZE);
    look_now(&probe, 0, 1);
}

/* The view goes, then an image under its view, then a sampler. Each is used before and after. */
static void destroyed_image(struct gpu *gpu)
{
    struct probe probe = probe_make(gpu, ".image", SHAPE(COMBINED, 1, .binding_flags = PARTIAL));
    for (uint32_t i = 0; i < 3; i++) {
        struct image image = make_image(gpu, VK_FORMAT_R32_UINT, 40 + i);
        VkSampler sampler = make_sampler(gpu);
        write_image(gpu, probe.set, 0, COMBINED, image.view, sampler);
        look_now(&probe, 0, 0);
        const uint64_t victims[] = { (uint64_t)image.view, (uint64_t)image.handle,
                                     (uint64_t)sampler };
        destroy(gpu, victims[i]);
        look_now(&probe, 0, 0);
    }
}

/* After its end: in the same set, written again, and in a new set. */
static void destroyed_immutable_sampler(struct gpu *gpu)
{
    VkSampler sampler = make_sampler(gpu);
    const struct set_shape *shape =
        SHAPE(COMBINED, 1, .binding_flags = PARTIAL, .immutable_sampler = &sampler);
    struct probe probe = probe_make(gpu, ".image", shape);
    VkImageView view = make_image(gpu, VK_FORMAT_R32_UINT, 40).view;
    write_image(gpu, probe.set, 0, COMBINED, view, VK_NULL_HANDLE);
    look_now(&probe, 0, 0);
    DESTROY(gpu, sampler);
    look_now(&probe, 0, 0);
    write_image(gpu, probe.set, 0, COMBINED, view, VK_NULL_HANDLE);
    look_now(&probe, 0, 0);
    probe.set = make_set(gpu, probe.set_layout, shape);
    write_image(gpu, probe.set, 0, COMBINED, view, VK_NULL_HANDLE);
    look_now(&probe, 0, 0);
}

static VkSwapchainKHR make_swapchain(struct gpu *gpu, VkSurfaceKHR surface, VkImage *acquired)
{
    VkSurfaceCapabilitiesKHR limits;
    CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, surface, &limits));
    const VkSwapchainCreateInfoKHR info = {
        TYPE(SWAPCHAIN_CREATE_INFO_KHR),
        .surface = surface,
        .minImageCount = limits.minImageCount,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = { 2, 2 },
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
    };
    VkSwapchainKHR swapchain;
    CHECK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &swapchain));
    VkImage images[16];
    uint32_t count = ARRAY_LEN(images), index;
    for (int time = 0; time < 2; time++)
        CHECK(vkGetSwapchainImagesKHR(gpu->device, swapchain, &count, images));
    VkFence fence = make_fence(gpu);
    CHECK(vkAcquireNextImageKHR(gpu->device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence, &index));
    CHECK(vkWaitForFences(gpu->device, 1, &fence, true, UINT64_MAX));
    *acquired = images[index];
    return swapchain;
}

/* The second swapchain may get the handles of the first. */
static void destroyed_swapchain(struct gpu *gpu)
{
    struct probe probe = probe_make(gpu, ".size", SHAPE(COMBINED, 1, .binding_flags = PARTIAL));
    VkSurfaceKHR surface;
    CHECK(vkCreateHeadlessSurfaceEXT(
        gpu->instance, &(VkHeadlessSurfaceCreateInfoEXT){ TYPE(HEADLESS_SURFACE_CREATE_INFO_EXT) },
        NULL, &surface));
    for (int time = 0; time < 2; time++) {
        VkImage image;
        VkSwapchainKHR swapchain = make_swapchain(gpu, surface, &image);
        write_image(gpu, probe.set, 0, COMBINED,
                    fill_and_view(gpu, image, VK_FORMAT_B8G8R8A8_UNORM, 0), make_sampler(gpu));
        look_now(&probe, 0, 0);
        vkDestroySwapchainKHR(gpu->device, swapchain, NULL);
        look_now(&probe, 0, 0);
    }
    vkDestroySurfaceKHR(gpu->instance, surface, NULL);
}

static void texel_buffer(struct gpu *gpu)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    struct probe probe = probe_make(gpu, ".texel", SHAPE(type, 1));
    VkBufferViewCreateInfo info = {
        TYPE(BUFFER_VIEW_CREATE_INFO),
        .buffer = make_buffer(gpu, 64 + INPUT_WORDS, 100, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT)
                      .handle,
        .format = VK_FORMAT_R32G32_UINT,
        .offset = 256,
        .range = VK_WHOLE_SIZE,
    };
    VkBufferView view;
    CHECK(vkCreateBufferView(gpu->device, &info, NULL, &view));
    OWN(gpu, BUFFER_VIEW, view);
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET), .dstSet = probe.set,       .descriptorCount = 1,
        .descriptorType = type,     .pTexelBufferView = &view,
    };
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    look_now(&probe, 0, 7);
    look_now(&probe, 0, 8);
}

/* A shader that it fits uses the image first, in the same command buffer. */
static void wrong_view_type(struct gpu *gpu)
{
    struct probe flat = probe_make(gpu, ".image", SHAPE(COMBINED, 1));
    struct probe volume = probe_make(gpu, ".volume", SHAPE(COMBINED, 1));
    struct image image = make_image(gpu, VK_FORMAT_R32_UINT, 42);
    NAME(gpu, IMAGE, image.handle, "bricks");
    write_image(gpu, flat.set, 0, COMBINED, image.view, make_sampler(gpu));
    volume.set = flat.set;
    probe_bind(&flat);
    look(&flat, 0, 0);
    look_now(&volume, 0, 0);
    gpu->slots_used--; /* what it read is undefined */
}

static void wrong_format(struct gpu *gpu)
{
    struct probe probe = probe_make(
        gpu, ".image",
        SHAPE(COMBINED, 1, .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR));
    VkDescriptorImageInfo image = { make_sampler(gpu),
                                    make_image(gpu, VK_FORMAT_R32_SFLOAT, 0).view,
                                    VK_IMAGE_LAYOUT_GENERAL };
    VkWriteDescriptorSet write = { TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1,
                                   .descriptorType = COMBINED, .pImageInfo = &image };
    CALL(gpu, vkCmdPushDescriptorSetKHR, gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
         probe.layout, 1, 1, &write);
    look_now(&probe, 0, 0);
    gpu->slots_used--;
}

static void look_at_address(const struct probe *probe, VkDeviceAddress address)
{
    look_now(probe, (uint32_t)(address >> 32), (uint32_t)address);
}

static struct buffer look_at_vertices(struct gpu *gpu, struct probe *probe)
{
    *probe = probe_make(gpu, ".address", PROBE_SHAPE);
    struct buffer buffer = make_buffer(gpu, 10, 100, 0);
    NAME(gpu, BUFFER, buffer.handle, "vertices");
    look_at_address(probe, buffer.address + 36);
    return buffer;
}

static void address_past_the_end(struct gpu *gpu)
{
    struct probe probe;
    struct buffer buffer = look_at_vertices(gpu, &probe);
    look_at_address(&probe, buffer.address + 40);
}

static void address_freed(struct gpu *gpu)
{
    struct probe probe;
    struct buffer buffer = look_at_vertices(gpu, &probe);
    DESTROY(gpu, buffer.handle);
    look_at_address(&probe, buffer.address + 8);
}

static void robust_pipeline(struct gpu *gpu)
{
    struct probe probe = probe_layout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkPipelineRobustnessCreateInfoEXT robustness = {
        TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO_EXT),
        .storageBuffers = gpu->needs.features == FEATURES_ROBUST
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
