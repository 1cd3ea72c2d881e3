/* The steps of `arguments` that build, update and copy acceleration structures. */
#include "argument_parts.h"

enum { MOST_GEOMETRIES = 20, STRUCTURE_ROOM = 1 << 20 };
enum { SHORT_INDICES, NO_INDICES, LONG_INDICES };

static VkBuffer make_room(struct gpu *gpu, size_t structures)
{
    return gpu_buffer(gpu, structures * STRUCTURE_ROOM,
                      VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR)
        .handle;
}

static VkAccelerationStructureKHR place_structure(struct gpu *gpu,
                                                  VkAccelerationStructureTypeKHR type,
                                                  VkBuffer buffer, VkDeviceSize place)
{
    const VkAccelerationStructureCreateInfoKHR info = {
        VK_TYPE(ACCELERATION_STRUCTURE_CREATE_INFO_KHR),
        .buffer = buffer,
        .offset = place * STRUCTURE_ROOM,
        .size = STRUCTURE_ROOM,
        .type = type,
    };
    VkAccelerationStructureKHR structure;
    VK_MUST(GPU_CALL(gpu, vkCreateAccelerationStructureKHR, gpu->device, &info, NULL, &structure));
    GPU_OWN(gpu, AccelerationStructureKHR, structure);
    return structure;
}

static VkAccelerationStructureKHR make_structure(struct gpu *gpu,
                                                 VkAccelerationStructureTypeKHR type)
{
    return place_structure(gpu, type, make_room(gpu, 1), 0);
}

/* The numbers are its own, and which half of a buffer it takes. */
static void make_top(struct arguments *arguments)
{
    struct gpu *gpu = &arguments->stream.app->gpu;
    struct builds *builds = &arguments->builds;
    if (!builds->tops)
        builds->tops = make_room(gpu, 2);
    builds->numbered[arguments->stream.n[0]] = place_structure(
        gpu, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, builds->tops, arguments->stream.n[1]);
}

/* It has its number for a name. */
static VkAccelerationStructureKHR numbered(struct arguments *arguments, uint32_t number)
{
    struct app *app = arguments->stream.app;
    VkAccelerationStructureKHR *structure = &arguments->builds.numbered[number];
    if (!*structure) {
        *structure = make_structure(&app->gpu, VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR);
        const char name[] = { (char)('0' + number), '\0' };
        NAME(app, ACCELERATION_STRUCTURE_KHR, *structure, name);
    }
    return *structure;
}

/* The words after those of `data` are a short buffer's, and then its memory's. */
static VkDeviceAddress input_address(struct arguments *arguments, uint32_t word)
{
    if (word < ARGUMENT_WORDS)
        return word_address(arguments, word);
    const struct gpu_buffer buffer =
        make_short_buffer(&arguments->stream.app->gpu,
                          VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR);
    NAME(arguments->stream.app, BUFFER, buffer.handle, "short");
    return buffer.address + sizeof(uint32_t) * (word - ARGUMENT_WORDS);
}

/* The geometries before the last have only its first primitive. */
static void build(struct arguments *arguments, VkAccelerationStructureGeometryKHR geometry,
                  uint32_t count)
{
    struct gpu *gpu = &arguments->stream.app->gpu;
    struct builds *builds = &arguments->builds;
    const bool is_top = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    const VkAccelerationStructureTypeKHR type =
        is_top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
               : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR;
    VkAccelerationStructureGeometryKHR geometries[MOST_GEOMETRIES];
    VkAccelerationStructureBuildRangeInfoKHR ranges[MOST_GEOMETRIES];
    geometry.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR;
    for (uint32_t i = 0; i <= builds->last_geometry; i++) {
        geometries[i] = geometry;
        ranges[i] =
            (VkAccelerationStructureBuildRangeInfoKHR){ .primitiveCount =
                                                            i < builds->last_geometry ? 1 : count };
    }
    const VkAccelerationStructureBuildGeometryInfoKHR work = {
        VK_TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR),
        .type = type,
        .flags = builds->target ? VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR |
                                      VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR
                                : 0,
        .mode = builds->source ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR
                               : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
        .srcAccelerationStructure = builds->source,
        .dstAccelerationStructure = builds->target ? builds->target : make_structure(gpu, type),
        .geometryCount = builds->last_geometry + 1,
        .pGeometries = geometries,
        .scratchData.deviceAddress =
            gpu_buffer(gpu, 4 * (size_t)STRUCTURE_ROOM, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).address,
    };
    const VkAccelerationStructureBuildRangeInfoKHR *all_ranges = ranges;
    GPU_CALL(gpu, vkCmdBuildAccelerationStructuresKHR, arguments->stream.commands, 1, &work,
             &all_ranges);
    if (!is_top)
        builds->bottom = work.dstAccelerationStructure;
}

/* The numbers are the word of the indices, the triangles, maxVertex, the word of a transform or 0,
 * the kind of indices, the word of the vertices or 0, and whether those are halves. */
