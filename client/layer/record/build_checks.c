/* One dispatch of the inspector reads the geometries, and sums them up in the recording's memory. A
 * second compares those digests with the source's, and writes the target's. As both run on the
 * device, they follow the structures in whatever order and however often commands run. */
#include "build_checks.h"

#include "client/layer/core/hash.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/state/build_digests.h"
#include "client/layer/vk/formats.h"
#include "common/macros.h"
#include "inspections.h"

/* One call of a command. */
struct call {
    struct command_buffer *commands;
    const char *name;
    struct pending_list geometries, digests;
};

static uint64_t buffer_at(const struct call *call, uint64_t address)
{
    return KEY(buffer_range_at(call->commands->recorder->state, address, 0).handle);
}

static bool add_job(struct call *call, struct pending_list *list, struct inspection inspection,
                    struct job job)
{
    inspection.name = call->name;
    job.available = job.most_draws = UINT32_MAX;
    return inspections_add(call->commands, list, BEFORE_OTHER, inspection, job).bytes;
}

static bool add_input(struct call *call, struct job job)
{
    const struct inspection inspection = {
        .buffer = buffer_at(call, job.entries),
        .vertices = job.kind == JOB_TRIANGLES ? buffer_at(call, job.operand) : 0,
    };
    call->commands->recorder->state->ranges.are_read = true;
    return add_job(call, &call->geometries, inspection, job);
}

static uint32_t float_flag_of(VkFormat format)
{
    switch (format) {
    case VK_FORMAT_R16_SFLOAT:
    case VK_FORMAT_R16G16_SFLOAT:
    case VK_FORMAT_R16G16B16_SFLOAT:
    case VK_FORMAT_R16G16B16A16_SFLOAT:
        return JOB_HAS_HALVES;
    case VK_FORMAT_R32_SFLOAT:
    case VK_FORMAT_R32G32_SFLOAT:
    case VK_FORMAT_R32G32B32_SFLOAT:
    case VK_FORMAT_R32G32B32A32_SFLOAT:
        return JOB_HAS_FLOATS;
    case VK_FORMAT_R64_SFLOAT:
    case VK_FORMAT_R64G64_SFLOAT:
    case VK_FORMAT_R64G64B64_SFLOAT:
    case VK_FORMAT_R64G64B64A64_SFLOAT:
        return JOB_HAS_DOUBLES;
    default:
        return 0;
    }
}

/* A fourth component is not read, so a stride may leave it out. */
static uint32_t vertex_size(const VkAccelerationStructureGeometryTrianglesDataKHR *triangles)
{
    const uint32_t size = format_texel_size(triangles->vertexFormat);
    return (uint32_t)MAX(triangles->vertexStride ? MIN(size, triangles->vertexStride) : size, 1);
}

static bool check_triangles(struct call *call, struct job job,
                            const VkAccelerationStructureGeometryTrianglesDataKHR *triangles,
                            const VkAccelerationStructureBuildRangeInfoKHR *range)
{
    if (triangles->transformData.deviceAddress)
        add_input(call, (struct job){ .entries = triangles->transformData.deviceAddress +
                                                 range->transformOffset,
                                      .kind = JOB_TRANSFORMS,
                                      .most = 1,
                                      .entry_size = sizeof(VkTransformMatrixKHR) });
    job.kind = JOB_TRIANGLES;
    job.flags = float_flag_of(triangles->vertexFormat);
    job.operand = triangles->vertexData.deviceAddress;
    job.limits[0] = triangles->maxVertex;
    job.limits[1] = range->firstVertex;
    job.limits[2] = (uint32_t)triangles->vertexStride;
    job.limits[3] = vertex_size(triangles);
    if (triangles->indexType == VK_INDEX_TYPE_NONE_KHR) {
        job.operand += range->primitiveOffset;
    } else {
        job.entries = triangles->indexData.deviceAddress + range->primitiveOffset;
        job.stride = job.entry_size = 3 * (triangles->indexType == VK_INDEX_TYPE_UINT32 ? 4 : 2);
    }
    return add_input(call, job);
}

static bool check_instances(struct call *call, struct job job,
                            const VkAccelerationStructureGeometryInstancesDataKHR *instances,
                            uint32_t offset)
{
    struct state *state = call->commands->recorder->state;
    state->structures.are_read = true;
    job.kind = JOB_INSTANCES;
    job.entries = instances->data.deviceAddress + offset;
    job.flags = instances->arrayOfPointers ? JOB_HAS_POINTERS : 0;
    job.stride = job.entry_size =
        job.flags ? sizeof(uint64_t) : sizeof(VkAccelerationStructureInstanceKHR);
    if (state->gpu->rules.has_loose_structures) {
        job.flags |= JOB_ALLOWS_ANY_REFERENCE;
        count_unchecked(UNCHECKED_DETAILS, "instances may name anything, as there are clusters", 1);
    }
    return add_input(call, job);
}

/* Returns whether it is inspected. digest is where it is to be summed up, or 0. */
static bool check_geometry(struct call *call, const VkAccelerationStructureGeometryKHR *geometry,
                           const VkAccelerationStructureBuildRangeInfoKHR *range, uint64_t digest,
                           uint32_t number)
{
    const VkAccelerationStructureGeometryDataKHR *data = &geometry->geometry;
    struct job job = { .most = range->primitiveCount, .digest = digest, .geometry = number };
    switch (geometry->geometryType) {
    case VK_GEOMETRY_TYPE_TRIANGLES_KHR:
        return check_triangles(call, job, &data->triangles, range);
    case VK_GEOMETRY_TYPE_INSTANCES_KHR:
        return check_instances(call, job, &data->instances, range->primitiveOffset);
    case VK_GEOMETRY_TYPE_AABBS_KHR:
        job.kind = JOB_BOXES;
        job.entries = data->aabbs.data.deviceAddress + range->primitiveOffset;
        job.stride = (uint32_t)data->aabbs.stride;
        job.entry_size = sizeof(VkAabbPositionsKHR);
        return add_input(call, job);
    default:
        count_unchecked(UNCHECKED_DETAILS, "a build has a geometry that the layer does not know",
                        1);
        return false;
    }
}

