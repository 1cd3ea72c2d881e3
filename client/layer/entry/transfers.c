/* What copies, blits, resolves and clears touch, for `hazard`; what they write, for `uninit`; and
 * what they read, for `draw`. */
#include "client/layer/record/input_checks.h"
#include "client/layer/record/shadow_fills.h"
#include "client/layer/record/steps.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/formats.h"
#include "client/run/settings.h"
#include "common/macros.h"
#include "hooks.h"

#include <stdlib.h>

/* Releases of the specification differ on the stage of a fill and of an update. */
#define FILL_STAGES (STAGE(CLEAR) | STAGE(COPY))

static struct usage reads(uint64_t stages)
{
    return (struct usage){ stages, ACCESS(TRANSFER_READ), 0 };
}

static struct usage writes(uint64_t stages)
{
    return (struct usage){ stages, ACCESS(TRANSFER_WRITE), ACCESS_WRITES };
}

static VkFormat format_of(struct command_buffer *commands, VkImage handle)
{
    const struct resource *image = FIND(commands->recorder->state, OBJECT_IMAGE, handle);
    return image ? image->format : VK_FORMAT_UNDEFINED;
}

/* The bytes from a region's start that are sure to be copied. Those are all of them for plain
 * colours with no padding, and else its first row or its first byte. */
static uint64_t bytes_of_region(VkFormat format, uint32_t row_length, uint32_t height,
                                VkExtent3D extent, uint32_t layers)
{
    if (!format_as_attachment(format).components)
        return 1;
    const uint64_t row = (uint64_t)extent.width * format_texel_size(format);
    if (row_length > extent.width)
        return row;
    const bool has_more = height <= extent.height && layers != VK_REMAINING_ARRAY_LAYERS;
    return row * extent.height * (has_more ? (uint64_t)extent.depth * layers : 1);
}

/* The most that it can be. Only plain colours have a size that is known here. */
static uint64_t span_of_region(VkFormat format, uint32_t row_length, uint32_t height,
                               VkExtent3D extent, uint32_t layers)
{
    if (!format_as_attachment(format).components || layers == VK_REMAINING_ARRAY_LAYERS)
        return VK_WHOLE_SIZE;
    const uint64_t slices = (uint64_t)extent.depth * layers;
    const uint64_t rows = (slices - 1) * MAX(height, extent.height) + extent.height;
    return ((rows - 1) * MAX(row_length, extent.width) + extent.width) * format_texel_size(format);
}

static void write_bytes(struct command_buffer *commands, VkBuffer buffer, uint64_t offset,
                        uint64_t size)
{
    struct fills fills = { .commands = commands };
    fills_write_bytes(&fills, buffer, offset, size);
    fills_end(&fills);
}

/* For commands that may lie in a render pass, where no shadow can be filled. */
static void write_whole(struct command_buffer *commands, uint32_t count, const VkBuffer *handles)
{
    struct state *state = commands->recorder->state;
    for (uint32_t i = 0; state->written.table && handles && i < count; i++) {
        const struct resource *buffer = FIND(state, OBJECT_BUFFER, handles[i]);
        if (buffer)
            written_mark_whole(&state->written, buffer->shadow);
    }
}

/* The extent counts the source's texels, which may be blocks of the destination's or the reverse.
 */
static VkExtent3D extent_in_destination(struct command_buffer *commands, VkImage from, VkImage to,
                                        VkExtent3D extent)
{
    const VkFormat source = format_of(commands, from), destination = format_of(commands, to);
    const bool are_alike = source == destination || (format_as_attachment(source).components &&
                                                     format_as_attachment(destination).components);
    return are_alike ? extent : (VkExtent3D){ 1, 1, 1 };
}

static void touch_between(struct command_buffer *commands, VkImage image,
                          const VkImageSubresourceLayers *layers, const VkOffset3D ends[2],
                          struct usage usage)
{
    const VkOffset3D offset = { MIN(ends[0].x, ends[1].x), MIN(ends[0].y, ends[1].y),
                                MIN(ends[0].z, ends[1].z) };
    const VkExtent3D extent = { (uint32_t)abs(ends[1].x - ends[0].x),
                                (uint32_t)abs(ends[1].y - ends[0].y),
                                (uint32_t)abs(ends[1].z - ends[0].z) };
    steps_touch_texels(commands, image, layers, offset, extent, usage);
}