static void build_triangles(struct arguments *arguments)
{
    static const VkIndexType index_types[] = { [SHORT_INDICES] = VK_INDEX_TYPE_UINT16,
                                               [NO_INDICES] = VK_INDEX_TYPE_NONE_KHR,
                                               [LONG_INDICES] = VK_INDEX_TYPE_UINT32 };
    const uint32_t *n = arguments->stream.n;
    VkAccelerationStructureGeometryKHR geometry = { .geometryType =
                                                        VK_GEOMETRY_TYPE_TRIANGLES_KHR };
    geometry.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
        VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR),
        .vertexFormat = n[6] ? VK_FORMAT_R16G16_SFLOAT : VK_FORMAT_R32G32B32_SFLOAT,
        .vertexData.deviceAddress = input_address(arguments, n[5] ? n[5] : SPARE_WORD),
        .vertexStride = n[6] ? 3 * sizeof(uint16_t) : 3 * sizeof(float),
        .maxVertex = n[2],
        .indexType = index_types[n[4]],
        .indexData.deviceAddress = n[4] == NO_INDICES ? 0 : input_address(arguments, n[0]),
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
        .data.deviceAddress = input_address(arguments, arguments->stream.n[0]),
        .stride = sizeof(VkAabbPositionsKHR),
    };
    build(arguments, geometry, arguments->stream.n[1]);
}

/* An inactive instance, and one of the last bottom-level structure. With a first number, that is
 * destroyed first, and its memory stays as it is. With a second, the two change places. */
static void build_instances(struct arguments *arguments)
{
    struct gpu *gpu = &arguments->stream.app->gpu;
    const uint32_t *n = arguments->stream.n;
    const VkAccelerationStructureDeviceAddressInfoKHR bottom = {
        VK_TYPE(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR), NULL, arguments->builds.bottom
    };
    VkAccelerationStructureInstanceKHR *instances = (void *)(arguments->data.words + SPARE_WORD);
    instances[0] = instances[1] = (VkAccelerationStructureInstanceKHR){
        .transform.matrix = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } },
        .mask = 0xff,
    };
    instances[!n[1]].accelerationStructureReference =
        GPU_CALL(gpu, vkGetAccelerationStructureDeviceAddressKHR, gpu->device, &bottom);
    if (n[0])
        GPU_DESTROY(gpu, arguments->builds.bottom);
    VkAccelerationStructureGeometryKHR geometry = { .geometryType =
                                                        VK_GEOMETRY_TYPE_INSTANCES_KHR };
    geometry.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
        VK_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR),
        .data.deviceAddress = word_address(arguments, SPARE_WORD),
    };
    build(arguments, geometry, 2);
}

/* The numbers are those of the source and the target, and the mode. */
static void copy_structure(struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    const VkCopyAccelerationStructureInfoKHR info = { VK_TYPE(COPY_ACCELERATION_STRUCTURE_INFO_KHR),
                                                      NULL, numbered(arguments, stream->n[0]),
                                                      numbered(arguments, stream->n[1]),
                                                      stream->n[2] };
    GPU_CALL(&stream->app->gpu, vkCmdCopyAccelerationStructureKHR, stream->commands, &info);
}

static void serialize(struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    struct gpu *gpu = &stream->app->gpu;
    const VkDeviceAddress room =
        gpu_buffer(gpu, 2 * (size_t)STRUCTURE_ROOM, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).address;
    arguments->builds.serialized = (room + 255) / 256 * 256;
    const VkCopyAccelerationStructureToMemoryInfoKHR info = {
        VK_TYPE(COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR),
        .src = numbered(arguments, stream->n[0]),
        .dst.deviceAddress = arguments->builds.serialized,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR,
    };
    GPU_CALL(gpu, vkCmdCopyAccelerationStructureToMemoryKHR, stream->commands, &info);
}

static void deserialize(struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    const VkCopyMemoryToAccelerationStructureInfoKHR info = {
        VK_TYPE(COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR),
        .src.deviceAddress = arguments->builds.serialized,
        .dst = numbered(arguments, stream->n[0]),
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR,
    };
    GPU_CALL(&stream->app->gpu, vkCmdCopyMemoryToAccelerationStructureKHR, stream->commands, &info);
}

/* `into` has the number of the structure that the builds after it write, that of the one which they
 * update or 0, and that of their last geometry. */
static void choose_structures(struct arguments *arguments)
{
    const uint32_t *n = arguments->stream.n;
    arguments->builds.target = numbered(arguments, n[0]);
    arguments->builds.source = n[1] ? numbered(arguments, n[1]) : VK_NULL_HANDLE;
    arguments->builds.last_geometry = n[2];
}

bool record_build(struct arguments *arguments)
{
    static const struct {
        const char *name;
        void (*record)(struct arguments *arguments);
    } steps[] = {
        { "triangles", build_triangles }, { "boxes", build_boxes },
        { "instances", build_instances }, { "into", choose_structures },
        { "clone", copy_structure },      { "serialize", serialize },
        { "deserialize", deserialize },   { "top", make_top },
    };
    for (size_t i = 0; i < ARRAY_LEN(steps); i++) {
        if (is_step(&arguments->stream, steps[i].name)) {
            steps[i].record(arguments);
            return true;
        }
    }
    return false;
}
