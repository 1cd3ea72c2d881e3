/* The part of api.h for commands that take device addresses in place of buffers. */
#ifndef SPVD_LAYER_VK_API_ADDRESSES_H
#define SPVD_LAYER_VK_API_ADDRESSES_H

#define TYPE_DRAW_INDIRECT_COUNT_2 STRUCT(1000318010)
#define ADDRESS_MAY_BE_OF_ANY_USAGE 0x28U /* a storage or a transform feedback buffer's, or not */

#ifndef VK_EXT_descriptor_heap
typedef struct {
    VkDeviceAddress address;
    VkDeviceSize size;
} VkDeviceAddressRangeEXT;
#endif

#ifndef VK_KHR_copy_memory_indirect
typedef struct {
    VkDeviceAddress address;
    VkDeviceSize size, stride;
} VkStridedDeviceAddressRangeKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags srcCopyFlags, dstCopyFlags;
    uint32_t copyCount;
    VkStridedDeviceAddressRangeKHR copyAddressRange;
} VkCopyMemoryIndirectInfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags srcCopyFlags;
    uint32_t copyCount;
    VkStridedDeviceAddressRangeKHR copyAddressRange;
    VkImage dstImage;
    VkImageLayout dstImageLayout;
    const VkImageSubresourceLayers *pImageSubresources;
} VkCopyMemoryToImageIndirectInfoKHR;

typedef void (*PFN_vkCmdCopyMemoryIndirectKHR)(VkCommandBuffer,
                                               const VkCopyMemoryIndirectInfoKHR *);
typedef void (*PFN_vkCmdCopyMemoryToImageIndirectKHR)(VkCommandBuffer,
                                                      const VkCopyMemoryToImageIndirectInfoKHR *);
#endif

#ifndef VK_KHR_device_address_commands
typedef VkDeviceAddressRangeEXT VkDeviceAddressRangeKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDeviceAddressRangeKHR srcRange;
    VkFlags srcFlags;
    VkDeviceAddressRangeKHR dstRange;
    VkFlags dstFlags;
} VkDeviceMemoryCopyKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t regionCount;
    const VkDeviceMemoryCopyKHR *pRegions;
} VkCopyDeviceMemoryInfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDeviceAddressRangeKHR addressRange;
    VkFlags addressFlags;
    uint32_t addressRowLength, addressImageHeight;
    VkImageSubresourceLayers imageSubresource;
    VkImageLayout imageLayout;
    VkOffset3D imageOffset;
    VkExtent3D imageExtent;
} VkDeviceMemoryImageCopyKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkImage image;
    uint32_t regionCount;
    const VkDeviceMemoryImageCopyKHR *pRegions;
} VkCopyDeviceMemoryImageInfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDeviceAddressRangeKHR addressRange;
    VkFlags addressFlags;
    VkIndexType indexType;
} VkBindIndexBuffer3InfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkBool32 setStride;
    VkStridedDeviceAddressRangeKHR addressRange;
    VkFlags addressFlags;
} VkBindVertexBuffer3InfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkStridedDeviceAddressRangeKHR addressRange;
    VkFlags addressFlags;
    uint32_t drawCount;
} VkDrawIndirect2InfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkStridedDeviceAddressRangeKHR addressRange;
    VkFlags addressFlags;
    VkDeviceAddressRangeKHR countAddressRange;
    VkFlags countAddressFlags;
    uint32_t maxDrawCount;
} VkDrawIndirectCount2InfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDeviceAddressRangeKHR addressRange;
    VkFlags addressFlags;
} VkDispatchIndirect2InfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDeviceAddressRangeKHR addressRange;
    VkFlags addressFlags;
    VkConditionalRenderingFlagsEXT flags;
} VkConditionalRenderingBeginInfo2EXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkAccelerationStructureCreateFlagsKHR createFlags;
    VkDeviceAddressRangeKHR addressRange;
    VkFlags addressFlags;
    VkAccelerationStructureTypeKHR type;
} VkAccelerationStructureCreateInfo2KHR;

typedef void (*PFN_vkCmdBindIndexBuffer3KHR)(VkCommandBuffer, const VkBindIndexBuffer3InfoKHR *);
typedef void (*PFN_vkCmdBindVertexBuffers3KHR)(VkCommandBuffer, uint32_t, uint32_t,
                                               const VkBindVertexBuffer3InfoKHR *);
typedef void (*PFN_vkCmdDispatchIndirect2KHR)(VkCommandBuffer, const VkDispatchIndirect2InfoKHR *);
typedef void (*PFN_vkCmdDrawIndirect2KHR)(VkCommandBuffer, const VkDrawIndirect2InfoKHR *);
typedef void (*PFN_vkCmdDrawIndexedIndirect2KHR)(VkCommandBuffer, const VkDrawIndirect2InfoKHR *);
typedef void (*PFN_vkCmdDrawMeshTasksIndirect2EXT)(VkCommandBuffer, const VkDrawIndirect2InfoKHR *);
typedef void (*PFN_vkCmdDrawIndirectCount2KHR)(VkCommandBuffer,
                                               const VkDrawIndirectCount2InfoKHR *);
typedef void (*PFN_vkCmdDrawIndexedIndirectCount2KHR)(VkCommandBuffer,
                                                      const VkDrawIndirectCount2InfoKHR *);
typedef void (*PFN_vkCmdDrawMeshTasksIndirectCount2EXT)(VkCommandBuffer,
                                                        const VkDrawIndirectCount2InfoKHR *);
typedef void (*PFN_vkCmdDrawIndirectByteCount2EXT)(VkCommandBuffer, uint32_t, uint32_t,
                                                   const void *, uint32_t, uint32_t);
typedef void (*PFN_vkCmdBeginConditionalRendering2EXT)(VkCommandBuffer,
                                                       const VkConditionalRenderingBeginInfo2EXT *);
typedef void (*PFN_vkCmdCopyMemoryKHR)(VkCommandBuffer, const VkCopyDeviceMemoryInfoKHR *);
typedef void (*PFN_vkCmdCopyMemoryToImageKHR)(VkCommandBuffer,
                                              const VkCopyDeviceMemoryImageInfoKHR *);
typedef void (*PFN_vkCmdCopyImageToMemoryKHR)(VkCommandBuffer,
                                              const VkCopyDeviceMemoryImageInfoKHR *);
typedef void (*PFN_vkCmdUpdateMemoryKHR)(VkCommandBuffer, const VkDeviceAddressRangeKHR *, VkFlags,
                                         VkDeviceSize, const void *);
typedef void (*PFN_vkCmdFillMemoryKHR)(VkCommandBuffer, const VkDeviceAddressRangeKHR *, VkFlags,
                                       uint32_t);
typedef void (*PFN_vkCmdCopyQueryPoolResultsToMemoryKHR)(VkCommandBuffer, VkQueryPool, uint32_t,
                                                         uint32_t,
                                                         const VkStridedDeviceAddressRangeKHR *,
                                                         VkFlags, VkQueryResultFlags);
typedef VkResult (*PFN_vkCreateAccelerationStructure2KHR)(
    VkDevice, const VkAccelerationStructureCreateInfo2KHR *, const VkAllocationCallbacks *,
    VkAccelerationStructureKHR *);
#endif

#endif
