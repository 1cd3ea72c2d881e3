/* Every command that runs shaders. */
#include "root.h"

#define ACTION(name, point, ...) before_action(handle, point, "vk" #name)->name(handle, __VA_ARGS__)

static void CmdDraw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances, uint32_t first,
                    uint32_t first_instance)
{
    ACTION(CmdDraw, POINT_GRAPHICS, vertices, instances, first, first_instance);
}

static void CmdDrawIndexed(VkCommandBuffer handle, uint32_t indices, uint32_t instances,
                           uint32_t first, int32_t offset, uint32_t first_instance)
{
    ACTION(CmdDrawIndexed, POINT_GRAPHICS, indices, instances, first, offset, first_instance);
}

static void CmdDrawIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                            uint32_t count, uint32_t stride)
{
    ACTION(CmdDrawIndirect, POINT_GRAPHICS, buffer, offset, count, stride);
}

static void CmdDrawIndexedIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                                   uint32_t count, uint32_t stride)
{
    ACTION(CmdDrawIndexedIndirect, POINT_GRAPHICS, buffer, offset, count, stride);
}

static void CmdDrawIndirectCount(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                                 VkBuffer counts, VkDeviceSize count_offset, uint32_t most,
                                 uint32_t stride)
{
    ACTION(CmdDrawIndirectCount, POINT_GRAPHICS, buffer, offset, counts, count_offset, most,
           stride);
}

static void CmdDrawIndexedIndirectCount(VkCommandBuffer handle, VkBuffer buffer,
                                        VkDeviceSize offset, VkBuffer counts,
                                        VkDeviceSize count_offset, uint32_t most, uint32_t stride)
{
    ACTION(CmdDrawIndexedIndirectCount, POINT_GRAPHICS, buffer, offset, counts, count_offset, most,
           stride);
}

static void CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instances,
                                        uint32_t first_instance, VkBuffer buffer,
                                        VkDeviceSize offset, uint32_t counter_offset,
                                        uint32_t stride)
{
    ACTION(CmdDrawIndirectByteCountEXT, POINT_GRAPHICS, instances, first_instance, buffer, offset,
           counter_offset, stride);
}

static void CmdDrawMultiEXT(VkCommandBuffer handle, uint32_t count, const VkMultiDrawInfoEXT *draws,
                            uint32_t instances, uint32_t first_instance, uint32_t stride)
{
    ACTION(CmdDrawMultiEXT, POINT_GRAPHICS, count, draws, instances, first_instance, stride);
}

static void CmdDrawMultiIndexedEXT(VkCommandBuffer handle, uint32_t count,
                                   const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances,
                                   uint32_t first_instance, uint32_t stride, const int32_t *offset)
{
    ACTION(CmdDrawMultiIndexedEXT, POINT_GRAPHICS, count, draws, instances, first_instance, stride,
           offset);
}

static void CmdDrawMeshTasksEXT(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    ACTION(CmdDrawMeshTasksEXT, POINT_GRAPHICS, x, y, z);
}

static void CmdDrawMeshTasksIndirectEXT(VkCommandBuffer handle, VkBuffer buffer,
                                        VkDeviceSize offset, uint32_t count, uint32_t stride)
{
    ACTION(CmdDrawMeshTasksIndirectEXT, POINT_GRAPHICS, buffer, offset, count, stride);
}

static void CmdDrawMeshTasksIndirectCountEXT(VkCommandBuffer handle, VkBuffer buffer,
                                             VkDeviceSize offset, VkBuffer counts,
                                             VkDeviceSize count_offset, uint32_t most,
                                             uint32_t stride)
{
    ACTION(CmdDrawMeshTasksIndirectCountEXT, POINT_GRAPHICS, buffer, offset, counts, count_offset,
           most, stride);
}

static void CmdDrawMeshTasksNV(VkCommandBuffer handle, uint32_t count, uint32_t first)
{
    ACTION(CmdDrawMeshTasksNV, POINT_GRAPHICS, count, first);
}

static void CmdDrawMeshTasksIndirectNV(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                                       uint32_t count, uint32_t stride)
{
    ACTION(CmdDrawMeshTasksIndirectNV, POINT_GRAPHICS, buffer, offset, count, stride);
}

static void CmdDrawMeshTasksIndirectCountNV(VkCommandBuffer handle, VkBuffer buffer,
                                            VkDeviceSize offset, VkBuffer counts,
                                            VkDeviceSize count_offset, uint32_t most,
                                            uint32_t stride)
{
    ACTION(CmdDrawMeshTasksIndirectCountNV, POINT_GRAPHICS, buffer, offset, counts, count_offset,
           most, stride);
}

static void CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    ACTION(CmdDispatch, POINT_COMPUTE, x, y, z);
}

static void CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    ACTION(CmdDispatchIndirect, POINT_COMPUTE, buffer, offset);
}

static void CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y,
                            uint32_t base_z, uint32_t x, uint32_t y, uint32_t z)
{
    ACTION(CmdDispatchBase, POINT_COMPUTE, base_x, base_y, base_z, x, y, z);
}

static void CmdTraceRaysKHR(VkCommandBuffer handle,
                            const VkStridedDeviceAddressRegionKHR *generation,
                            const VkStridedDeviceAddressRegionKHR *miss,
                            const VkStridedDeviceAddressRegionKHR *hit,
                            const VkStridedDeviceAddressRegionKHR *callable, uint32_t x, uint32_t y,
                            uint32_t z)
{
    ACTION(CmdTraceRaysKHR, POINT_RAY_TRACING, generation, miss, hit, callable, x, y, z);
}

static void CmdTraceRaysIndirectKHR(VkCommandBuffer handle,
                                    const VkStridedDeviceAddressRegionKHR *generation,
                                    const VkStridedDeviceAddressRegionKHR *miss,
                                    const VkStridedDeviceAddressRegionKHR *hit,
                                    const VkStridedDeviceAddressRegionKHR *callable,
                                    VkDeviceAddress address)
{
    ACTION(CmdTraceRaysIndirectKHR, POINT_RAY_TRACING, generation, miss, hit, callable, address);
}

static void CmdTraceRaysIndirect2KHR(VkCommandBuffer handle, VkDeviceAddress address)
{
    ACTION(CmdTraceRaysIndirect2KHR, POINT_RAY_TRACING, address);
}

const struct hook action_hooks[] = {
    HOOK(CmdDraw),
    HOOK(CmdDrawIndexed),
    HOOK(CmdDrawIndirect),
    HOOK(CmdDrawIndexedIndirect),
    HOOK(CmdDrawIndirectCount),
    HOOK(CmdDrawIndexedIndirectCount),
    HOOK(CmdDrawIndirectByteCountEXT),
    HOOK(CmdDrawMultiEXT),
    HOOK(CmdDrawMultiIndexedEXT),
    HOOK(CmdDrawMeshTasksEXT),
    HOOK(CmdDrawMeshTasksIndirectEXT),
    HOOK(CmdDrawMeshTasksIndirectCountEXT),
    HOOK(CmdDrawMeshTasksNV),
    HOOK(CmdDrawMeshTasksIndirectNV),
    HOOK(CmdDrawMeshTasksIndirectCountNV),
    HOOK(CmdDispatch),
    HOOK(CmdDispatchIndirect),
    HOOK(CmdDispatchBase),
    HOOK(CmdTraceRaysKHR),
    HOOK(CmdTraceRaysIndirectKHR),
    HOOK(CmdTraceRaysIndirect2KHR),
    { 0 },
};
