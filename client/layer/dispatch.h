/* The commands that the layer calls in the next layer, and how a file offers its own. */
#ifndef SPVD_LAYER_DISPATCH_H
#define SPVD_LAYER_DISPATCH_H

#include "api.h"

/* A name without a suffix also stands for the extension command that it was promoted from. */
/* clang-format off */
#define INSTANCE_COMMANDS(X) \
    X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceProperties) \
    X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceMemoryProperties) \
    X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT)

#define DEVICE_COMMANDS(X) \
    X(DestroyDevice) X(GetDeviceQueue) X(GetDeviceQueue2) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) \
    X(CreateBuffer) X(DestroyBuffer) X(BindBufferMemory) X(BindBufferMemory2) \
    X(GetBufferMemoryRequirements) X(GetBufferDeviceAddress) \
    X(CreateBufferView) X(DestroyBufferView) \
    X(CreateImage) X(DestroyImage) X(BindImageMemory) X(BindImageMemory2) \
    X(CreateImageView) X(DestroyImageView) X(CreateSampler) X(DestroySampler) \
    X(GetSwapchainImagesKHR) X(DestroySwapchainKHR) \
    X(CreateAccelerationStructureKHR) X(DestroyAccelerationStructureKHR) \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) \
    X(CreateDescriptorPool) X(DestroyDescriptorPool) X(ResetDescriptorPool) \
    X(AllocateDescriptorSets) X(FreeDescriptorSets) X(UpdateDescriptorSets) \
    X(CreateDescriptorUpdateTemplate) X(DestroyDescriptorUpdateTemplate) \
    X(UpdateDescriptorSetWithTemplate) \
    X(CreatePipelineLayout) X(DestroyPipelineLayout) X(CreateShaderModule) X(DestroyShaderModule) \
    X(CreateComputePipelines) X(CreateGraphicsPipelines) X(CreateRayTracingPipelinesKHR) \
    X(DestroyPipeline) X(CreateShadersEXT) X(DestroyShaderEXT) X(GetShaderBinaryDataEXT) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdExecuteCommands) \
    X(CmdPipelineBarrier) X(CmdFillBuffer) \
    X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdBindDescriptorSets) X(CmdBindDescriptorSets2) \
    X(CmdPushConstants) X(CmdPushConstants2) X(CmdPushDescriptorSet) X(CmdPushDescriptorSet2) \
    X(CmdPushDescriptorSetWithTemplate) X(CmdPushDescriptorSetWithTemplate2) \
    X(CmdBindDescriptorBuffersEXT) X(CmdSetDescriptorBufferOffsetsEXT) \
    X(CmdSetDescriptorBufferOffsets2EXT) X(CmdBindDescriptorBufferEmbeddedSamplersEXT) \
    X(CmdBindDescriptorBufferEmbeddedSamplers2EXT) \
    X(CmdDraw) X(CmdDrawIndexed) X(CmdDrawIndirect) X(CmdDrawIndexedIndirect) \
    X(CmdDrawIndirectCount) X(CmdDrawIndexedIndirectCount) X(CmdDrawIndirectByteCountEXT) \
    X(CmdDrawMultiEXT) X(CmdDrawMultiIndexedEXT) \
    X(CmdDrawMeshTasksEXT) X(CmdDrawMeshTasksIndirectEXT) X(CmdDrawMeshTasksIndirectCountEXT) \
    X(CmdDrawMeshTasksNV) X(CmdDrawMeshTasksIndirectNV) X(CmdDrawMeshTasksIndirectCountNV) \
    X(CmdDispatch) X(CmdDispatchIndirect) X(CmdDispatchBase) \
    X(CmdTraceRaysKHR) X(CmdTraceRaysIndirectKHR) X(CmdTraceRaysIndirect2KHR) \
    X(QueueSubmit) X(QueueSubmit2) X(QueueBindSparse) X(QueuePresentKHR) \
    X(QueueWaitIdle) X(DeviceWaitIdle) X(WaitForFences) X(GetFenceStatus) \
    X(WaitSemaphores) X(GetSemaphoreCounterValue) X(SignalSemaphore) \
    X(SetEvent) X(GetEventStatus) X(GetQueryPoolResults) X(AcquireNextImageKHR) \
    X(SetDebugUtilsObjectNameEXT) X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) \
    X(CmdInsertDebugUtilsLabelEXT)
/* clang-format on */

#define COMMAND_MEMBER(name) PFN_vk##name name;

struct instance_commands {
    INSTANCE_COMMANDS(COMMAND_MEMBER)
};

struct device_commands {
    DEVICE_COMMANDS(COMMAND_MEMBER)
};

struct hook {
    const char *name; /* NULL ends a list */
    PFN_vkVoidFunction function;
};

/* The conditional makes the compiler check the function against the command's own type. */
#define HOOK(name)                                                                                 \
    {                                                                                              \
        "vk" #name, (PFN_vkVoidFunction)(1 ? (name) : (PFN_vk##name)0)                             \
    }

extern const struct hook instance_hooks[], messenger_hooks[], extension_hooks[];
extern const struct hook device_creation_hooks[], device_hooks[];
extern const struct hook resource_hooks[], name_hooks[], shape_hooks[], set_hooks[], update_hooks[];
extern const struct hook layout_hooks[], module_hooks[], pipeline_hooks[], shader_object_hooks[];
extern const struct hook command_hooks[], binding_hooks[], push_constant_hooks[];
extern const struct hook push_descriptor_hooks[], descriptor_buffer_hooks[];
extern const struct hook action_hooks[], submit_hooks[], wait_hooks[];

void load_instance_commands(struct instance_commands *commands, PFN_vkGetInstanceProcAddr get,
                            VkInstance instance, uint32_t api_version);
void load_device_commands(struct device_commands *commands, PFN_vkGetDeviceProcAddr get,
                          VkDevice device);

#endif
