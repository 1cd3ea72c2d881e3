/* The part of api.h for descriptor heaps and pipeline binaries. */
#ifndef SPVD_LAYER_VK_API_HEAPS_H
#define SPVD_LAYER_VK_API_HEAPS_H

#define PIPELINE_CREATE_CAPTURE_DATA (UINT64_C(1) << 31)
#define PIPELINE_CREATE_DESCRIPTOR_HEAP (UINT64_C(1) << 36)
#define SHADER_CREATE_DESCRIPTOR_HEAP 0x400U
#define ACCESS_HEAP_READS (UINT64_C(3) << 57) /* of samplers, and of resources */
#define TOKEN_PUSH_DATA 1000135000
#define TOKEN_PUSH_DATA_SEQUENCE_INDEX 1000135001
#define PIPELINE_BINARY_MISSING ((VkResult)1000483000)

#define TYPE_PUSH_DATA ((VkStructureType)1000135004)
#define TYPE_MAPPING ((VkStructureType)1000135005)
#define TYPE_MAPPINGS STRUCT(1000135006)
#define TYPE_HEAP_PROPERTIES ((VkStructureType)1000135008)
#define TYPE_HEAP_FEATURES ((VkStructureType)1000135009)
#define TYPE_INHERITED_HEAPS ((VkStructureType)1000135010)
#define TYPE_PIPELINE_BINARIES STRUCT(1000483002)

#ifndef VK_EXT_descriptor_heap
typedef struct {
    void *address;
    size_t size;
} VkHostAddressRangeEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFormat format;
    VkDeviceAddressRangeEXT addressRange;
} VkTexelBufferDescriptorInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    const VkImageViewCreateInfo *pView;
    VkImageLayout layout;
} VkImageDescriptorInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDescriptorType type;
    union {
        const VkImageDescriptorInfoEXT *pImage;
        const VkTexelBufferDescriptorInfoEXT *pTexelBuffer;
        const VkDeviceAddressRangeEXT *pAddressRange;
    } data;
} VkResourceDescriptorInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDeviceAddressRangeEXT heapRange;
    VkDeviceSize reservedRangeOffset, reservedRangeSize;
} VkBindHeapInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    const VkBindHeapInfoEXT *pSamplerHeapBindInfo, *pResourceHeapBindInfo;
} VkCommandBufferInheritanceDescriptorHeapInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t offset;
    struct {
        const void *address;
        size_t size;
    } data;
} VkPushDataInfoEXT;

typedef struct {
    uint32_t heapOffset, heapArrayStride;
    const VkSamplerCreateInfo *pEmbeddedSampler;
    uint32_t samplerHeapOffset, samplerHeapArrayStride;
} VkDescriptorMappingSourceConstantOffsetEXT;

typedef struct {
    uint32_t heapOffset, pushOffset, heapIndexStride, heapArrayStride;
    const VkSamplerCreateInfo *pEmbeddedSampler;
    VkBool32 useCombinedImageSamplerIndex;
    uint32_t samplerHeapOffset, samplerPushOffset, samplerHeapIndexStride, samplerHeapArrayStride;
} VkDescriptorMappingSourcePushIndexEXT;

typedef struct {
    uint32_t heapOffset, pushOffset, addressOffset, heapIndexStride, heapArrayStride;
    const VkSamplerCreateInfo *pEmbeddedSampler;
    VkBool32 useCombinedImageSamplerIndex;
    uint32_t samplerHeapOffset, samplerPushOffset, samplerAddressOffset, samplerHeapIndexStride,
        samplerHeapArrayStride;
} VkDescriptorMappingSourceIndirectIndexEXT;

typedef struct {
    uint32_t heapOffset, pushOffset, addressOffset, heapIndexStride;
    const VkSamplerCreateInfo *pEmbeddedSampler;
    VkBool32 useCombinedImageSamplerIndex;
    uint32_t samplerHeapOffset, samplerPushOffset, samplerAddressOffset, samplerHeapIndexStride;
} VkDescriptorMappingSourceIndirectIndexArrayEXT;

