/* The steps of `arguments` that build acceleration structures, or copy. */
#include "arguments.h"

enum { ROOM = 1 << 16, SPARE_WORD = ARGUMENT_WORDS / 2 };

static void build(struct arguments *arguments, VkAccelerationStructureGeometryKHR geometry,
                  uint32_t count)
{
    struct gpu *gpu = &arguments->stream.app->gpu;
    const VkAccelerationStructureCreateInfoKHR info = {
        VK_TYPE(ACCELERATION_STRUCTURE_CREATE_INFO_KHR),
        .buffer =
            gpu_buffer(gpu, ROOM, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR).handle,
        .size = ROOM,
        .type = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR
                    ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                    : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
    };
    VK_MUST(GPU_CALL(gpu, vkCreateAccelerationStructureKHR, gpu->device, &info, NULL,
                     &arguments->structure));
    GPU_OWN(gpu, AccelerationStructureKHR, arguments->structure);
    const VkAccelerationStructureDeviceAddressInfoKHR made = {
        VK_TYPE(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR), NULL, arguments->structure
    };
    arguments->structure_address =
        GPU_CALL(gpu, vkGetAccelerationStructureDeviceAddressKHR, gpu->device, &made);
    geometry.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR;
    const VkAccelerationStructureBuildGeometryInfoKHR work = {
        VK_TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR),
        .type = info.type,
        .dstAccelerationStructure = arguments->structure,
        .geometryCount = 1,
        .pGeometries = &geometry,
        .scratchData.deviceAddress =
            gpu_buffer(gpu, 16 * (size_t)ROOM, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).address,
    };
    const VkAccelerationStructureBuildRangeInfoKHR range = { .primitiveCount = count },
                                                   *ranges = &range;
    GPU_CALL(gpu, vkCmdBuildAccelerationStructuresKHR, arguments->stream.commands, 1, &work,
             &ranges);
}

/* The numbers are the word of the 16-bit indices, the triangles, maxVertex, and the word of a
 * transform or 0. */
static void build_triangles(struct arguments *arguments)
{
    const uint32_t *n = arguments->stream.n;
    VkAccelerationStructureGeometryKHR geometry = { .geometryType =
                                                        VK_GEOMETRY_TYPE_TRIANGLES_KHR };
    geometry.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
        VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR),
        .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
        .vertexData.deviceAddress = word_address(arguments, SPARE_WORD),
        .vertexStride = 3 * sizeof(float),
        .maxVertex = n[2],
        .indexType = VK_INDEX_TYPE_UINT16,
        .indexData.deviceAddress = word_address(arguments, n[0]),
        .transformData.deviceAddress = n[3] ? word_address(arguments, n[3]) : 0,
    };
    build(arguments, geometry, n[1]);
}

/* The numbers are their word and their count. */
static void build_boxes(struct arguments *arguments)
{
    VkAccelerationStructureGeometryKHR geometry = { .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR };
    geometry.geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
        VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR),
        .data.deviceAddress = word_address(arguments, arguments->stream.n[0]),
        .stride = sizeof(VkAabbPositionsKHR),
    };
    build(arguments, geometry, arguments->stream.n[1]);
}

/* An inactive instance, and one of the last structure. With a number, that is destroyed first, and
 * its memory stays as it is. */
static void build_instances(struct arguments *arguments)
{
    VkAccelerationStructureInstanceKHR *instances = (void *)(arguments->data.words + SPARE_WORD);
    instances[0] = instances[1] = (VkAccelerationStructureInstanceKHR){
        .transform.matrix = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } },
    };
    instances[1].accelerationStructureReference = arguments->structure_address;
    if (arguments->stream.n[0])
        GPU_DESTROY(&arguments->stream.app->gpu, arguments->structure);
    VkAccelerationStructureGeometryKHR geometry = { .geometryType =
                                                        VK_GEOMETRY_TYPE_INSTANCES_KHR };
    geometry.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
        VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR),
        .data.deviceAddress = word_address(arguments, SPARE_WORD),
    };
    build(arguments, geometry, 2);
}

/* Two rows of two depths. The numbers are their first word, and the length of a row in memory. */
static void copy_depths(const struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    const VkImageCreateInfo info =
        gpu_image_info(VK_FORMAT_D32_SFLOAT, (VkExtent2D){ 2, 2 }, VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkImage image = gpu_image(&stream->app->gpu, &info);
    const VkBufferImageCopy region = { .bufferOffset = sizeof(float) * stream->n[0],
                                       .bufferRowLength = stream->n[1],
                                       .imageSubresource = { VK_IMAGE_ASPECT_DEPTH_BIT, 0, 0, 1 },
                                       .imageExtent = info.extent };
    gpu_change_layout(stream->commands, image, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyBufferToImage(stream->commands, arguments->data.handle, image, VK_IMAGE_LAYOUT_GENERAL,
                           1, &region);
}

/* The numbers are the bytes where it reads and writes, and its size. The buffer has memory beyond
 * its end, which it may read. */
static void copy_indirectly(const struct arguments *arguments)
{
#ifdef VK_KHR_copy_memory_indirect
    const struct stream *stream = &arguments->stream;
    struct gpu *gpu = &stream->app->gpu;
    VkMemoryRequirements needs;
    struct gpu_buffer source = { .handle = gpu_unbound_buffer(
                                     gpu, 64, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, &needs) };
    needs.size = ROOM;
    source.memory = gpu_allocate(gpu, needs, GPU_MAPPABLE);
    gpu_bind_buffer(gpu, &source, 0);
    VkCopyMemoryIndirectCommandKHR *entry = (void *)arguments->data.words;
    *entry = (VkCopyMemoryIndirectCommandKHR){ source.address + stream->n[0],
                                               word_address(arguments, SPARE_WORD) + stream->n[1],
                                               stream->n[2] };
    const VkCopyMemoryIndirectInfoKHR info = {
        VK_TYPE(COPY_MEMORY_INDIRECT_INFO_KHR),
        .srcCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
        .dstCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR, .copyCount = 1,
        .copyAddressRange = { word_address(arguments, 0), sizeof(*entry), sizeof(*entry) }
    };
    GPU_CALL(gpu, vkCmdCopyMemoryIndirectKHR, stream->commands, &info);
#else
    (void)arguments;
#endif
}

bool record_input(struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    if (is_step(stream, "triangles"))
        build_triangles(arguments);
    else if (is_step(stream, "boxes"))
        build_boxes(arguments);
    else if (is_step(stream, "instances"))
        build_instances(arguments);
    else if (is_step(stream, "depths"))
        copy_depths(arguments);
    else if (is_step(stream, "copy"))
        copy_indirectly(arguments);
    else
        return false;
    return true;
}