/* A copy between memory and an image, in either direction. */
struct mixed_copy {
    struct command_buffer *commands;
    const char *name;
    VkImage image;
    bool is_upload, has_step, has_depths;
    struct fills fills;
    struct pending_list jobs;
};

/* False if no check has a use for its regions. */
static bool begin_mixed(struct mixed_copy *copy)
{
    copy->fills.commands = copy->commands;
    copy->has_step = steps_add(copy->commands, STEP_COMMAND, copy->name);
    copy->has_depths = copy->is_upload && may_hold_bad_depths(copy->commands, copy->image);
    return copy->has_step || copy->has_depths || settings.finds_unwritten;
}

static void add_mixed(struct mixed_copy *copy, struct mixed_region region, VkOffset3D offset)
{
    struct command_buffer *commands = copy->commands;
    const struct buffer_range *memory = &region.memory;
    const VkFormat format = format_of(commands, copy->image);
    const uint32_t layers = region.layers->layerCount;
    if (copy->has_step) {
        steps_touch_buffer(
            commands, memory->handle, memory->offset,
            bytes_of_region(format, region.row_length, region.image_height, region.extent, layers),
            (copy->is_upload ? reads : writes)(STAGE(COPY)));
        steps_touch_texels(commands, copy->image, region.layers, offset, region.extent,
                           (copy->is_upload ? writes : reads)(STAGE(COPY)));
    }
    if (settings.finds_unwritten && copy->is_upload)
        fills_write_layers(&copy->fills, copy->image, region.layers);
    else if (settings.finds_unwritten)
        fills_write_bytes(
            &copy->fills, memory->handle, memory->offset,
            span_of_region(format, region.row_length, region.image_height, region.extent, layers));
    if (copy->has_depths)
        check_depths(commands, &copy->jobs, copy->name, copy->image, region);
}

static void end_mixed(struct mixed_copy *copy)
{
    fills_end(&copy->fills);
    inspections_run(copy->commands, &copy->jobs);
}

static struct buffer_range holder_of(struct command_buffer *commands, VkDeviceAddressRangeKHR range)
{
    return buffer_range_at(commands->recorder->state, range.address, range.size);
}

static void copy_memory(struct command_buffer *commands, const VkCopyDeviceMemoryInfoKHR *info)
{
    struct fills fills = { .commands = commands };
    const bool has_step = steps_add(commands, STEP_COMMAND, "vkCmdCopyMemoryKHR");
    for (uint32_t i = 0; (has_step || settings.finds_unwritten) && i < info->regionCount; i++) {
        const struct buffer_range from = holder_of(commands, info->pRegions[i].srcRange),
                                  to = holder_of(commands, info->pRegions[i].dstRange);
        if (has_step) {
            steps_touch_buffer(commands, from.handle, from.offset, from.size, reads(STAGE(COPY)));
            steps_touch_buffer(commands, to.handle, to.offset, MIN(from.size, to.size),
                               writes(STAGE(COPY)));
        }
        if (settings.finds_unwritten)
            fills_write_bytes(&fills, to.handle, to.offset, MIN(from.size, to.size));
    }
    fills_end(&fills);
}

/* It is sure to write the least bytes, and may write all of the range. */
static void write_memory(struct command_buffer *commands, const char *name,
                         VkDeviceAddressRangeKHR range, uint64_t least, uint64_t stages)
{
    if (!settings.finds_hazards && !settings.finds_unwritten)
        return;
    const struct buffer_range to = holder_of(commands, range);
    write_bytes(commands, to.handle, to.offset, to.size);
    if (steps_add(commands, STEP_COMMAND, name))
        steps_touch_buffer(commands, to.handle, to.offset, MIN(least, to.size), writes(stages));
}

static VkStridedDeviceAddressRangeKHR copy_indirectly(struct command_buffer *commands,
                                                      const char *name, uint32_t kind,
                                                      uint32_t count,
                                                      VkStridedDeviceAddressRangeKHR entries)
{
    if (settings.finds_hazards)
        count_unchecked(UNCHECKED_DETAILS, "hazards are not looked for in indirect copies", 1);
    return check_indirect_copies(commands, name, kind, count, entries);
}

