/* Vulkan's headers, and the few newer declarations that the layer follows. With these, a build on
 * old headers treats a new program exactly as a build on new ones does. */
#ifndef SPVD_LAYER_API_H
#define SPVD_LAYER_API_H

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>
#include <vulkan/vulkan.h>

#ifndef VK_EXT_shader_object
#define VK_OBJECT_TYPE_SHADER_EXT ((VkObjectType)1000482000)
#define VK_ERROR_INCOMPATIBLE_SHADER_BINARY_EXT ((VkResult)1000482000)
#define VK_SHADER_CODE_TYPE_BINARY_EXT 0
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    uint32_t codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;

typedef VkResult (*PFN_vkCreateShadersEXT)(VkDevice, uint32_t, const VkShaderCreateInfoEXT *,
                                           const VkAllocationCallbacks *, VkShaderEXT *);
typedef void (*PFN_vkDestroyShaderEXT)(VkDevice, VkShaderEXT, const VkAllocationCallbacks *);
typedef VkResult (*PFN_vkGetShaderBinaryDataEXT)(VkDevice, VkShaderEXT, size_t *, void *);
typedef void (*PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *,
                                        const VkShaderEXT *);
#endif

#ifndef VK_KHR_maintenance6
typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t firstSet;
    uint32_t setCount;
    const uint32_t *pBufferIndices;
    const VkDeviceSize *pOffsets;
} VkSetDescriptorBufferOffsetsInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t set;
} VkBindDescriptorBufferEmbeddedSamplersInfoEXT;

typedef void (*PFN_vkCmdSetDescriptorBufferOffsets2EXT)(
    VkCommandBuffer, const VkSetDescriptorBufferOffsetsInfoEXT *);
typedef void (*PFN_vkCmdBindDescriptorBufferEmbeddedSamplers2EXT)(
    VkCommandBuffer, const VkBindDescriptorBufferEmbeddedSamplersInfoEXT *);
#endif

#ifndef VK_VERSION_1_4
#define VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO ((VkStructureType)1000470005)
#define VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO ((VkStructureType)1000470006)

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint64_t flags;
} VkPipelineCreateFlags2CreateInfo;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint64_t usage;
} VkBufferUsageFlags2CreateInfo;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t firstSet;
    uint32_t descriptorSetCount;
    const VkDescriptorSet *pDescriptorSets;
    uint32_t dynamicOffsetCount;
    const uint32_t *pDynamicOffsets;
} VkBindDescriptorSetsInfo;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkPipelineLayout layout;
    VkShaderStageFlags stageFlags;
    uint32_t offset;
    uint32_t size;
    const void *pValues;
} VkPushConstantsInfo;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t set;
    uint32_t descriptorWriteCount;
    const VkWriteDescriptorSet *pDescriptorWrites;
} VkPushDescriptorSetInfo;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDescriptorUpdateTemplate descriptorUpdateTemplate;
    VkPipelineLayout layout;
    uint32_t set;
    const void *pData;
} VkPushDescriptorSetWithTemplateInfo;

typedef PFN_vkCmdPushDescriptorSetKHR PFN_vkCmdPushDescriptorSet;
typedef PFN_vkCmdPushDescriptorSetWithTemplateKHR PFN_vkCmdPushDescriptorSetWithTemplate;
typedef void (*PFN_vkCmdBindDescriptorSets2)(VkCommandBuffer, const VkBindDescriptorSetsInfo *);
typedef void (*PFN_vkCmdPushConstants2)(VkCommandBuffer, const VkPushConstantsInfo *);
typedef void (*PFN_vkCmdPushDescriptorSet2)(VkCommandBuffer, const VkPushDescriptorSetInfo *);
typedef void (*PFN_vkCmdPushDescriptorSetWithTemplate2)(
    VkCommandBuffer, const VkPushDescriptorSetWithTemplateInfo *);
#endif

#endif
