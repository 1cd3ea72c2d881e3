/* The ends of objects. Finished work is read first, so that its reports still describe them. */
#include "client/layer/shaders/background.h"
#include "client/layer/shaders/checked_variants.h"
#include "client/layer/state/late_destruction.h"
#include "client/layer/state/resources.h"
#include "handles.h"

#define DESTROYS(name, type, kind)                                                                 \
    void hook_##name(VkDevice handle, type object, const VkAllocationCallbacks *allocator)         \
    {                                                                                              \
        struct device *device = device_of(handle);                                                 \
        work_poll(&device->work);                                                                  \
        state_forget(&device->state, kind, KEY(object));                                           \
        device->gpu.next.name(handle, object, allocator);                                          \
    }

#define DESTRUCTION(function)                                                                      \
    (&(struct destruction){ NULL, function, KEY(object), allocator,                                \
                            allocator ? *allocator : (VkAllocationCallbacks){ 0 } })

/* The driver's call waits while a proved command needs the resource. */
#define DESTROYS_RESOURCE(name, type, kind)                                                        \
    static void end_##name(VkDevice handle, uint64_t object,                                       \
                           const VkAllocationCallbacks *allocator)                                 \
    {                                                                                              \
        device_of(handle)->gpu.next.name(handle, (type)object, allocator);                         \
    }                                                                                              \
    void hook_##name(VkDevice handle, type object, const VkAllocationCallbacks *allocator)         \
    {                                                                                              \
        struct device *device = device_of(handle);                                                 \
        work_poll(&device->work);                                                                  \
        resource_destroy(&device->state, kind, DESTRUCTION(end_##name));                           \
    }

/* All of it waits while a recipe names the object. */
#define UNLESS_PINNED(name, type, kind)                                                            \
    void hook_##name(VkDevice handle, type object, const VkAllocationCallbacks *allocator)         \
    {                                                                                              \
        struct device *device = device_of(handle);                                                 \
        work_poll(&device->work);                                                                  \
        if (!object_put_off(&device->state, kind, DESTRUCTION(end_##name)))                        \
            end_##name(handle, KEY(object), allocator);                                            \
    }

#define DESTROYS_UNLESS_PINNED(name, type, kind)                                                   \
    static void end_##name(VkDevice handle, uint64_t object,                                       \
                           const VkAllocationCallbacks *allocator)                                 \
    {                                                                                              \
        (void)allocator;                                                                           \
        struct device *device = device_of(handle);                                                 \
        state_forget(&device->state, kind, object);                                                \
        device->gpu.next.name(handle, (type)object, NULL);                                         \
    }                                                                                              \
    UNLESS_PINNED(name, type, kind)

DESTROYS_RESOURCE(DestroyAccelerationStructureKHR, VkAccelerationStructureKHR,
                  OBJECT_ACCELERATION_STRUCTURE)
DESTROYS_RESOURCE(DestroyBuffer, VkBuffer, OBJECT_BUFFER)
DESTROYS_RESOURCE(DestroyBufferView, VkBufferView, OBJECT_BUFFER_VIEW)
DESTROYS(DestroyCommandPool, VkCommandPool, OBJECT_COMMAND_POOL)
DESTROYS(DestroyDescriptorPool, VkDescriptorPool, OBJECT_SET_POOL)
DESTROYS(DestroyDescriptorSetLayout, VkDescriptorSetLayout, OBJECT_SET_LAYOUT)
DESTROYS(DestroyDescriptorUpdateTemplate, VkDescriptorUpdateTemplate, OBJECT_TEMPLATE)
DESTROYS(DestroyFence, VkFence, OBJECT_FENCE)
DESTROYS(DestroyFramebuffer, VkFramebuffer, OBJECT_FRAMEBUFFER)
DESTROYS_RESOURCE(DestroyImage, VkImage, OBJECT_IMAGE)
DESTROYS_RESOURCE(DestroyImageView, VkImageView, OBJECT_IMAGE_VIEW)
DESTROYS(DestroyIndirectCommandsLayoutEXT, VkIndirectCommandsLayoutEXT, OBJECT_COMMANDS_LAYOUT)
DESTROYS(DestroyQueryPool, VkQueryPool, OBJECT_QUERY_POOL)
DESTROYS_UNLESS_PINNED(DestroyRenderPass, VkRenderPass, OBJECT_RENDER_PASS)
DESTROYS_RESOURCE(DestroySampler, VkSampler, OBJECT_SAMPLER)
DESTROYS(DestroySemaphore, VkSemaphore, OBJECT_SEMAPHORE)
DESTROYS(DestroyShaderEXT, VkShaderEXT, OBJECT_SHADER)
DESTROYS_UNLESS_PINNED(DestroyShaderModule, VkShaderModule, OBJECT_MODULE)
DESTROYS_RESOURCE(FreeMemory, VkDeviceMemory, OBJECT_MEMORY)

/* Its images have no destruction of their own, and their handles will be used again. */
void hook_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                              const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    const struct resource *owner = FIND(&device->state, OBJECT_SWAPCHAIN, swapchain);
    work_poll(&device->work);
    for (const struct use *use; owner && (use = LIST_FIRST(&owner->users));)
        state_forget(&device->state, OBJECT_IMAGE,
                     CONTAINER_OF(use, struct resource, parent)->object.handle);
    state_forget(&device->state, OBJECT_SWAPCHAIN, KEY(swapchain));
    device->gpu.next.DestroySwapchainKHR(handle, swapchain, allocator);
}

/* Its libraries may end with it, and so come last. */
static void end_DestroyPipeline(VkDevice handle, uint64_t pipeline,
                                const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct executable *executable = object_retain(FIND(&device->state, OBJECT_PIPELINE, pipeline));
    struct recipe *recipe = executable ? executable->recipe : NULL;
    if (recipe)
        background_withdraw(recipe);
    state_forget(&device->state, OBJECT_PIPELINE, pipeline);
    device->gpu.next.DestroyPipeline(handle, (VkPipeline)pipeline, allocator);
    if (recipe)
        checked_variant_discard(recipe);
    object_release(executable);
}
UNLESS_PINNED(DestroyPipeline, VkPipeline, OBJECT_PIPELINE)

/* The driver's object goes with the layer's last reference to it. */
static void end_DestroyPipelineLayout(VkDevice handle, uint64_t layout,
                                      const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    state_forget(&device_of(handle)->state, OBJECT_PIPELINE_LAYOUT, layout);
}
UNLESS_PINNED(DestroyPipelineLayout, VkPipelineLayout, OBJECT_PIPELINE_LAYOUT)