void hook_CmdCopyMemoryIndirectKHR(VkCommandBuffer handle, const VkCopyMemoryIndirectInfoKHR *given)
{
    struct command_buffer *commands = command_buffer_of(handle);
    VkCopyMemoryIndirectInfoKHR info = *given;
    written_excuse_all(&commands->recorder->state->written,
                       "all is taken for written, as memory is copied indirectly", false);
    info.copyAddressRange = copy_indirectly(commands, "vkCmdCopyMemoryIndirectKHR", JOB_COPIES,
                                            info.copyCount, info.copyAddressRange);
    commands->next->CmdCopyMemoryIndirectKHR(handle, &info);
}

void hook_CmdCopyMemoryToImageIndirectKHR(VkCommandBuffer handle,
                                          const VkCopyMemoryToImageIndirectInfoKHR *given)
{
    struct command_buffer *commands = command_buffer_of(handle);
    VkCopyMemoryToImageIndirectInfoKHR info = *given;
    struct fills fills = { .commands = commands };
    for (uint32_t i = 0; settings.finds_unwritten && i < info.copyCount; i++)
        fills_write_layers(&fills, info.dstImage, &info.pImageSubresources[i]);
    fills_end(&fills);
    info.copyAddressRange =
        copy_indirectly(commands, "vkCmdCopyMemoryToImageIndirectKHR", JOB_IMAGE_COPIES,
                        info.copyCount, info.copyAddressRange);
    commands->next->CmdCopyMemoryToImageIndirectKHR(handle, &info);
}

/* The two versions of each command have regions that differ only in their types. */
#define COPY_BUFFER(from, to, region)                                                              \
    steps_touch_buffer(commands, from, (region).srcOffset, (region).size, reads(STAGE(COPY)));     \
    steps_touch_buffer(commands, to, (region).dstOffset, (region).size, writes(STAGE(COPY)))
#define MOVE_TEXELS(from, to, region, stage)                                                       \
    steps_touch_texels(commands, from, &(region).srcSubresource, (region).srcOffset,               \
                       (region).extent, reads(stage));                                             \
    steps_touch_texels(commands, to, &(region).dstSubresource, (region).dstOffset,                 \
                       extent_in_destination(commands, from, to, (region).extent), writes(stage))
#define COPY_IMAGE(from, to, region) MOVE_TEXELS(from, to, region, STAGE(COPY))
#define RESOLVE(from, to, region) MOVE_TEXELS(from, to, region, STAGE(RESOLVE))
#define BLIT(from, to, region)                                                                     \
    touch_between(commands, from, &(region).srcSubresource, (region).srcOffsets,                   \
                  reads(STAGE(BLIT)));                                                             \
    touch_between(commands, to, &(region).dstSubresource, (region).dstOffsets, writes(STAGE(BLIT)))
#define CLEAR(unused, image, range)                                                                \
    steps_touch_image(commands, image, &(range), writes(STAGE(CLEAR)))

#define FILL_FOR_COPY_BUFFER(from, to, region)                                                     \
    fills_write_bytes(&fills, to, (region).dstOffset, (region).size)
#define FILL_FOR_COPY_IMAGE(from, to, region)                                                      \
    fills_write_layers(&fills, to, &(region).dstSubresource)
