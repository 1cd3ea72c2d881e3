/* The commands that bind indices and vertices, and lay vertices out. */
#include "client/layer/record/fetches.h"
#include "hooks.h"

static struct bound_buffer by_handle(struct command_buffer *commands, VkBuffer buffer,
                                     uint64_t offset, uint64_t size)
{
    return (struct bound_buffer){ buffer_range_of(commands->recorder->state, buffer, offset, size),
                                  !buffer };
}

static struct bound_buffer by_address(struct command_buffer *commands, uint64_t address,
                                      uint64_t size)
{
    return (struct bound_buffer){ buffer_range_at(commands->recorder->state, address, size),
                                  !address };
}

static void bind_indices(struct fetches *fetches, struct bound_buffer bound, VkIndexType type)
{
    fetches->indices = bound;
    fetches->index_size = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
}

/* sizes and strides may be NULL. */
static void bind_vertices(struct command_buffer *commands, uint32_t first, uint32_t count,
                          const VkBuffer *buffers, const VkDeviceSize *offsets,
                          const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    struct fetches *fetches = commands->fetches;
    for (uint32_t i = 0; i < count && first + i < VERTEX_BINDINGS; i++) {
        fetches->vertices[first + i] =
            by_handle(commands, buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
        if (strides)
            fetches->dynamic.strides[first + i] = (uint32_t)strides[i];
    }
}

static void bind_vertex_ranges(struct command_buffer *commands, uint32_t first, uint32_t count,
                               const VkBindVertexBuffer3InfoKHR *infos)
{
    struct fetches *fetches = commands->fetches;
    for (uint32_t i = 0; i < count && first + i < VERTEX_BINDINGS; i++) {
        const VkStridedDeviceAddressRangeKHR *range = &infos[i].addressRange;
        fetches->vertices[first + i] = by_address(commands, range->address, range->size);
        if (infos[i].setStride)
            fetches->dynamic.strides[first + i] = (uint32_t)range->stride;
    }
}

static void lay_out(struct vertex_layout *layout, uint32_t binding_count,
                    const VkVertexInputBindingDescription2EXT *bindings, uint32_t count,
                    const VkVertexInputAttributeDescription2EXT *attributes)
{
    *layout = (struct vertex_layout){ .is_dynamic = true };
    for (uint32_t i = 0; i < binding_count; i++)
        vertex_layout_set_binding(layout, bindings[i].binding, bindings[i].stride,
                                  bindings[i].inputRate, bindings[i].divisor);
    for (uint32_t i = 0; i < count; i++)
        vertex_layout_set_attribute(layout, attributes[i].location, attributes[i].binding,
                                    attributes[i].format, attributes[i].offset);
}

#define EDITS(name, parameters, arguments, call)                                                   \
    FOLLOWS(name, parameters, arguments, if (fetches_edit(commands))(call))
#define INDICES(...)                                                                               \
    EDITS(__VA_ARGS__,                                                                             \
          bind_indices(commands->fetches, by_handle(commands, p1, p2, VK_WHOLE_SIZE), p3))
#define SIZED_INDICES(...)                                                                         \
    EDITS(__VA_ARGS__, bind_indices(commands->fetches, by_handle(commands, p1, p2, p3), p4))
#define INDEX_RANGE(...)                                                                           \
    EDITS(__VA_ARGS__,                                                                             \
          bind_indices(commands->fetches,                                                          \
                       by_address(commands, p1->addressRange.address, p1->addressRange.size),      \
                       p1->indexType))
#define VERTICES(...) EDITS(__VA_ARGS__, bind_vertices(commands, p1, p2, p3, p4, NULL, NULL))
#define SIZED_VERTICES(...) EDITS(__VA_ARGS__, bind_vertices(commands, p1, p2, p3, p4, p5, p6))
#define VERTEX_RANGES(...) EDITS(__VA_ARGS__, bind_vertex_ranges(commands, p1, p2, p3))
#define LAYOUT(...) EDITS(__VA_ARGS__, lay_out(&commands->fetches->dynamic, p1, p2, p3, p4))

/* clang-format off */
SIGNATURE_CmdBindIndexBuffer(INDICES)
SIGNATURE_CmdBindIndexBuffer2(SIZED_INDICES)
SIGNATURE_CmdBindIndexBuffer3KHR(INDEX_RANGE)
SIGNATURE_CmdBindVertexBuffers(VERTICES)
SIGNATURE_CmdBindVertexBuffers2(SIZED_VERTICES)
SIGNATURE_CmdBindVertexBuffers3KHR(VERTEX_RANGES)
SIGNATURE_CmdSetVertexInputEXT(LAYOUT)
