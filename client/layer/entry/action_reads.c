/* The indices, vertices and arguments that actions read, for `hazard`. */
#include "action_reads.h"

#include "client/layer/record/fetches.h"
#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "common/macros.h"
#include "hooks.h"

/* Of arguments with gaps between them only so many are followed, and the last. */
enum { MOST_APART = 16 };

static const struct usage as_arguments = { STAGE(DRAW_INDIRECT), ACCESS(INDIRECT_COMMAND_READ), 0 };

static void read_arguments(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                           uint32_t count, uint32_t stride, size_t size)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (count > 1 && stride == size) {
        steps_touch_buffer(commands, buffer, offset, (uint64_t)count * size, as_arguments);
        return;
    }
    for (uint32_t i = 0; i < count; i = i < MOST_APART ? i + 1 : MAX(i + 1, count - 1))
        steps_touch_buffer(commands, buffer, offset + (uint64_t)i * stride, size, as_arguments);
}

/* Only the device knows how many of them it reads. */
static void read_counted(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                         VkBuffer count_buffer, VkDeviceSize count_offset, uint32_t most,
                         uint32_t stride, size_t size)
{
    struct usage some = as_arguments;
    some.flags = ACCESS_SOME_BYTES;
    read_arguments(handle, count_buffer, count_offset, 1, 0, sizeof(uint32_t));
    if (most > 0)
        steps_touch_buffer(command_buffer_of(handle), buffer, offset,
                           (uint64_t)(most - 1) * stride + size, some);
}

void reads_of_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    read_arguments(handle, buffer, offset, 1, 0, sizeof(VkDispatchIndirectCommand));
}

static void read_arguments_at(VkCommandBuffer handle, VkDeviceAddress address, size_t size)
{
    struct command_buffer *commands = command_buffer_of(handle);
    struct state *state = commands->recorder->state;
    pthread_mutex_lock(&state->lock);
    const struct resource *buffer =
        (const struct resource *)ranges_overrun_buffer(&state->ranges, address);
    VkBuffer holder = buffer ? (VkBuffer)buffer->object.handle : VK_NULL_HANDLE;
    const uint64_t offset = buffer ? address - buffer->live.range.address : 0;
    pthread_mutex_unlock(&state->lock);
    steps_touch_buffer(commands, holder, offset, size, as_arguments);
}

void reads_of_CmdTraceRaysIndirectKHR(VkCommandBuffer handle,
                                      const VkStridedDeviceAddressRegionKHR *generation,
                                      const VkStridedDeviceAddressRegionKHR *misses,
                                      const VkStridedDeviceAddressRegionKHR *hits,
                                      const VkStridedDeviceAddressRegionKHR *callables,
                                      VkDeviceAddress address)
{
    (void)generation;
    (void)misses;
    (void)hits;
    (void)callables;
    read_arguments_at(handle, address, sizeof(VkTraceRaysIndirectCommandKHR));
}

void reads_of_CmdTraceRaysIndirect2KHR(VkCommandBuffer handle, VkDeviceAddress address)
{
    read_arguments_at(handle, address, sizeof(VkTraceRaysIndirectCommand2KHR));
}

void reads_of_CmdDrawIndexed(VkCommandBuffer handle, uint32_t count, uint32_t instances,
                             uint32_t first, int32_t vertex_offset, uint32_t first_instance)
{
    (void)vertex_offset;
    (void)first_instance;
    if (instances > 0)
        fetches_read_indices(command_buffer_of(handle), first, MIN(count, UINT32_MAX - 1));
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define READS_ARGUMENTS(name, type, is_indexed)                                                    \
    void reads_of_##name(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,             \
                         uint32_t count, uint32_t stride)                                          \
    {                                                                                              \
        read_arguments(handle, buffer, offset, count, stride, sizeof(type));                       \
        if (is_indexed && count > 0)                                                               \
            fetches_read_indices(command_buffer_of(handle), 0, UINT32_MAX);                        \
    }
