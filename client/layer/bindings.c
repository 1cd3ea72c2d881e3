/* Follows which shaders and descriptor sets are bound. */
#include "commands.h"
#include "common/macros.h"
#include "sets.h"

#include <string.h>

VkPipelineBindPoint vulkan_bind_point(enum point point)
{
    static const VkPipelineBindPoint points[POINT_COUNT] = {
        VK_PIPELINE_BIND_POINT_GRAPHICS,
        VK_PIPELINE_BIND_POINT_COMPUTE,
        VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
    };
    return points[point];
}

struct bind_point *bind_point_of(struct command_buffer *commands, VkPipelineBindPoint point)
{
    for (enum point own = 0; own < POINT_COUNT; own++)
        if (vulkan_bind_point(own) == point)
            return &commands->points[own];
    return NULL;
}

bool stages_reach(VkShaderStageFlags stages, enum point point)
{
    static const VkShaderStageFlags reach[POINT_COUNT] = {
        VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT |
            VK_SHADER_STAGE_CLUSTER_CULLING_BIT_HUAWEI,
        VK_SHADER_STAGE_COMPUTE_BIT,
        VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
            VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
            VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR,
    };
    return stages & reach[point];
}

static void CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint which, VkPipeline pipeline)
{
    struct command_buffer *commands = command_buffer_of(handle);
    struct device *device = commands->device;
    struct bind_point *point = bind_point_of(commands, which);
    if (point) {
        if (point->of_shader_objects)
            memset(point->objects, 0, sizeof(point->objects));
        point->of_shader_objects = false;
        point->program = FIND(device, OBJECT_PIPELINE, pipeline);
    }
    device->next.CmdBindPipeline(handle, which, pipeline);
}

/* The stages of one draw have equal layouts, so any that needs a root can speak for all. */
static void bind_object(struct bind_point *point, VkShaderStageFlagBits stage,
                        struct program *program)
{
    point->of_shader_objects = true;
    point->program = NULL;
    for (size_t bit = 0; bit < SHADER_OBJECT_STAGES; bit++) {
        if (stage == 1U << bit)
            point->objects[bit] = program;
        if (point->objects[bit] && (!point->program || point->objects[bit]->needs_root))
            point->program = point->objects[bit];
    }
}

static void CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                              const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        enum point point = stages_reach(stages[i], POINT_COMPUTE) ? POINT_COMPUTE : POINT_GRAPHICS;
        bind_object(&commands->points[point], stages[i],
                    shaders ? FIND(commands->device, OBJECT_SHADER, shaders[i]) : NULL);
    }
    commands->device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

static uint32_t *room_for_offsets(struct command_buffer *commands, struct bound_set *bound)
{
    if (bound->offset_count <= FEW_DYNAMIC_OFFSETS)
        return bound->few_offsets;
    struct recording *recording = command_buffer_recording(commands);
    return recording ? spvd_arena_alloc(&recording->arena, bound->offset_count, sizeof(uint32_t))
                     : NULL;
}

static void bind_sets(struct command_buffer *commands, struct bind_point *point,
                      const VkBindDescriptorSetsInfo *info)
{
    struct device *device = commands->device;
    uint32_t offsets_used = 0;
    point->snapshot = NULL;
    for (uint32_t i = 0; i < info->descriptorSetCount && info->firstSet + i < SPVD_MAX_SETS; i++) {
        uint32_t index = info->firstSet + i, bit = 1U << index;
        const struct set *set = FIND(device, OBJECT_SET, info->pDescriptorSets[i]);
        struct bound_set *bound = &point->sets[index];
        point->has_pushed &= point->pushed_index != index;
        point->disturbed &= ~bit;
        point->bound = info->pDescriptorSets[i] ? point->bound | bit : point->bound & ~bit;
        bound->seen = (struct seen_set){
            .handle = info->pDescriptorSets[i],
            .serial = set ? set->serial : 0,
            .shape = set && set->block ? set->shape : NULL,
        };
        bound->address = set && set->block ? set->block->address : 0;
        bound->offset_count = set ? set->shape->dynamic_offsets : 0;
        bound->offsets = room_for_offsets(commands, bound);
        bound->way = BOUND_AS_SET;
        bool whole =
            bound->offsets && offsets_used + bound->offset_count <= info->dynamicOffsetCount;
        bound->layout = whole ? info->layout : VK_NULL_HANDLE;
        if (whole && bound->offset_count > 0)
            memcpy(bound->offsets, info->pDynamicOffsets + offsets_used,
                   bound->offset_count * sizeof(uint32_t));
        offsets_used += bound->offset_count;
    }
}

bool set_fits_program(struct device *device, const struct bind_point *point, uint32_t index)
{
    const struct layout *wanted = &point->program->layout;
    const struct bound_set *set = &point->sets[index];
    const struct layout *own =
        set->layout ? FIND(device, OBJECT_PIPELINE_LAYOUT, set->layout) : NULL;
    if (index >= wanted->set_count || !wanted->shapes[index])
        return false;
    if (own && own->set_identities[index] && wanted->set_identities[index])
        return own->set_identities[index] == wanted->set_identities[index];
    return set->seen.shape == wanted->shapes[index];
}

/* Binding one that does not fit would in turn unbind those that do. */
void restore_sets(struct command_buffer *commands, enum point which, uint32_t set_count)
{
    struct bind_point *point = &commands->points[which];
    for (uint32_t i = 0; i < set_count; i++) {
        const struct bound_set *set = &point->sets[i];
        if (!(point->disturbed & 1U << i) || !set_fits_program(commands->device, point, i))
            continue;
        point->disturbed &= ~(1U << i);
        if (set->way == BOUND_BY_PUSH)
            push_descriptors_again(commands, which, i);
        else if (set->way != BOUND_AS_SET)
            bind_buffer_set_again(commands, which, i);
        else if (set->layout)
            commands->device->next.CmdBindDescriptorSets(commands->handle, vulkan_bind_point(which),
                                                         set->layout, i, 1, &set->seen.handle,
                                                         set->offset_count, set->offsets);
    }
}

static void CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint which,
                                  VkPipelineLayout layout, uint32_t first, uint32_t count,
                                  const VkDescriptorSet *sets, uint32_t offset_count,
                                  const uint32_t *offsets)
{
    struct command_buffer *commands = command_buffer_of(handle);
    struct device *device = commands->device;
    struct bind_point *point = bind_point_of(commands, which);
    VkBindDescriptorSetsInfo info = {
        .layout = layout,
        .firstSet = first,
        .descriptorSetCount = count,
        .pDescriptorSets = sets,
        .dynamicOffsetCount = offset_count,
        .pDynamicOffsets = offsets,
    };
    if (point)
        bind_sets(commands, point, &info);
    device->next.CmdBindDescriptorSets(handle, which, layout, first, count, sets, offset_count,
                                       offsets);
}

static void CmdBindDescriptorSets2(VkCommandBuffer handle, const VkBindDescriptorSetsInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (enum point point = 0; point < POINT_COUNT; point++)
        if (stages_reach(info->stageFlags, point))
            bind_sets(commands, &commands->points[point], info);
    commands->device->next.CmdBindDescriptorSets2(handle, info);
}

const struct hook binding_hooks[] = {
    HOOK(CmdBindPipeline),
    HOOK(CmdBindShadersEXT),
    HOOK(CmdBindDescriptorSets),
    HOOK(CmdBindDescriptorSets2),
    { 0 },
};
