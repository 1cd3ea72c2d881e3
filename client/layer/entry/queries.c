/* Queries and conditional rendering, which the layer's own commands must not disturb. */
#include "client/layer/record/inspections.h"
#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "handles.h"

VkResult hook_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkQueryPool *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateQueryPool(handle, info, allocator, out);
    if (result == VK_SUCCESS && info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS &&
        info->pipelineStatistics & VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT)
        state_add(&device->state, object_new(OBJECT_QUERY_POOL, sizeof(struct object), NULL),
                  KEY(*out));
    return result;
}

static void count_query(struct command_buffer *commands, VkQueryPool pool, bool begins)
{
    commands->draws.active_queries += begins ? 1 : UINT32_MAX;
    inspections_count_query(commands, pool, begins);
}

static void begin_condition(struct command_buffer *commands, struct buffer_range word,
                            VkConditionalRenderingFlagsEXT flags)
{
    if (settings.finds_hazards)
        count_unchecked(UNCHECKED_DETAILS,
                        "hazards are not looked for in the word of conditional rendering", 1);
    inspections_set_condition(commands, &word, flags);
}

#define BEGINS(...) FOLLOWS(__VA_ARGS__, count_query(commands, p1, true))
#define ENDS(...) FOLLOWS(__VA_ARGS__, count_query(commands, p1, false))
#define BEGINS_CONDITION(...)                                                                      \
    FOLLOWS(__VA_ARGS__, begin_condition(commands,                                                 \
                                         buffer_range_of(commands->recorder->state, p1->buffer,    \
                                                         p1->offset, VK_WHOLE_SIZE),               \
                                         p1->flags))
#define BEGINS_CONDITION_AT(...)                                                                   \
    FOLLOWS(__VA_ARGS__,                                                                           \
            begin_condition(commands,                                                              \
                            buffer_range_at(commands->recorder->state, p1->addressRange.address,   \
                                            p1->addressRange.size),                                \
                            p1->flags))
#define ENDS_CONDITION(...) FOLLOWS(__VA_ARGS__, inspections_set_condition(commands, NULL, 0))

/* clang-format off */
SIGNATURE_CmdBeginQuery(BEGINS)
SIGNATURE_CmdBeginQueryIndexedEXT(BEGINS)
SIGNATURE_CmdEndQuery(ENDS)
SIGNATURE_CmdEndQueryIndexedEXT(ENDS)
SIGNATURE_CmdBeginConditionalRenderingEXT(BEGINS_CONDITION)
SIGNATURE_CmdBeginConditionalRendering2EXT(BEGINS_CONDITION_AT)
SIGNATURE_CmdEndConditionalRenderingEXT(ENDS_CONDITION)
