/* Vulkan's headers, and whatever the layer follows that Debian 12's lack. vk/registry.py adds the
 * commands, formats and structs of this file to those of vk.xml, so a build on old headers treats a
 * new program exactly as a build on new ones does. */
#ifndef SPVD_LAYER_VK_API_H
#define SPVD_LAYER_VK_API_H

#define VK_NO_PROTOTYPES
#include <stdbool.h>
#include <vulkan/vk_layer.h>
#include <vulkan/vulkan.h>

/* FORMATS(first, last, bytes in a texel block, scalar kind):
 *   FORMATS(1000288000, 1000288029, 16, FLOAT)    ASTC in three dimensions
 *   FORMATS(1000460000, 1000460000, 1, NONE)      ARM's tensor elements
 *   FORMATS(1000460001, 1000460001, 2, FLOAT)     FORMATS(1000460002, 1000460003, 1, FLOAT)
 *   FORMATS(1000470000, 1000470000, 2, FLOAT)     A1B5G5R5_UNORM_PACK16
 *   FORMATS(1000470001, 1000470001, 1, FLOAT)     A8_UNORM
 *   FORMATS(1000609000, 1000609000, 2, UNSIGNED)  ARM's with 10, 12 and 14 bits
 *   FORMATS(1000609001, 1000609001, 4, UNSIGNED)  FORMATS(1000609002, 1000609002, 8, UNSIGNED)
 *   FORMATS(1000609003, 1000609003, 2, UNSIGNED)  FORMATS(1000609004, 1000609004, 4, UNSIGNED)
 *   FORMATS(1000609005, 1000609005, 8, UNSIGNED)  FORMATS(1000609006, 1000609006, 2, UNSIGNED)
 *   FORMATS(1000609007, 1000609007, 4, UNSIGNED)  FORMATS(1000609008, 1000609008, 8, UNSIGNED)
 *   FORMATS(1000609009, 1000609009, 2, FLOAT)     FORMATS(1000609010, 1000609010, 4, FLOAT)
 *   FORMATS(1000609011, 1000609011, 8, FLOAT)     FORMATS(1000609012, 1000609013, 6, FLOAT)
 *
 * Structs that may be chained to a create info, and that change no check:
 *   STRUCT(1000134004) a shader's graph node
 *   STRUCT(1000135007) opaque capture data          STRUCT(1000232001) attachment locations
 *   STRUCT(1000232002) input attachment indices     STRUCT(1000298010) offline pipelines
 *   STRUCT(1000418001) sliced views                 STRUCT(1000428001) a pipeline's metadata
 *   STRUCT(1000452005) STRUCT(1000453001) STRUCT(1000453002) STRUCT(1000529003) OHOS and QNX
 *   STRUCT(1000569007) cluster structures
 *   STRUCT(1000575002) image alignment              STRUCT(1000611002) layered density maps
 *   STRUCT(1000628002) custom resolves              STRUCT(1000631003) optical flow
 *   STRUCT(1000668002) STRUCT(1000668003) STRUCT(1000668005) 64-bit image usage
 *   STRUCT(1000010000) STRUCT(1000010001) Android   STRUCT(1000247000) validation features
 *   STRUCT(1000687001) image tiling */
#define STRUCT(value) ((VkStructureType)(value))
#define TYPE_IMAGE_CREATE_FLAGS_2 STRUCT(1000668001)
#define TYPE_BIND_MEMORY_STATUS ((VkStructureType)1000545002)
#define TYPE_SLICED_VIEW ((VkStructureType)1000418001)
#define TYPE_MAINTENANCE_7_PROPERTIES ((VkStructureType)1000562001)
#define TYPE_GENERATED_PIPELINE ((VkStructureType)1000572013)
#define TYPE_GENERATED_SHADERS ((VkStructureType)1000572014)
#define TYPE_PER_STAGE_SET_FEATURES ((VkStructureType)1000516000)
#define TYPE_INHERITANCE_FEATURES ((VkStructureType)1000559000)
#define TYPE_PUSH_BANK_FEATURES ((VkStructureType)1000580001)
#define TYPE_COOPERATIVE_MATRIX_FEATURES ((VkStructureType)1000506000)

