#include "action_arguments.h"

#include "client/layer/record/commands.h"

static void set_direct(struct command_buffer *commands, uint32_t instances, uint32_t first_instance)
{
    commands->arguments.kind = ENTRY_DRAW;
    commands->arguments.instance_count = instances;
    commands->arguments.first_instance = first_instance;
}

static void set_indexed(struct command_buffer *commands, const VkMultiDrawIndexedInfoEXT *entries,
                        uint32_t count, uint32_t stride)
{
    commands->arguments.kind = ENTRY_INDEXED_DRAW;
    commands->arguments.indexed = entries;
    commands->arguments.count = count;
    commands->arguments.stride = stride;
}

static void set_one_indexed(struct command_buffer *commands, uint32_t first, uint32_t count)
{
    commands->arguments.only_entry = (VkMultiDrawIndexedInfoEXT){ first, count, 0 };
    set_indexed(commands, &commands->arguments.only_entry, 1, 0);
}

/* The stride of a single entry may be anything. */
static void set_indirect(struct command_buffer *commands, enum entry_kind kind,
                         struct buffer_range entries, uint32_t count, uint64_t stride)
{
    commands->arguments.kind = kind;
    commands->arguments.is_indirect = true;
    commands->arguments.entries = entries;
    commands->arguments.count = count;
    commands->arguments.stride = count > 1 ? (uint32_t)stride : entry_size(kind);
}

static void set_counter(struct command_buffer *commands, struct buffer_range counter)
{
    commands->arguments.has_counter = true;
    commands->arguments.counter = counter;
}

static struct buffer_range in_buffer(struct command_buffer *commands, VkBuffer buffer,
                                     uint64_t offset)
{
    return buffer_range_of(commands->recorder->state, buffer, offset, VK_WHOLE_SIZE);
}

static struct buffer_range at_address(struct command_buffer *commands, uint64_t address,
                                      uint64_t size)
{
    commands->arguments.is_by_address = true;
    return buffer_range_at(commands->recorder->state, address, size);
}

static void set_trace(struct command_buffer *commands,
                      const VkStridedDeviceAddressRegionKHR *const tables[4], uint64_t address)
{
    set_indirect(commands, ENTRY_TRACE, at_address(commands, address, VK_WHOLE_SIZE), 1, 0);
    for (int i = 0; i < 4; i++)
        commands->arguments.tables[i] = tables[i];
}

/* Most of these have no use for some of their parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(bugprone-macro-parentheses, misc-unused-parameters) */
#define DEFINES(name, parameters, arguments, ...)                                                  \
    void arguments_of_##name parameters                                                            \
    {                                                                                              \
        struct command_buffer *commands = command_buffer_of(p0);                                   \
        __VA_ARGS__;                                                                               \
    }
#define AT(range) at_address(commands, (range).address, (range).size)
#define IN_BUFFER(kind, ...)                                                                       \
    DEFINES(__VA_ARGS__, set_indirect(commands, kind, in_buffer(commands, p1, p2), p3, p4))
#define COUNTED(kind, ...)                                                                         \
    DEFINES(__VA_ARGS__, set_indirect(commands, kind, in_buffer(commands, p1, p2), p5, p6);        \
            set_counter(commands, in_buffer(commands, p3, p4)))
#define BY_ADDRESS(kind, ...)                                                                      \
    DEFINES(__VA_ARGS__, set_indirect(commands, kind, AT(p1->addressRange), p1->drawCount,         \
                                      p1->addressRange.stride))
#define COUNTED_BY_ADDRESS(kind, ...)                                                              \
    DEFINES(__VA_ARGS__, set_indirect(commands, kind, AT(p1->addressRange), p1->maxDrawCount,      \
                                      p1->addressRange.stride);                                    \
            set_counter(commands, AT(p1->countAddressRange)))

#define DRAW(...) DEFINES(__VA_ARGS__, set_direct(commands, p2, p4))
#define DRAWS(...) DEFINES(__VA_ARGS__, set_direct(commands, p3, p4))
#define INDEXED_DRAW(...)                                                                          \
    DEFINES(__VA_ARGS__, set_direct(commands, p2, p5); set_one_indexed(commands, p3, p1))
#define INDEXED_DRAWS(...)                                                                         \
    DEFINES(__VA_ARGS__, set_direct(commands, p3, p4); set_indexed(commands, p2, p1, p5))
