#include "launches.h"

static void set_axis(struct spvd_command_facts *facts, enum spvd_launch_axis axis, uint32_t first,
                     uint32_t count)
{
    facts->known_axes |= 1U << axis;
    facts->first[axis] = first;
    facts->count[axis] = count;
}

void launch_of_CmdDispatchBase(struct spvd_command_facts *facts, VkCommandBuffer commands,
                               uint32_t first_x, uint32_t first_y, uint32_t first_z, uint32_t x,
                               uint32_t y, uint32_t z)
{
    (void)commands;
    set_axis(facts, SPVD_LAUNCH_GROUPS_X, first_x, x);
    set_axis(facts, SPVD_LAUNCH_GROUPS_Y, first_y, y);
    set_axis(facts, SPVD_LAUNCH_GROUPS_Z, first_z, z);
}

void launch_of_CmdDispatch(struct spvd_command_facts *facts, VkCommandBuffer commands, uint32_t x,
                           uint32_t y, uint32_t z)
{
    launch_of_CmdDispatchBase(facts, commands, 0, 0, 0, x, y, z);
}

void launch_of_CmdDraw(struct spvd_command_facts *facts, VkCommandBuffer commands,
                       uint32_t vertices, uint32_t instances, uint32_t first_vertex,
                       uint32_t first_instance)
{
    (void)commands;
    set_axis(facts, SPVD_LAUNCH_VERTICES, first_vertex, vertices);
    set_axis(facts, SPVD_LAUNCH_INSTANCES, first_instance, instances);
}

void launch_of_CmdDrawIndexed(struct spvd_command_facts *facts, VkCommandBuffer commands,
                              uint32_t indices, uint32_t instances, uint32_t first_index,
                              int32_t vertex_offset, uint32_t first_instance)
{
    (void)commands, (void)indices, (void)first_index, (void)vertex_offset;
    set_axis(facts, SPVD_LAUNCH_INSTANCES, first_instance, instances);
}