#define READS_COUNTED(name, type, is_indexed)                                                      \
    void reads_of_##name(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,             \
                         VkBuffer counts, VkDeviceSize count_offset, uint32_t most,                \
                         uint32_t stride)                                                          \
    {                                                                                              \
        read_counted(handle, buffer, offset, counts, count_offset, most, stride, sizeof(type));    \
        if (is_indexed && most > 0)                                                                \
            fetches_read_indices(command_buffer_of(handle), 0, UINT32_MAX);                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

READS_ARGUMENTS(CmdDrawIndirect, VkDrawIndirectCommand, false)
READS_ARGUMENTS(CmdDrawIndexedIndirect, VkDrawIndexedIndirectCommand, true)
READS_ARGUMENTS(CmdDrawMeshTasksIndirectEXT, VkDrawMeshTasksIndirectCommandEXT, false)
READS_COUNTED(CmdDrawIndirectCount, VkDrawIndirectCommand, false)
READS_COUNTED(CmdDrawIndexedIndirectCount, VkDrawIndexedIndirectCommand, true)
READS_COUNTED(CmdDrawMeshTasksIndirectCountEXT, VkDrawMeshTasksIndirectCommandEXT, false)

static void bind_indices(struct command_buffer *commands, struct bound_buffer bound,
                         VkIndexType type)
{
    struct fetches *fetches = fetches_edit(commands);
    if (!fetches)
        return;
    fetches->indices = bound;
    fetches->index_size = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
}

void hook_CmdBindIndexBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                             VkIndexType type)
{
    struct command_buffer *commands = command_buffer_of(handle);
    bind_indices(commands, (struct bound_buffer){ buffer, offset, VK_WHOLE_SIZE }, type);
    commands->next->CmdBindIndexBuffer(handle, buffer, offset, type);
}

void hook_CmdBindIndexBuffer2(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                              VkDeviceSize size, VkIndexType type)
{
    struct command_buffer *commands = command_buffer_of(handle);
    bind_indices(commands, (struct bound_buffer){ buffer, offset, size }, type);
    commands->next->CmdBindIndexBuffer2(handle, buffer, offset, size, type);
}

/* Each of the four arrays may be NULL. */
static void bind_vertices(struct command_buffer *commands, uint32_t first, uint32_t count,
                          const VkBuffer *buffers, const VkDeviceSize *offsets,
                          const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    struct fetches *fetches = fetches_edit(commands);
    for (uint32_t i = 0; fetches && i < count && first + i < VERTEX_BINDINGS; i++) {
        fetches->vertices[first + i] =
            (struct bound_buffer){ buffers ? buffers[i] : VK_NULL_HANDLE, offsets ? offsets[i] : 0,
                                   sizes ? sizes[i] : VK_WHOLE_SIZE };
        if (strides)
            fetches->dynamic.strides[first + i] = (uint32_t)strides[i];
    }
}

void hook_CmdBindVertexBuffers(VkCommandBuffer handle, uint32_t first, uint32_t count,
                               const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    struct command_buffer *commands = command_buffer_of(handle);
    bind_vertices(commands, first, count, buffers, offsets, NULL, NULL);
    commands->next->CmdBindVertexBuffers(handle, first, count, buffers, offsets);
}

void hook_CmdBindVertexBuffers2(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                const VkBuffer *buffers, const VkDeviceSize *offsets,
                                const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    struct command_buffer *commands = command_buffer_of(handle);
    bind_vertices(commands, first, count, buffers, offsets, sizes, strides);
    commands->next->CmdBindVertexBuffers2(handle, first, count, buffers, offsets, sizes, strides);
}

static void count_bound_by_address(void)
{
    if (settings.finds_hazards)
        count_unchecked(UNCHECKED_DETAILS,
                        "hazards are not looked for in indices or vertices bound by address", 1);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UNBINDS_INDICES(...)                                                                       \
    FOLLOWS(__VA_ARGS__, count_bound_by_address();                                                 \
            bind_indices(commands, (struct bound_buffer){ 0 }, 0))
#define UNBINDS_VERTICES(...)                                                                      \
    FOLLOWS(__VA_ARGS__, count_bound_by_address();                                                 \
            bind_vertices(commands, p1, p2, NULL, NULL, NULL, NULL))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format off */
SIGNATURE_CmdBindIndexBuffer3KHR(UNBINDS_INDICES)
SIGNATURE_CmdBindVertexBuffers3KHR(UNBINDS_VERTICES)
    /* clang-format on */

    void hook_CmdSetVertexInputEXT(VkCommandBuffer handle, uint32_t binding_count,
                                   const VkVertexInputBindingDescription2EXT *bindings,
                                   uint32_t count,
                                   const VkVertexInputAttributeDescription2EXT *attributes)
{
    struct command_buffer *commands = command_buffer_of(handle);
    struct fetches *fetches = fetches_edit(commands);
    if (fetches)
        fetches->dynamic = (struct vertex_layout){ .is_dynamic = true };
    for (uint32_t i = 0; fetches && i < binding_count; i++)
        vertex_layout_set_binding(&fetches->dynamic, bindings[i].binding, bindings[i].stride,
                                  bindings[i].inputRate, bindings[i].divisor);
    for (uint32_t i = 0; fetches && i < count; i++)
        vertex_layout_set_attribute(&fetches->dynamic, attributes[i].location,
                                    attributes[i].binding, attributes[i].format,
                                    attributes[i].offset);
    commands->next->CmdSetVertexInputEXT(handle, binding_count, bindings, count, attributes);
}
