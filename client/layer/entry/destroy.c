/* The ends of objects. Finished work is read first, so that its reports still describe them. */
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

DESTROYS(DestroyAccelerationStructureKHR, VkAccelerationStructureKHR, OBJECT_ACCELERATION_STRUCTURE)
DESTROYS(DestroyBuffer, VkBuffer, OBJECT_BUFFER)
DESTROYS(DestroyBufferView, VkBufferView, OBJECT_BUFFER_VIEW)
DESTROYS(DestroyCommandPool, VkCommandPool, OBJECT_COMMAND_POOL)
DESTROYS(DestroyDescriptorPool, VkDescriptorPool, OBJECT_SET_POOL)
DESTROYS(DestroyDescriptorSetLayout, VkDescriptorSetLayout, OBJECT_SET_LAYOUT)
DESTROYS(DestroyDescriptorUpdateTemplate, VkDescriptorUpdateTemplate, OBJECT_TEMPLATE)
DESTROYS(DestroyFence, VkFence, OBJECT_FENCE)
DESTROYS(DestroyFramebuffer, VkFramebuffer, OBJECT_FRAMEBUFFER)
DESTROYS(DestroyImage, VkImage, OBJECT_IMAGE)
DESTROYS(DestroyImageView, VkImageView, OBJECT_IMAGE_VIEW)
DESTROYS(DestroyIndirectCommandsLayoutEXT, VkIndirectCommandsLayoutEXT, OBJECT_COMMANDS_LAYOUT)
DESTROYS(DestroyPipeline, VkPipeline, OBJECT_PIPELINE)
DESTROYS(DestroyQueryPool, VkQueryPool, OBJECT_QUERY_POOL)
DESTROYS(DestroyRenderPass, VkRenderPass, OBJECT_RENDER_PASS)
DESTROYS(DestroySampler, VkSampler, OBJECT_SAMPLER)
DESTROYS(DestroySemaphore, VkSemaphore, OBJECT_SEMAPHORE)
DESTROYS(DestroyShaderEXT, VkShaderEXT, OBJECT_SHADER)
DESTROYS(DestroyShaderModule, VkShaderModule, OBJECT_MODULE)
DESTROYS(FreeMemory, VkDeviceMemory, OBJECT_MEMORY)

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

/* The driver's object goes with the layer's last reference to it. */
void hook_DestroyPipelineLayout(VkDevice handle, VkPipelineLayout layout,
                                const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    state_forget(&device_of(handle)->state, OBJECT_PIPELINE_LAYOUT, KEY(layout));
}