#define DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE ((VkDynamicState)1000524000)
#define IMAGE_CREATE_ALIAS_SINGLE_LAYER 0x400000U
#define BUFFER_USAGE_VIDEO 0x1e000U /* the source or destination of decoding or encoding */
#define SHADER_CREATE_LINK_STAGE 0x1U
#define SHADER_CREATE_INDIRECT_BINDABLE 0x80U
#define SHADER_CREATE_INDEPENDENT_SETS 0x40000U
#define PIPELINE_CREATE_EXECUTION_GRAPH (UINT64_C(1) << 32)
#define PIPELINE_CREATE_INDIRECT_BINDABLE (UINT64_C(1) << 38)

/* Every flag of Vulkan 1.4.360. One beyond these may mean anything, and is counted as unchecked. */
#define KNOWN_PIPELINE_FLAGS UINT64_C(0xbf7ffffffff)
#define KNOWN_STAGE_FLAGS 0x3U
#define KNOWN_SHADER_FLAGS 0x49cffU
#define KNOWN_PIPELINE_LAYOUT_FLAGS 0x6U
#define KNOWN_SET_LAYOUT_FLAGS 0xf7U
#define KNOWN_BINDING_FLAGS 0xfU
#define KNOWN_BUFFER_FLAGS 0x7fU
#define KNOWN_IMAGE_FLAGS 0x57ffffU
#define KNOWN_IMAGE_VIEW_FLAGS 0x7U

struct image_create_flags_2 {
    VkBaseInStructure head;
    uint64_t flags;
};

/* The start of VkPhysicalDeviceMaintenance7PropertiesKHR is of no use here. */
struct maintenance_7_properties {
    VkBaseOutStructure head;
    uint32_t unused[4];
    uint32_t total_dynamic, unused_after_bind[2], total_dynamic_after_bind;
};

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

#ifndef VK_EXT_attachment_feedback_loop_dynamic_state
typedef void (*PFN_vkCmdSetAttachmentFeedbackLoopEnableEXT)(VkCommandBuffer, VkImageAspectFlags);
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
#define VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO STRUCT(1000470005)
#define VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO STRUCT(1000470006)
#define VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO STRUCT(1000232001)

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t colorAttachmentCount;
    const uint32_t *pColorAttachmentLocations;
} VkRenderingAttachmentLocationInfo;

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

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkMemoryMapFlags flags;
    VkDeviceMemory memory;
    VkDeviceSize offset;
    VkDeviceSize size;
} VkMemoryMapInfo;

typedef VkResult (*PFN_vkMapMemory2)(VkDevice, const VkMemoryMapInfo *, void **);
typedef void (*PFN_vkCmdPushDescriptorSet)(VkCommandBuffer, VkPipelineBindPoint, VkPipelineLayout,
                                           uint32_t, uint32_t, const VkWriteDescriptorSet *);
typedef void (*PFN_vkCmdPushDescriptorSetWithTemplate)(VkCommandBuffer, VkDescriptorUpdateTemplate,
                                                       VkPipelineLayout, uint32_t, const void *);
typedef void (*PFN_vkCmdSetRenderingAttachmentLocations)(VkCommandBuffer,
                                                         const VkRenderingAttachmentLocationInfo *);
typedef void (*PFN_vkCmdBindIndexBuffer2)(VkCommandBuffer, VkBuffer, VkDeviceSize, VkDeviceSize,
                                          VkIndexType);
typedef void (*PFN_vkCmdBindDescriptorSets2)(VkCommandBuffer, const VkBindDescriptorSetsInfo *);
typedef void (*PFN_vkCmdPushConstants2)(VkCommandBuffer, const VkPushConstantsInfo *);
typedef void (*PFN_vkCmdPushDescriptorSet2)(VkCommandBuffer, const VkPushDescriptorSetInfo *);
typedef void (*PFN_vkCmdPushDescriptorSetWithTemplate2)(
    VkCommandBuffer, const VkPushDescriptorSetWithTemplateInfo *);
#endif

#ifndef VK_EXT_device_generated_commands
#define VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_CONSTANT_EXT 1
#define VK_INDIRECT_COMMANDS_TOKEN_TYPE_SEQUENCE_INDEX_EXT 2
#define VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT 1
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkIndirectCommandsLayoutEXT)
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkIndirectExecutionSetEXT)

typedef struct {
    VkPushConstantRange updateRange;
} VkIndirectCommandsPushConstantTokenEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t type;
    union {
        const VkIndirectCommandsPushConstantTokenEXT *pPushConstant;
    } data;
    uint32_t offset;
} VkIndirectCommandsLayoutTokenEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlags shaderStages;
    uint32_t indirectStride;
    VkPipelineLayout pipelineLayout;
    uint32_t tokenCount;
    const VkIndirectCommandsLayoutTokenEXT *pTokens;
} VkIndirectCommandsLayoutCreateInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t shaderCount;
    const VkShaderEXT *pInitialShaders;
    const void *pSetLayoutInfos;
    uint32_t maxShaderCount;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
} VkIndirectExecutionSetShaderInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t type;
    union {
        const VkIndirectExecutionSetShaderInfoEXT *pShaderInfo;
    } info;
} VkIndirectExecutionSetCreateInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags shaderStages;
    VkIndirectExecutionSetEXT indirectExecutionSet;
    VkIndirectCommandsLayoutEXT indirectCommandsLayout;
    VkDeviceSize addresses_and_sizes[4];
    uint32_t maxSequenceCount;
    VkDeviceAddress sequenceCountAddress;
    uint32_t maxDrawCount;
} VkGeneratedCommandsInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkIndirectExecutionSetEXT indirectExecutionSet;
    VkIndirectCommandsLayoutEXT indirectCommandsLayout;
    uint32_t maxSequenceCount, maxDrawCount;
} VkGeneratedCommandsMemoryRequirementsInfoEXT;

typedef struct {
    VkStructureType sType;
    void *pNext;
    VkPipeline pipeline;
} VkGeneratedCommandsPipelineInfoEXT;

typedef struct {
    VkStructureType sType;
    void *pNext;
    uint32_t shaderCount;
    const VkShaderEXT *pShaders;
} VkGeneratedCommandsShaderInfoEXT;

typedef void (*PFN_vkGetGeneratedCommandsMemoryRequirementsEXT)(
    VkDevice, const VkGeneratedCommandsMemoryRequirementsInfoEXT *, VkMemoryRequirements2 *);
typedef void (*PFN_vkDestroyIndirectCommandsLayoutEXT)(VkDevice, VkIndirectCommandsLayoutEXT,
                                                       const VkAllocationCallbacks *);
typedef VkResult (*PFN_vkCreateIndirectCommandsLayoutEXT)(
    VkDevice, const VkIndirectCommandsLayoutCreateInfoEXT *, const VkAllocationCallbacks *,
    VkIndirectCommandsLayoutEXT *);
typedef VkResult (*PFN_vkCreateIndirectExecutionSetEXT)(VkDevice,
                                                        const VkIndirectExecutionSetCreateInfoEXT *,
                                                        const VkAllocationCallbacks *,
                                                        VkIndirectExecutionSetEXT *);
typedef void (*PFN_vkCmdPreprocessGeneratedCommandsEXT)(VkCommandBuffer,
                                                        const VkGeneratedCommandsInfoEXT *,
                                                        VkCommandBuffer);
typedef void (*PFN_vkCmdExecuteGeneratedCommandsEXT)(VkCommandBuffer, VkBool32,
                                                     const VkGeneratedCommandsInfoEXT *);
#endif

/* ALIAS(vkCmdEndRendering2EXT, vkCmdEndRendering2KHR) */
#ifndef VK_KHR_maintenance10
typedef void (*PFN_vkCmdEndRendering2KHR)(VkCommandBuffer, const void *);
#endif

#include "api_addresses.h"
#include "api_heaps.h"

#ifndef VK_KHR_present_wait2
typedef VkResult (*PFN_vkWaitForPresent2KHR)(VkDevice, VkSwapchainKHR, const void *);
#endif

#ifndef VK_QCOM_tile_shading
typedef void (*PFN_vkCmdDispatchTileQCOM)(VkCommandBuffer, const void *);
#endif

/* A provisional extension, which no vulkan_core.h has. */
struct execution_graph_info {
    VkBaseInStructure head;
    VkPipelineCreateFlags flags;
    uint32_t stage_count;
    const VkPipelineShaderStageCreateInfo *stages;
    const VkPipelineLibraryCreateInfoKHR *libraries;
    VkPipelineLayout layout;
    VkPipeline base;
    int32_t base_index;
};

typedef VkResult (*PFN_vkCreateExecutionGraphPipelinesAMDX)(VkDevice, VkPipelineCache, uint32_t,
                                                            const struct execution_graph_info *,
                                                            const VkAllocationCallbacks *,
                                                            VkPipeline *);

#endif
