#include "command_state.h"

#include "fetches.h"
#include "side_tables.h"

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

/* For stages without a vertex shader, and so without its inputs. */
static uint64_t publish_operand_limits(struct command_buffer *commands,
                                       const struct stage_interface *all)
{
    if (!(all->stages & VK_SHADER_STAGE_MESH_BIT_EXT) && !all->forbidden_ray_flags)
        return 0;
    const struct launch_limits *meshes = &commands->bindings.target.gpu->rules.meshes;
    const struct spvd_command_limits limits = {
        .mesh_groups = { meshes->sides[0], meshes->sides[1], meshes->sides[2] },
        .all_mesh_groups = meshes->total,
        .forbidden_ray_flags = all->forbidden_ray_flags,
        .lacks_task_shader = !(all->stages & VK_SHADER_STAGE_TASK_BIT_EXT),
    };
    return command_buffer_publish(commands, &limits, offsetof(struct spvd_command_limits, inputs))
        .address;
}

uint64_t command_state_publish(struct command_buffer *commands, const struct bind_point *point,
                               struct action *action, uint32_t checks)
{
    /* Generated commands may push constants of their own, and bind other shaders. */
    if (!is_read(point) || commands->is_generating)
        return 0;
    const struct stage_interface all = bind_point_stages(point);
    const struct bindings *bindings = &commands->bindings;
    struct spvd_command_state state = {
        .unwritten_push = point->executable->layout->uses_heaps
                              ? ~bindings->heaps.written
                              : ~bindings->push_constants[point - bindings->points].written,
        .last_stage = stage_before_fragments(all.stages),
        .inputs = all.inputs,
        .feeding_stages = feeding_stages(all.stages),
        .places = checks & (SPVD_CHECK_RACE | SPVD_CHECK_HAZARD)
                      ? side_tables_publish(commands, point, TABLE_OF_PLACES)
                      : 0,
        .lacked_traits = checks & SPVD_CHECK_MISMATCH
                             ? side_tables_publish(commands, point, TABLE_OF_LACKED_TRAITS)
                             : 0,
        .vertex_inputs = checks & SPVD_CHECK_HAZARD ? fetches_publish(commands, point, action) : 0,
        .limits = checks & SPVD_CHECK_DRAW      ? fetches_publish_limits(commands, point, action)
                  : checks & SPVD_CHECK_OPERAND ? publish_operand_limits(commands, &all)
                                                : 0,
    };
    const struct block *shadows = commands->recorder->state->written.table;
    if (shadows && checks & SPVD_CHECK_UNWRITTEN) {
        state.written = shadows->address;
        state.shadow_views = side_tables_publish(commands, point, TABLE_OF_SHADOW_VIEWS);
    }
    if (all.stages & VK_SHADER_STAGE_FRAGMENT_BIT)
        fragment_outputs_describe(&commands->draws.outputs, bind_point_fragment_owner(point),
                                  commands->draws.traits, &state);
    const struct span span = command_buffer_publish(commands, &state, sizeof(state));
    action->state = span.bytes;
    return span.address;
}
