/* Resources, descriptor sets and layouts. */
#include "app.h"

enum { MOST_BINDINGS = 4 };

struct buffer make_buffer(struct app *app, uint32_t word_count, uint32_t first,
                          VkBufferUsageFlags more_usage)
{
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                     VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    struct gpu_buffer made =
        gpu_mapped_buffer(&app->gpu, word_count * sizeof(uint32_t), usage | more_usage);
    struct buffer buffer = { made.handle, made.memory, (void *)made.bytes, made.address };
    for (uint32_t i = 0; i < word_count; i++)
        buffer.words[i] = first + i;
    return buffer;
}

VkImageView fill_and_view(struct app *app, VkImage image, VkFormat format, uint32_t value)
{
    const VkImageSubresourceRange all = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };
    gpu_change_layout(app->commands, image, all.aspectMask, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_GENERAL);
    vkCmdClearColorImage(app->commands, image, VK_IMAGE_LAYOUT_GENERAL,
                         &(VkClearColorValue){ .uint32 = { value } }, 1, &all);
    gpu_barrier(app->commands);
    return gpu_view(&app->gpu, image, VK_IMAGE_VIEW_TYPE_2D, format, all.aspectMask);
}

struct image make_image(struct app *app, VkFormat format, uint32_t value)
{
    const VkImageUsageFlags usage =
        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    const VkImageCreateInfo info = gpu_image_info(format, (VkExtent2D){ 2, 2 }, usage);
    VkImage image = gpu_image(&app->gpu, &info);
    return (struct image){ image, fill_and_view(app, image, format, value) };
}

VkSampler make_sampler(struct app *app)
{
    VkSampler sampler;
    VK_CHECK(vkCreateSampler(
        app->gpu.device, &(VkSamplerCreateInfo){ VK_TYPE(SAMPLER_CREATE_INFO) }, NULL, &sampler));
    GPU_OWN(&app->gpu, Sampler, sampler);
    return sampler;
}

VkFence make_fence(struct app *app)
{
    VkFence fence;
    VK_CHECK(vkCreateFence(app->gpu.device, &(VkFenceCreateInfo){ VK_TYPE(FENCE_CREATE_INFO) },
                           NULL, &fence));
    GPU_OWN(&app->gpu, Fence, fence);
    return fence;
}

VkSemaphore make_timeline(struct app *app)
{
    const VkSemaphoreTypeCreateInfo type = { VK_TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                             .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
    const VkSemaphoreCreateInfo info = { VK_TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type };
    VkSemaphore semaphore;
    GPU_CREATE(&app->gpu, Semaphore, &info, &semaphore);
    return semaphore;
}

static bool updates_after_bind(const struct set_shape *shape)
{
    return shape->binding_flags & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
}

/* Returns how many there are. */
static uint32_t list_bindings(const struct set_shape *shape,
                              VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS])
{
    VkShaderStageFlags stages = shape->stages ? shape->stages : VK_SHADER_STAGE_ALL;
    uint32_t count = 0;
    for (; count <= shape->more_bindings; count++)
        bindings[count] =
            (VkDescriptorSetLayoutBinding){ count, shape->type, shape->count, stages, NULL };
    if (shape->then_sampler) {
        bindings[count] =
            (VkDescriptorSetLayoutBinding){ count, VK_DESCRIPTOR_TYPE_SAMPLER, 1, stages, NULL };
        count++;
    }
    bindings[count - 1].pImmutableSamplers = shape->immutable_sampler;
    return count;
}

VkDescriptorSetLayout make_set_layout(struct app *app, const struct set_shape *shape)
{
    VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS];
    const VkDescriptorBindingFlags binding_flags[MOST_BINDINGS] = { shape->binding_flags };
    uint32_t count = list_bindings(shape, bindings);
    VkDescriptorSetLayoutCreateFlags flags = shape->flags;
    if (updates_after_bind(shape))
        flags |= VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    return gpu_set_layout(&app->gpu, flags, bindings, shape->binding_flags ? binding_flags : NULL,
                          count, shape->chain);
}

VkDescriptorSet make_set(struct app *app, VkDescriptorSetLayout layout,
                         const struct set_shape *shape)
{
    VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS];
    uint32_t count = list_bindings(shape, bindings);
    VkDescriptorPoolCreateFlags flags =
        updates_after_bind(shape) ? VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT : 0;
    VkDescriptorPool pool = gpu_descriptor_pool(&app->gpu, flags, bindings, count, 1, shape->chain);
    return gpu_set(&app->gpu, pool, layout, shape->variable_count);
}

void write_buffer(struct app *app, VkDescriptorSet set, VkDescriptorType type, uint32_t element,
                  VkBuffer buffer, VkDeviceSize range)
{
    VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,
        .dstArrayElement = element,    .descriptorCount = 1,
        .descriptorType = type,        .pBufferInfo = &(VkDescriptorBufferInfo){ buffer, 0, range },
    };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
}

void write_image(struct app *app, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                 VkImageView view, VkSampler sampler)
{
    VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET),
        .dstSet = set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = type,
        .pImageInfo = &(VkDescriptorImageInfo){ sampler, view, VK_IMAGE_LAYOUT_GENERAL },
    };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
}

VkSurfaceKHR make_surface(struct app *app)
{
    const VkHeadlessSurfaceCreateInfoEXT info = { VK_TYPE(HEADLESS_SURFACE_CREATE_INFO_EXT) };
    VkSurfaceKHR surface;
    VK_CHECK(vkCreateHeadlessSurfaceEXT(app->gpu.instance, &info, NULL, &surface));
    return surface;
}

struct swapchain make_swapchain(struct app *app, VkSurfaceKHR surface)
{
    VkSurfaceCapabilitiesKHR limits;
    VK_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(app->gpu.physical, surface, &limits));
    const VkSwapchainCreateInfoKHR info = {
        VK_TYPE(SWAPCHAIN_CREATE_INFO_KHR),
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
    VK_CHECK(vkCreateSwapchainKHR(app->gpu.device, &info, NULL, &swapchain));
    VkImage images[16];
    uint32_t count = ARRAY_LEN(images), index;
    for (int time = 0; time < 2; time++)
        VK_CHECK(vkGetSwapchainImagesKHR(app->gpu.device, swapchain, &count, images));
    VkFence fence = make_fence(app);
    VK_CHECK(vkAcquireNextImageKHR(app->gpu.device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence,
                                   &index));
    VK_CHECK(vkWaitForFences(app->gpu.device, 1, &fence, true, UINT64_MAX));
    return (struct swapchain){ swapchain, images[index], index };
}
