#include "input_checks.h"

#include "client/layer/report/unchecked.h"
#include "common/macros.h"

enum { COPY_SIZE = 24, IMAGE_COPY_SIZE = 56 };

/* No more entries are looked at than their buffer holds, since the inspector must not fault. */
static void add_job(struct command_buffer *commands, struct pending_list *list, const char *name,
                    struct job job, uint64_t entry_size)
{
    const struct buffer_range range =
        buffer_range_at(commands->recorder->state, job.entries, VK_WHOLE_SIZE);
    job.available = range.size < entry_size ? 0
                    : job.stride
                        ? (uint32_t)MIN((range.size - entry_size) / job.stride + 1, UINT32_MAX)
                        : UINT32_MAX;
    job.most_draws = UINT32_MAX;
    if (job.most > job.available)
        count_unchecked(UNCHECKED_DETAILS,
                        "a build or a copy reads entries that lie in no live buffer", 1);
    job.most = MIN(job.most, job.available);
    if (job.most > 0)
        inspections_add(commands, list, BEFORE_OTHER,
                        (struct inspection){ .name = name, .buffer = KEY(range.handle) }, job);
}

static struct job job_among(struct ranges *ranges, uint32_t kind)
{
    ranges->are_read = true;
    return (struct job){ .kind = kind, .ranges = ranges->head->address };
}

static void check_triangles(struct command_buffer *commands, struct pending_list *list,
                            const char *name,
                            const VkAccelerationStructureGeometryTrianglesDataKHR *triangles,
                            const VkAccelerationStructureBuildRangeInfoKHR *range)
{
    const struct job indices = {
        .entries = triangles->indexData.deviceAddress + range->primitiveOffset,
        .kind = JOB_INDICES,
        .most = (uint32_t)MIN(UINT64_C(3) * range->primitiveCount, UINT32_MAX),
        .stride = triangles->indexType == VK_INDEX_TYPE_UINT32 ? 4 : 2,
        .limits = { triangles->maxVertex, range->firstVertex },
    };
    const struct job transform = { .entries = triangles->transformData.deviceAddress +
                                              range->transformOffset,
                                   .kind = JOB_TRANSFORMS,
                                   .most = 1 };
    if (triangles->indexType == VK_INDEX_TYPE_UINT32 ||
        triangles->indexType == VK_INDEX_TYPE_UINT16)
        add_job(commands, list, name, indices, indices.stride);
    if (triangles->transformData.deviceAddress)
        add_job(commands, list, name, transform, sizeof(VkTransformMatrixKHR));
}

static void check_geometry(struct command_buffer *commands, struct pending_list *list,
                           const char *name, const VkAccelerationStructureGeometryKHR *given,
                           const VkAccelerationStructureBuildRangeInfoKHR *range)
{
    const VkAccelerationStructureGeometryDataKHR *data = &given->geometry;
    if (given->geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
        check_triangles(commands, list, name, &data->triangles, range);
    } else if (given->geometryType == VK_GEOMETRY_TYPE_AABBS_KHR) {
        const struct job boxes = { .entries =
                                       data->aabbs.data.deviceAddress + range->primitiveOffset,
                                   .kind = JOB_BOXES,
                                   .most = range->primitiveCount,
                                   .stride = (uint32_t)data->aabbs.stride };
        add_job(commands, list, name, boxes, sizeof(VkAabbPositionsKHR));
    } else if (given->geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR &&
               !commands->bindings.target.gpu->rules.has_loose_structures) {
        struct job instances = job_among(&commands->recorder->state->structures, JOB_INSTANCES);
        instances.entries = data->instances.data.deviceAddress + range->primitiveOffset;
        instances.flags = data->instances.arrayOfPointers ? JOB_HAS_POINTERS : 0;
        instances.most = range->primitiveCount;
        instances.stride =
            instances.flags ? sizeof(uint64_t) : sizeof(VkAccelerationStructureInstanceKHR);
        add_job(commands, list, name, instances, instances.stride);
    } else {
        count_unchecked(UNCHECKED_DETAILS,
                        "a build has clusters, or a geometry that the layer does not know", 1);
    }
}

void check_builds(struct command_buffer *commands, const char *name, uint32_t count,
                  const VkAccelerationStructureBuildGeometryInfoKHR *builds,
                  const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    struct pending_list list = { 0 };
    for (uint32_t i = 0; commands->recorder->inspector.pipeline && i < count; i++) {
        const VkAccelerationStructureBuildGeometryInfoKHR *build = &builds[i];
        if (!ranges || build->flags & VK_BUILD_ACCELERATION_STRUCTURE_MOTION_BIT_NV) {
            count_unchecked(
                UNCHECKED_DETAILS,
                "the input of an indirect build, or of one with motion, is not inspected", 1);
            continue;
        }
        for (uint32_t k = 0; k < build->geometryCount; k++)
            if (ranges[i][k].primitiveCount > 0)
                check_geometry(commands, &list, name,
                               build->pGeometries ? &build->pGeometries[k] : build->ppGeometries[k],
                               &ranges[i][k]);
    }
    inspections_run(commands, &list);
}

void check_indirect_copies(struct command_buffer *commands, const char *name, uint32_t kind,
                           uint32_t count, VkStridedDeviceAddressRangeKHR entries)
{
    if (!commands->recorder->inspector.pipeline)
        return;
    struct pending_list list = { 0 };
    struct job job = job_among(&commands->recorder->state->ranges, kind);
    job.entries = entries.address;
    job.most = count;
    job.stride = (uint32_t)entries.stride;
    add_job(commands, &list, name, job, kind == JOB_COPIES ? COPY_SIZE : IMAGE_COPY_SIZE);
    inspections_run(commands, &list);
}

bool may_hold_bad_depths(const struct command_buffer *commands, VkImage handle)
{
    if (!commands->recorder->inspector.pipeline ||
        commands->bindings.target.gpu->rules.allows_any_depth)
        return false;
    const struct resource *image = FIND(commands->recorder->state, OBJECT_IMAGE, handle);
    return image &&
           (image->format == VK_FORMAT_D32_SFLOAT || image->format == VK_FORMAT_D32_SFLOAT_S8_UINT);
}

void check_depths(struct command_buffer *commands, struct pending_list *list, const char *name,
                  VkImage handle, struct mixed_region region)
{
    const struct resource *image = FIND(commands->recorder->state, OBJECT_IMAGE, handle);
    const VkExtent3D extent = region.extent;
    const uint32_t row_length = MAX(region.row_length, extent.width),
                   height = MAX(region.image_height, extent.height);
    const uint64_t slices =
        (uint64_t)extent.depth *
        MIN(region.layers->layerCount, image->details.shape.layers - region.layers->baseArrayLayer);
    const uint64_t texels = slices * extent.width * extent.height;
    if (!(region.layers->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT) || texels == 0)
        return;
    const uint64_t rows = (slices - 1) * height + extent.height;
    if (texels > UINT32_MAX ||
        sizeof(float) * ((rows - 1) * row_length + extent.width) > region.memory.size) {
        count_unchecked(UNCHECKED_DETAILS, "a copy of depths is larger than its buffer", 1);
        return;
    }
    const struct job job = {
        .entries = region.memory.address,
        .kind = JOB_DEPTHS,
        .most = (uint32_t)texels,
        .limits = { extent.width, extent.height, row_length, height },
        .available = UINT32_MAX,
        .most_draws = UINT32_MAX,
    };
    inspections_add(commands, list, BEFORE_OTHER,
                    (struct inspection){ .name = name, .buffer = KEY(region.memory.handle) }, job);
}
