/* The queries and the dynamic state by which a draw's variant is chosen. */
#include "client/layer/record/commands.h"
#include "hooks.h"

static const struct device_commands *count_query(VkCommandBuffer handle, bool begins)
{
    struct command_buffer *commands = command_buffer_of(handle);
    commands->draws.active_queries += begins ? 1 : UINT32_MAX;
    return commands->next;
}

void hook_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                        VkQueryControlFlags flags)
{
    count_query(handle, true)->CmdBeginQuery(handle, pool, query, flags);
}

void hook_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    count_query(handle, false)->CmdEndQuery(handle, pool, query);
}

void hook_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                  VkQueryControlFlags flags, uint32_t index)
{
    count_query(handle, true)->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
}

void hook_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                uint32_t index)
{
    count_query(handle, false)->CmdEndQueryIndexedEXT(handle, pool, query, index);
}

#define SETS(name, type, state)                                                                    \
    void hook_##name(VkCommandBuffer handle, type value)                                           \
    {                                                                                              \
        struct command_buffer *commands = command_buffer_of(handle);                               \
        commands->draws.states[state] = value;                                                     \
        commands->next->name(handle, value);                                                       \
    }

SETS(CmdSetDepthTestEnable, VkBool32, DEPTH_TEST_ENABLE)
SETS(CmdSetDepthWriteEnable, VkBool32, DEPTH_WRITE_ENABLE)
SETS(CmdSetDepthCompareOp, VkCompareOp, DEPTH_COMPARE_OP)
SETS(CmdSetStencilTestEnable, VkBool32, STENCIL_TEST_ENABLE)
