#include "input_checks.h"

#include "client/layer/report/unchecked.h"
#include "common/macros.h"

/* Each takes room in the recording. */
enum { MOST_GUARDED_COPIES = 1 << 16 };

/* No more entries are looked at than their buffer holds, since the inspector must not fault. */
VkStridedDeviceAddressRangeKHR check_indirect_copies(struct command_buffer *commands,
                                                     const char *name, uint32_t kind,
                                                     uint32_t count,
                                                     VkStridedDeviceAddressRangeKHR entries)
{
    if (!commands->recorder->inspector.pipeline)
        return entries;
    struct state *state = commands->recorder->state;
    const struct buffer_range range = buffer_range_at(state, entries.address, VK_WHOLE_SIZE);
    const uint64_t size = sizeof(uint32_t) * WORDS_OF_COPY(kind);
    const uint32_t available = buffer_range_entries(&range, size, entries.stride);
    const bool is_guarded =
        count <= MIN(available, MOST_GUARDED_COPIES) && entries.stride <= UINT32_MAX;
    if (count > available)
        count_unchecked(UNCHECKED_DETAILS, "a copy reads entries that lie in no live buffer", 1);
    const struct job job = {
        .entries = entries.address,
        .kind = kind,
        .flags = is_guarded ? JOB_GUARDS_COPIES : 0,
        .most = MIN(count, available),
        .stride = (uint32_t)entries.stride,
        .available = available,
        .most_draws = UINT32_MAX,
    };
    struct pending_list list = { 0 };
    state->ranges.are_read = true;
    if (job.most == 0)
        return entries;
    const struct span guarded =
        inspections_add(commands, &list, BEFORE_OTHER,
                        (struct inspection){ .name = name, .buffer = KEY(range.handle) }, job);
    inspections_run(commands, &list);
    return is_guarded && guarded.bytes
               ? (VkStridedDeviceAddressRangeKHR){ guarded.address, count * size, size }
               : entries;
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
        (uint64_t)extent.depth * MIN(region.layers->layerCount, image->details.dimensions.layers -
                                                                    region.layers->baseArrayLayer);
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