#define FILL_FOR_RESOLVE FILL_FOR_COPY_IMAGE
#define FILL_FOR_BLIT FILL_FOR_COPY_IMAGE
#define FILL_FOR_CLEAR(unused, image, range) fills_write_levels(&fills, image, &(range))

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TRANSFERS(name, parameters, arguments, each, from, to, count, regions)                     \
    void hook_##name parameters                                                                    \
    {                                                                                              \
        struct command_buffer *commands = command_buffer_of(p0);                                   \
        struct fills fills = { .commands = commands };                                             \
        const bool has_step = steps_add(commands, STEP_COMMAND, "vk" #name);                       \
        for (uint32_t i = 0; has_step && i < count; i++) {                                         \
            each(from, to, regions[i]);                                                            \
        }                                                                                          \
        for (uint32_t i = 0; settings.finds_unwritten && i < count; i++)                           \
            FILL_FOR_##each(from, to, regions[i]);                                                 \
        fills_end(&fills);                                                                         \
        commands->next->name arguments;                                                            \
    }
#define BY_INFO(each, from, to, ...)                                                               \
    TRANSFERS(__VA_ARGS__, each, p1->from, p1->to, p1->regionCount, p1->pRegions)
#define MIXES(name, parameters, arguments, uploads, target, count, each)                           \
    FOLLOWS(name, parameters, arguments, MIX("vk" #name, uploads, target, count, each))
#define MIX(command, uploads, target, count, each)                                                 \
    struct mixed_copy copy = { commands, command, target, .is_upload = uploads };                  \
    for (uint32_t i = 0, regions = begin_mixed(&copy) ? count : 0; i < regions; i++)               \
        each;                                                                                      \
    end_mixed(&copy)
#define IN_BUFFER(buffer, region)                                                                  \
    add_mixed(&copy,                                                                               \
              (struct mixed_region){ buffer_range_of(commands->recorder->state, buffer,            \
                                                     (region).bufferOffset, VK_WHOLE_SIZE),        \
                                     (region).bufferRowLength, (region).bufferImageHeight,         \
                                     &(region).imageSubresource, (region).imageExtent },           \
              (region).imageOffset)
#define AT_ADDRESS(region)                                                                         \
    add_mixed(&copy,                                                                               \
              (struct mixed_region){ holder_of(commands, (region).addressRange),                   \
                                     (region).addressRowLength, (region).addressImageHeight,       \
                                     &(region).imageSubresource, (region).imageExtent },           \
              (region).imageOffset)
#define TOUCHES_BUFFER(name, parameters, arguments, buffer, offset, least, most, stages)           \
    FOLLOWS(name, parameters, arguments, write_bytes(commands, buffer, offset, most);              \
            if (steps_add(commands, STEP_COMMAND, "vk" #name))                                     \
                steps_touch_buffer(commands, buffer, offset, least, writes(stages)))
#define IS_NOT_FOLLOWED(name, parameters, arguments)                                               \
    FOLLOWS(name, parameters, arguments,                                                           \
            if (settings.finds_hazards)                                                            \
                count_unchecked(UNCHECKED_DETAILS, "hazards are not looked for in vk" #name, 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#define COPIES_BUFFER(...) TRANSFERS(__VA_ARGS__, COPY_BUFFER, p1, p2, p3, p4)
#define COPIES_IMAGE(...) TRANSFERS(__VA_ARGS__, COPY_IMAGE, p1, p3, p5, p6)
#define RESOLVES(...) TRANSFERS(__VA_ARGS__, RESOLVE, p1, p3, p5, p6)
#define BLITS(...) TRANSFERS(__VA_ARGS__, BLIT, p1, p3, p5, p6)
#define UPLOADS(...) MIXES(__VA_ARGS__, true, p2, p4, IN_BUFFER(p1, p5[i]))
#define DOWNLOADS(...) MIXES(__VA_ARGS__, false, p1, p4, IN_BUFFER(p3, p5[i]))
#define CLEARS(...) TRANSFERS(__VA_ARGS__, CLEAR, 0, p1, p4, p5)
#define COPIES_BUFFER_2(...) BY_INFO(COPY_BUFFER, srcBuffer, dstBuffer, __VA_ARGS__)
#define COPIES_IMAGE_2(...) BY_INFO(COPY_IMAGE, srcImage, dstImage, __VA_ARGS__)
#define RESOLVES_2(...) BY_INFO(RESOLVE, srcImage, dstImage, __VA_ARGS__)
#define BLITS_2(...) BY_INFO(BLIT, srcImage, dstImage, __VA_ARGS__)
#define UPLOADS_2(...)                                                                             \
    MIXES(__VA_ARGS__, true, p1->dstImage, p1->regionCount,                                        \
          IN_BUFFER(p1->srcBuffer, p1->pRegions[i]))
#define DOWNLOADS_2(...)                                                                           \
    MIXES(__VA_ARGS__, false, p1->srcImage, p1->regionCount,                                       \
          IN_BUFFER(p1->dstBuffer, p1->pRegions[i]))
#define UPLOADS_MEMORY(...)                                                                        \
    MIXES(__VA_ARGS__, true, p1->image, p1->regionCount, AT_ADDRESS(p1->pRegions[i]))
#define DOWNLOADS_MEMORY(...)                                                                      \
    MIXES(__VA_ARGS__, false, p1->image, p1->regionCount, AT_ADDRESS(p1->pRegions[i]))
#define COPIES_MEMORY(...) FOLLOWS(__VA_ARGS__, copy_memory(commands, p1))
#define FILLS_MEMORY(name, ...)                                                                    \
    FOLLOWS(name, __VA_ARGS__, write_memory(commands, "vk" #name, *p1, p1->size, FILL_STAGES))
#define UPDATES_MEMORY(name, ...)                                                                  \
    FOLLOWS(name, __VA_ARGS__,                                                                     \
            write_memory(commands, "vk" #name, (VkDeviceAddressRangeKHR){ p1->address, p3 }, p3,   \
                         FILL_STAGES))
#define COPIES_RESULTS_TO_MEMORY(name, ...)                                                        \
    FOLLOWS(name, __VA_ARGS__,                                                                     \
            write_memory(commands, "vk" #name, (VkDeviceAddressRangeKHR){ p4->address, p4->size }, \
                         p3 && (p6 & VK_QUERY_RESULT_WAIT_BIT) ? sizeof(uint32_t) : 0,             \
                         STAGE(COPY)))
#define FILLS(...) TOUCHES_BUFFER(__VA_ARGS__, p1, p2, p3, p3, FILL_STAGES)
/* Of the results, which may lie apart or be unavailable, only the first word is sure. */
#define COPIES_RESULTS(...)                                                                        \
    TOUCHES_BUFFER(__VA_ARGS__, p4, p5, p3 &&p7 &VK_QUERY_RESULT_WAIT_BIT ? sizeof(uint32_t) : 0,  \
                   p3 > 1 ? p3 * p6 : VK_WHOLE_SIZE, STAGE(COPY))
#define FEEDS_BACK(...) FOLLOWS(__VA_ARGS__, write_whole(commands, p2, p3))
#define SETS_MARKER(...) FOLLOWS(__VA_ARGS__, write_whole(commands, 1, &p2))
#define SERIALIZES(...)                                                                            \
    FOLLOWS(__VA_ARGS__,                                                                           \
            written_excuse_all(&commands->recorder->state->written,                                \
                               "all is taken for written, as a structure is copied to memory",     \
                               false))

/* clang-format off */
SIGNATURE_CmdCopyBuffer(COPIES_BUFFER)
SIGNATURE_CmdCopyBuffer2(COPIES_BUFFER_2)
SIGNATURE_CmdCopyImage(COPIES_IMAGE)
SIGNATURE_CmdCopyImage2(COPIES_IMAGE_2)
SIGNATURE_CmdResolveImage(RESOLVES)
SIGNATURE_CmdResolveImage2(RESOLVES_2)
SIGNATURE_CmdBlitImage(BLITS)
SIGNATURE_CmdBlitImage2(BLITS_2)
SIGNATURE_CmdCopyBufferToImage(UPLOADS)
SIGNATURE_CmdCopyBufferToImage2(UPLOADS_2)
SIGNATURE_CmdCopyImageToBuffer(DOWNLOADS)
SIGNATURE_CmdCopyImageToBuffer2(DOWNLOADS_2)
SIGNATURE_CmdClearColorImage(CLEARS)
SIGNATURE_CmdClearDepthStencilImage(CLEARS)
SIGNATURE_CmdFillBuffer(FILLS)
SIGNATURE_CmdUpdateBuffer(FILLS)
SIGNATURE_CmdCopyQueryPoolResults(COPIES_RESULTS)
SIGNATURE_CmdCopyMemoryKHR(COPIES_MEMORY)
SIGNATURE_CmdCopyMemoryToImageKHR(UPLOADS_MEMORY)
SIGNATURE_CmdCopyImageToMemoryKHR(DOWNLOADS_MEMORY)
SIGNATURE_CmdFillMemoryKHR(FILLS_MEMORY)
SIGNATURE_CmdUpdateMemoryKHR(UPDATES_MEMORY)
SIGNATURE_CmdCopyQueryPoolResultsToMemoryKHR(COPIES_RESULTS_TO_MEMORY)
SIGNATURE_CmdBindTransformFeedbackBuffersEXT(FEEDS_BACK)
SIGNATURE_CmdEndTransformFeedbackEXT(FEEDS_BACK)
SIGNATURE_CmdWriteBufferMarkerAMD(SETS_MARKER)
SIGNATURE_CmdWriteBufferMarker2AMD(SETS_MARKER)
SIGNATURE_CmdCopyAccelerationStructureToMemoryKHR(SERIALIZES)
SIGNATURE_CmdCopyMicromapToMemoryEXT(SERIALIZES)

SIGNATURE_CmdBeginTransformFeedbackEXT(IS_NOT_FOLLOWED)
SIGNATURE_CmdBeginVideoCodingKHR(IS_NOT_FOLLOWED)
