/* Acceleration structures. */
#include <string.h>

#include "tests/device/harness/scene.h"

static uint64_t upload(struct gpu *gpu, const void *bytes, size_t size)
{
    struct gpu_buffer buffer =
        gpu_buffer(gpu, size, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR);
    memcpy(buffer.bytes, bytes, size);
    return buffer.address;
}

static VkAccelerationStructureKHR build(struct gpu *gpu, VkAccelerationStructureTypeKHR type,
                                        const VkAccelerationStructureGeometryKHR *geometry)
{
    PFN_vkGetAccelerationStructureBuildSizesKHR get_sizes =
        GPU_FUNCTION(gpu, vkGetAccelerationStructureBuildSizesKHR);
    PFN_vkCreateAccelerationStructureKHR create =
        GPU_FUNCTION(gpu, vkCreateAccelerationStructureKHR);
    PFN_vkCmdBuildAccelerationStructuresKHR record_build =
        GPU_FUNCTION(gpu, vkCmdBuildAccelerationStructuresKHR);

    VkAccelerationStructureBuildGeometryInfoKHR plan = {
        VK_TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR), .type = type, .geometryCount = 1,
        .pGeometries = geometry
    };
    VkAccelerationStructureBuildSizesInfoKHR sizes = { VK_TYPE(
        ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR) };
    const VkAccelerationStructureBuildRangeInfoKHR range = { .primitiveCount = 1 },
                                                   *ranges = &range;
    get_sizes(gpu->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &plan,
              &range.primitiveCount, &sizes);

    VkAccelerationStructureCreateInfoKHR info = {
        VK_TYPE(ACCELERATION_STRUCTURE_CREATE_INFO_KHR),
        .buffer = gpu_buffer(gpu, sizes.accelerationStructureSize,
                             VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR)
                      .handle,
        .size = sizes.accelerationStructureSize,
        .type = type,
    };
    VK_MUST(create(gpu->device, &info, NULL, &plan.dstAccelerationStructure));
    GPU_OWN(gpu, AccelerationStructureKHR, plan.dstAccelerationStructure);
    plan.scratchData.deviceAddress =
        gpu_buffer(gpu, MAX(sizes.buildScratchSize, 1), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).address;

    VkCommandBuffer commands = gpu_begin(gpu);
    record_build(commands, 1, &plan, &ranges);
    gpu_submit_and_wait(gpu, commands);
    return plan.dstAccelerationStructure;
}

/* One wide shape across the z axis, not opaque: a box if there is an intersection shader. */
static VkAccelerationStructureKHR build_shape(struct scene *scene, float z)
{
    VkAccelerationStructureGeometryKHR shape = {
        VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_KHR),
        .flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR
    };
    if (scene->stage_mask & VK_SHADER_STAGE_INTERSECTION_BIT_KHR) {
        const VkAabbPositionsKHR box = { -9, -9, z, 9, 9, z + 1 };
        shape.geometryType = VK_GEOMETRY_TYPE_AABBS_KHR;
        shape.geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
            VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR),
            .data.deviceAddress = upload(scene->gpu, &box, sizeof(box)),
            .stride = sizeof(box),
        };
    } else {
        const float corners[3][3] = { { -16, -16, z }, { 48, -16, z }, { -16, 48, z } };
        shape.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
            VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR),
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData.deviceAddress = upload(scene->gpu, corners, sizeof(corners)),
            .vertexStride = sizeof(corners[0]),
            .maxVertex = 2,
            .indexType = VK_INDEX_TYPE_NONE_KHR,
        };
    }
    return build(scene->gpu, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, &shape);
}

uint64_t scene_geometry_address(const struct scene *scene, VkAccelerationStructureKHR geometry)
{
    VkAccelerationStructureDeviceAddressInfoKHR info = {
        VK_TYPE(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR), .accelerationStructure = geometry
    };
    return GPU_CALL(scene->gpu, vkGetAccelerationStructureDeviceAddressKHR, scene->gpu->device,
                    &info);
}

VkAccelerationStructureKHR scene_create_geometry(struct scene *scene, json_t *spec)
{
    spec_check_keys(spec, " z state ");
    VkAccelerationStructureKHR shape = build_shape(scene, (float)spec_number(spec, "z", 1));
    VkAccelerationStructureInstanceKHR instance = {
        .transform = { { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } } },
        .mask = 0xff,
        .accelerationStructureReference = scene_geometry_address(scene, shape),
    };
    VkAccelerationStructureGeometryKHR instances = {
        VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_KHR),
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = { VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR),
                                .data.deviceAddress =
                                    upload(scene->gpu, &instance, sizeof(instance)) },
    };
    return build(scene->gpu, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, &instances);
}