/* Adds what the host knows of a geometry, and an update has to repeat. */
static uint64_t hash_description(uint64_t hash, const VkAccelerationStructureGeometryKHR *geometry,
                                 uint32_t primitive_count)
{
    const uint32_t common[] = { geometry->geometryType, geometry->flags, primitive_count };
    hash = hash_bytes(common, sizeof(common), hash);
    if (geometry->geometryType != VK_GEOMETRY_TYPE_TRIANGLES_KHR)
        return hash;
    const VkAccelerationStructureGeometryTrianglesDataKHR *triangles =
        &geometry->geometry.triangles;
    const uint32_t own[] = { triangles->vertexFormat, triangles->maxVertex, triangles->indexType,
                             triangles->transformData.deviceAddress != 0 };
    return hash_bytes(own, sizeof(own), hash);
}

/* Returns the hash of their description, or 0 unless all are inspected. sums may be 0. */
static uint32_t check_geometries(struct call *call,
                                 const VkAccelerationStructureBuildGeometryInfoKHR *build,
                                 const VkAccelerationStructureBuildRangeInfoKHR *ranges,
                                 uint64_t sums)
{
    if ((!ranges && build->geometryCount > 0) ||
        build->flags & VK_BUILD_ACCELERATION_STRUCTURE_MOTION_BIT_NV) {
        count_unchecked(UNCHECKED_DETAILS,
                        "the input of an indirect build, or of one with motion, is not inspected",
                        1);
        return 0;
    }
    uint64_t hash = 0;
    bool is_whole = true;
    for (uint32_t i = 0; i < build->geometryCount; i++) {
        const VkAccelerationStructureGeometryKHR *geometry =
            build->pGeometries ? &build->pGeometries[i] : build->ppGeometries[i];
        const uint64_t digest =
            sums + i / geometries_a_digest(build->geometryCount) * sizeof(struct build_digest);
        hash = hash_description(hash, geometry, ranges[i].primitiveCount);
        if (ranges[i].primitiveCount > 0)
            is_whole &= check_geometry(call, geometry, &ranges[i], sums ? digest : 0, i);
    }
    return is_whole ? (uint32_t)hash | 1 : 0;
}

static uint64_t empty_sums(const struct call *call)
{
    static const struct build_digest zeros[BUILD_DIGESTS];
    return command_buffer_publish(call->commands, zeros, sizeof(zeros)).address;
}

/* The target gets the source's digests where it has any, and else the job's. Returns whether the
 * inspector has both to compare. */
static bool hand_on_digests(struct call *call, VkAccelerationStructureKHR source,
                            VkAccelerationStructureKHR target, struct job job,
                            uint32_t geometry_count)
{
    struct state *state = call->commands->recorder->state;
    const struct inspection inspection = { .structure = KEY(target),
                                           .geometry_count = geometry_count };
    job.kind = JOB_DIGESTS;
    job.most = BUILD_DIGESTS;
    job.stride = sizeof(struct build_digest);
    job.operand = build_digests_address(state, source);
    job.digest = build_digests_address(state, target);
    if (job.entries && job.digest && add_job(call, &call->digests, inspection, job))
        return job.operand && job.limits[0];
    if (source != target)
        build_digests_lose(state, target);
    return false;
}

static void check_build(struct call *call, const VkAccelerationStructureBuildGeometryInfoKHR *build,
                        const VkAccelerationStructureBuildRangeInfoKHR *ranges)
{
    const bool is_update = build->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    if (!is_update && !(build->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR)) {
        check_geometries(call, build, ranges, 0);
        return;
    }
    struct job job = { .entries = empty_sums(call) };
    job.limits[0] = check_geometries(call, build, ranges, job.entries);
    const bool is_compared =
        hand_on_digests(call, is_update ? build->srcAccelerationStructure : VK_NULL_HANDLE,
                        build->dstAccelerationStructure, job, build->geometryCount);
    if (is_update && !is_compared)
        count_unchecked(UNCHECKED_DETAILS, UPDATE_IS_NOT_COMPARED, 1);
}

void check_builds(struct command_buffer *commands, const char *name, uint32_t count,
                  const VkAccelerationStructureBuildGeometryInfoKHR *builds,
                  const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    struct call call = { .commands = commands, .name = name };
    for (uint32_t i = 0; commands->recorder->inspector.pipeline && i < count; i++)
        check_build(&call, &builds[i], ranges ? ranges[i] : NULL);
    inspections_run(commands, &call.geometries);
    inspections_run(commands, &call.digests);
}

void follow_structure_copy(struct command_buffer *commands, const char *name,
                           VkAccelerationStructureKHR source, VkAccelerationStructureKHR target)
{
    if (!commands->recorder->inspector.pipeline)
        return;
    struct call call = { .commands = commands, .name = name };
    hand_on_digests(&call, source, target, (struct job){ .entries = empty_sums(&call) }, 0);
    inspections_run(commands, &call.digests);
}
