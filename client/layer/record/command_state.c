#include "command_state.h"

#include "fetches.h"
#include "side_tables.h"

#include <string.h>

/* Those stages' bits are in the order of their execution models. */
static uint32_t stage_before_fragments(VkShaderStageFlags stages)
{
    uint32_t before = stages & (VK_SHADER_STAGE_FRAGMENT_BIT - 1U);
    return before && stages & VK_SHADER_STAGE_FRAGMENT_BIT ? 32 - (uint32_t)__builtin_clz(before)
                                                           : 0;
}

static uint32_t feeding_stages(VkShaderStageFlags stages)
{
    uint32_t before = stages & (VK_SHADER_STAGE_FRAGMENT_BIT - 1U);
    return before ? before ^ 1U << (31 - __builtin_clz(before)) : 0;
}

static bool is_read(const struct bind_point *point)
{
    for (uint32_t i = 0; i < point->executable_count; i++)
        if (point->executables[i] && point->executables[i]->stages.reads_command_state)
            return true;
    return false;
}

uint64_t command_state_publish(struct command_buffer *commands, const struct bind_point *point,
                               struct action *action, uint32_t checks)
{
    /* Generated commands may push constants of their own, and bind other shaders. */
    if (!is_read(point) || commands->is_generating)
        return 0;
    struct stage_interface all = { 0 };
    for (uint32_t i = 0; i < point->executable_count; i++) {
        if (!point->executables[i])
            continue;
        stage_interface_merge(&all, &point->executables[i]->stages);
        all.stages |= point->executable_count > 1 ? 1U << i : 0;
    }
    const struct bindings *bindings = &commands->bindings;
    struct spvd_command_state state = {
        .unwritten_push = bindings->target.gpu->push_layout
                              ? ~bindings->push_constants[point - bindings->points].written
                              : 0,
        .last_stage = stage_before_fragments(all.stages),
        .inputs = all.inputs,
        .feeding_stages = feeding_stages(all.stages),
        .places = checks & (SPVD_CHECK_RACE | SPVD_CHECK_HAZARD)
                      ? side_tables_publish(commands, point, TABLE_OF_PLACES)
                      : 0,
        .vertex_inputs = checks & SPVD_CHECK_HAZARD ? fetches_publish(commands, point, action) : 0,
    };
    const struct block *shadows = commands->recorder->state->written.table;
    if (shadows && checks & SPVD_CHECK_UNWRITTEN) {
        state.written = shadows->address;
        state.shadow_views = side_tables_publish(commands, point, TABLE_OF_SHADOW_VIEWS);
    }
    if (all.stages & VK_SHADER_STAGE_FRAGMENT_BIT)
        fragment_outputs_describe(&commands->draws.outputs, bind_point_fragment_owner(point),
                                  commands->draws.traits, &state);
    struct span span = recording_allocate(commands->recording, sizeof(state), SPVD_BLOCK_ALIGNMENT);
    if (span.bytes)
        action->state = memcpy(span.bytes, &state, sizeof(state));
    commands->bindings.out_of_memory |= !span.bytes;
    return span.address;
}