#define PLAIN_IN_BUFFER(...) IN_BUFFER(ENTRY_DRAW, __VA_ARGS__)
#define PLAIN_COUNTED(...) COUNTED(ENTRY_DRAW, __VA_ARGS__)
#define PLAIN_BY_ADDRESS(...) BY_ADDRESS(ENTRY_DRAW, __VA_ARGS__)
#define PLAIN_COUNTED_BY_ADDRESS(...) COUNTED_BY_ADDRESS(ENTRY_DRAW, __VA_ARGS__)
#define INDEXED_IN_BUFFER(...) IN_BUFFER(ENTRY_INDEXED_DRAW, __VA_ARGS__)
#define INDEXED_COUNTED(...) COUNTED(ENTRY_INDEXED_DRAW, __VA_ARGS__)
#define INDEXED_BY_ADDRESS(...) BY_ADDRESS(ENTRY_INDEXED_DRAW, __VA_ARGS__)
#define INDEXED_COUNTED_BY_ADDRESS(...) COUNTED_BY_ADDRESS(ENTRY_INDEXED_DRAW, __VA_ARGS__)
#define TASKS_IN_BUFFER(...) IN_BUFFER(ENTRY_MESH_TASKS, __VA_ARGS__)
#define TASKS_COUNTED(...) COUNTED(ENTRY_MESH_TASKS, __VA_ARGS__)
#define TASKS_BY_ADDRESS(...) BY_ADDRESS(ENTRY_MESH_TASKS, __VA_ARGS__)
#define TASKS_COUNTED_BY_ADDRESS(...) COUNTED_BY_ADDRESS(ENTRY_MESH_TASKS, __VA_ARGS__)
#define DISPATCH_IN_BUFFER(...)                                                                    \
    DEFINES(__VA_ARGS__, set_indirect(commands, ENTRY_DISPATCH, in_buffer(commands, p1, p2), 1, 0))
#define DISPATCH_BY_ADDRESS(...)                                                                   \
    DEFINES(__VA_ARGS__, set_indirect(commands, ENTRY_DISPATCH, AT(p1->addressRange), 1, 0))
#define TRACE(...)                                                                                 \
    DEFINES(                                                                                       \
        __VA_ARGS__,                                                                               \
        set_trace(commands, (const VkStridedDeviceAddressRegionKHR *[]){ p1, p2, p3, p4 }, p5))
#define TRACE_WITH_TABLES(...)                                                                     \
    DEFINES(__VA_ARGS__, set_indirect(commands, ENTRY_TRACE_WITH_TABLES,                           \
                                      at_address(commands, p1, VK_WHOLE_SIZE), 1, 0))

/* clang-format off */
SIGNATURE_CmdDraw(DRAW)
SIGNATURE_CmdDrawMultiEXT(DRAWS)
SIGNATURE_CmdDrawIndexed(INDEXED_DRAW)
SIGNATURE_CmdDrawMultiIndexedEXT(INDEXED_DRAWS)
SIGNATURE_CmdDrawIndirect(PLAIN_IN_BUFFER)
SIGNATURE_CmdDrawIndirectCount(PLAIN_COUNTED)
SIGNATURE_CmdDrawIndirect2KHR(PLAIN_BY_ADDRESS)
SIGNATURE_CmdDrawIndirectCount2KHR(PLAIN_COUNTED_BY_ADDRESS)
SIGNATURE_CmdDrawIndexedIndirect(INDEXED_IN_BUFFER)
SIGNATURE_CmdDrawIndexedIndirectCount(INDEXED_COUNTED)
SIGNATURE_CmdDrawIndexedIndirect2KHR(INDEXED_BY_ADDRESS)
SIGNATURE_CmdDrawIndexedIndirectCount2KHR(INDEXED_COUNTED_BY_ADDRESS)
SIGNATURE_CmdDrawMeshTasksIndirectEXT(TASKS_IN_BUFFER)
SIGNATURE_CmdDrawMeshTasksIndirectCountEXT(TASKS_COUNTED)
SIGNATURE_CmdDrawMeshTasksIndirect2EXT(TASKS_BY_ADDRESS)
SIGNATURE_CmdDrawMeshTasksIndirectCount2EXT(TASKS_COUNTED_BY_ADDRESS)
SIGNATURE_CmdDispatchIndirect(DISPATCH_IN_BUFFER)
SIGNATURE_CmdDispatchIndirect2KHR(DISPATCH_BY_ADDRESS)
SIGNATURE_CmdTraceRaysIndirectKHR(TRACE)
SIGNATURE_CmdTraceRaysIndirect2KHR(TRACE_WITH_TABLES)
/* NOLINTEND(bugprone-macro-parentheses, misc-unused-parameters) */