/* The other members are laid out as these are. */
typedef union {
    VkDescriptorMappingSourceConstantOffsetEXT constantOffset;
    VkDescriptorMappingSourcePushIndexEXT pushIndex;
    VkDescriptorMappingSourceIndirectIndexEXT indirectIndex;
    VkDescriptorMappingSourceIndirectIndexArrayEXT indirectIndexArray;
    struct {
        uint32_t heapOffset, pushOffset;
    } heapData;
    struct {
        uint32_t pushOffset, addressOffset;
    } indirectAddress;
    uint32_t pushDataOffset;
} VkDescriptorMappingSourceDataEXT;

typedef uint32_t VkDescriptorMappingSourceEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t descriptorSet, firstBinding, bindingCount;
    VkFlags resourceMask;
    VkDescriptorMappingSourceEXT source;
    VkDescriptorMappingSourceDataEXT sourceData;
} VkDescriptorSetAndBindingMappingEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t mappingCount;
    const VkDescriptorSetAndBindingMappingEXT *pMappings;
} VkShaderDescriptorSetAndBindingMappingInfoEXT;

typedef struct {
    VkStructureType sType;
    void *pNext;
    VkDeviceSize unused[13], maxPushDataSize;
    size_t imageCaptureReplayOpaqueDataSize;
    uint32_t unused_too[4];
} VkPhysicalDeviceDescriptorHeapPropertiesEXT;

typedef VkResult (*PFN_vkWriteSamplerDescriptorsEXT)(VkDevice, uint32_t,
                                                     const VkSamplerCreateInfo *,
                                                     const VkHostAddressRangeEXT *);
typedef VkResult (*PFN_vkWriteResourceDescriptorsEXT)(VkDevice, uint32_t,
                                                      const VkResourceDescriptorInfoEXT *,
                                                      const VkHostAddressRangeEXT *);
typedef void (*PFN_vkCmdBindSamplerHeapEXT)(VkCommandBuffer, const VkBindHeapInfoEXT *);
typedef void (*PFN_vkCmdBindResourceHeapEXT)(VkCommandBuffer, const VkBindHeapInfoEXT *);
typedef void (*PFN_vkCmdPushDataEXT)(VkCommandBuffer, const VkPushDataInfoEXT *);
typedef VkDeviceSize (*PFN_vkGetPhysicalDeviceDescriptorSizeEXT)(VkPhysicalDevice,
                                                                 VkDescriptorType);
#endif

#ifndef VK_KHR_pipeline_binary
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkPipelineBinaryKHR)
typedef struct VkPipelineCreateInfoKHR VkPipelineCreateInfoKHR;

typedef struct {
    VkStructureType sType;
    void *pNext;
    uint32_t keySize;
    uint8_t key[32];
} VkPipelineBinaryKeyKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    const void *pKeysAndDataInfo;
    VkPipeline pipeline;
    const VkPipelineCreateInfoKHR *pPipelineCreateInfo;
} VkPipelineBinaryCreateInfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t binaryCount;
    const VkPipelineBinaryKHR *pPipelineBinaries;
} VkPipelineBinaryInfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t pipelineBinaryCount;
    VkPipelineBinaryKHR *pPipelineBinaries;
} VkPipelineBinaryHandlesInfoKHR;

typedef struct {
    VkStructureType sType;
    void *pNext;
    VkPipeline pipeline;
} VkReleaseCapturedPipelineDataInfoKHR;

typedef VkResult (*PFN_vkCreatePipelineBinariesKHR)(VkDevice, const VkPipelineBinaryCreateInfoKHR *,
                                                    const VkAllocationCallbacks *,
                                                    VkPipelineBinaryHandlesInfoKHR *);
typedef VkResult (*PFN_vkGetPipelineKeyKHR)(VkDevice, const VkPipelineCreateInfoKHR *,
                                            VkPipelineBinaryKeyKHR *);
typedef VkResult (*PFN_vkReleaseCapturedPipelineDataKHR)(
    VkDevice, const VkReleaseCapturedPipelineDataInfoKHR *, const VkAllocationCallbacks *);
#endif

#endif
