/* The commands that bind shaders, sets, heaps, and what is pushed. Each is recorded, and then
 * passed on. */
#include "client/layer/record/commands.h"
#include "hooks.h"

static const struct layout *hold(struct command_buffer *commands, VkPipelineLayout handle)
{
    return bindings_hold_layout(
        &commands->bindings, &commands->recorder->state->objects[OBJECT_PIPELINE_LAYOUT], handle);
}

static const struct device_commands *record_pipeline(VkCommandBuffer handle,
                                                     VkPipelineBindPoint point, VkPipeline pipeline)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (unsigned points = points_of(point); points;)
        bind_point_record_pipeline(&commands->bindings.points[take_bit(&points)],
                                   FIND(commands->recorder->state, OBJECT_PIPELINE, pipeline));
    return commands->next;
}

void hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    record_pipeline(handle, point, pipeline)->CmdBindPipeline(handle, point, pipeline);
}

void hook_CmdBindPipelineShaderGroupNV(VkCommandBuffer handle, VkPipelineBindPoint point,
                                       VkPipeline pipeline, uint32_t group)
{
    record_pipeline(handle, point, pipeline)
        ->CmdBindPipelineShaderGroupNV(handle, point, pipeline, group);
}

void hook_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                            const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    struct command_buffer *commands = command_buffer_of(handle);
    /* The stages that this leaves alone must be the program's own again. */
    if (commands->bindings.points[POINT_GRAPHICS].executable_count == SHADER_OBJECT_STAGES)
        draws_bind_own(&commands->bindings);
    for (uint32_t i = 0; i < count; i++)
        for (unsigned points = points_of_stages(stages[i]); points;)
            bind_point_record_shader(
                &commands->bindings.points[take_bit(&points)], stages[i],
                shaders ? FIND(commands->recorder->state, OBJECT_SHADER, shaders[i]) : NULL);
    commands->next->CmdBindShadersEXT(handle, count, stages, shaders);
}

static const struct device_commands *record_sets(VkCommandBuffer handle, unsigned points,
                                                 const VkBindDescriptorSetsInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    const struct layout *layout = hold(commands, info->layout);
    uint32_t offsets_used = 0;
    for (uint32_t i = 0, index = info->firstSet;
         layout && i < info->descriptorSetCount && index < SPVD_MAX_SETS; i++, index++) {
        VkDescriptorSet given = info->pDescriptorSets[i];
        const struct set *set = FIND(commands->recorder->state, OBJECT_SET, given);
        const struct set_interface *interface = given ? layout->interfaces.at[index] : NULL;
        struct set_binding binding = { .seen.handle = given };
        if (set && set->address) {
            binding.seen = (struct set_snapshot){ given, set->serial, set->interface, NULL };
            binding.address = set->address;
        }
        uint32_t offset_count = interface ? (uint32_t)interface->counts.dynamic_buffers : 0;
        if (offset_count > 0 && offsets_used + offset_count <= info->dynamicOffsetCount) {
            binding.offsets = info->pDynamicOffsets + offsets_used;
            offsets_used += binding.offset_count = offset_count;
        }
        bindings_record_set(&commands->bindings, points, layout, index, given ? &binding : NULL);
    }
    return commands->next;
}

void hook_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                VkPipelineLayout layout, uint32_t first, uint32_t count,
                                const VkDescriptorSet *sets, uint32_t offset_count,
                                const uint32_t *offsets)
{
    const VkBindDescriptorSetsInfo info = {
        .layout = layout, first, count, sets, offset_count, offsets
    };
    record_sets(handle, points_of(point), &info)
        ->CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

void hook_CmdBindDescriptorSets2(VkCommandBuffer handle, const VkBindDescriptorSetsInfo *info)
{
    record_sets(handle, points_of_stages(info->stageFlags), info)
        ->CmdBindDescriptorSets2(handle, info);
}

/* Returns the stages that match the layout's merged range. */
static VkShaderStageFlags record_constants(struct command_buffer *commands,
                                           VkPushConstantRange range, const void *values)
{
    struct bindings *bindings = &commands->bindings;
    if (!bindings->target.gpu->push_layout)
        return range.stageFlags;
    bindings_leave_heaps(bindings);
    bindings->out_of_memory |=
        !push_constants_record(bindings->push_constants, &bindings->target, range, values);
    return VK_SHADER_STAGE_ALL;
}

void hook_CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout,
                           VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                           const void *values)
{
    struct command_buffer *commands = command_buffer_of(handle);
    stages = record_constants(commands, (VkPushConstantRange){ stages, offset, size }, values);
    commands->next->CmdPushConstants(handle, layout, stages, offset, size, values);
}

void hook_CmdPushConstants2(VkCommandBuffer handle, const VkPushConstantsInfo *given)
{
    struct command_buffer *commands = command_buffer_of(handle);
    VkPushConstantsInfo info = *given;
    info.stageFlags = record_constants(
        commands, (VkPushConstantRange){ info.stageFlags, info.offset, info.size }, info.pValues);
    commands->next->CmdPushConstants2(handle, &info);
}

/* Returns false if the push is not followed. */
static bool begin_push(struct command_buffer *commands, enum point point, VkPipelineLayout layout,
                       uint32_t index, struct update_target *target)
{
    struct pushed_set *set =
        bindings_record_push(&commands->bindings, point, hold(commands, layout), index);
    if (set)
        *target = pushed_set_target(commands->recorder->state, set);
    return set;
}

static const struct device_commands *record_writes(VkCommandBuffer handle, unsigned points,
                                                   VkPipelineLayout layout, uint32_t set,
                                                   uint32_t count,
                                                   const VkWriteDescriptorSet *writes)
{
    struct command_buffer *commands = command_buffer_of(handle);
    struct update_target target;
    while (points && begin_push(commands, take_bit(&points), layout, set, &target))
        for (uint32_t i = 0; i < count; i++)
            apply_write(&target, &writes[i]);
    return commands->next;
}

void hook_CmdPushDescriptorSet(VkCommandBuffer handle, VkPipelineBindPoint point,
                               VkPipelineLayout layout, uint32_t set, uint32_t count,
                               const VkWriteDescriptorSet *writes)
{
    record_writes(handle, points_of(point), layout, set, count, writes)
        ->CmdPushDescriptorSet(handle, point, layout, set, count, writes);
}

void hook_CmdPushDescriptorSet2(VkCommandBuffer handle, const VkPushDescriptorSetInfo *info)
{
    record_writes(handle, points_of_stages(info->stageFlags), info->layout, info->set,
                  info->descriptorWriteCount, info->pDescriptorWrites)
        ->CmdPushDescriptorSet2(handle, info);
}

static const struct device_commands *record_template(VkCommandBuffer handle,
                                                     VkDescriptorUpdateTemplate given,
                                                     VkPipelineLayout layout, uint32_t set,
                                                     const void *data)
{
    struct command_buffer *commands = command_buffer_of(handle);
    const struct update_template *template =
        FIND(commands->recorder->state, OBJECT_TEMPLATE, given);
    unsigned points = template ? points_of(template->bind_point) : 0;
    struct update_target target;
    if (points && begin_push(commands, take_bit(&points), layout, set, &target))
        apply_template(&target, template, data);
    return commands->next;
}

void hook_CmdPushDescriptorSetWithTemplate(VkCommandBuffer handle,
                                           VkDescriptorUpdateTemplate template,
                                           VkPipelineLayout layout, uint32_t set, const void *data)
{
    record_template(handle, template, layout, set, data)
        ->CmdPushDescriptorSetWithTemplate(handle, template, layout, set, data);
}

void hook_CmdPushDescriptorSetWithTemplate2(VkCommandBuffer handle,
                                            const VkPushDescriptorSetWithTemplateInfo *info)
{
    record_template(handle, info->descriptorUpdateTemplate, info->layout, info->set, info->pData)
        ->CmdPushDescriptorSetWithTemplate2(handle, info);
}

void hook_CmdBindDescriptorBuffersEXT(VkCommandBuffer handle, uint32_t count,
                                      const VkDescriptorBufferBindingInfoEXT *infos)
{
    struct command_buffer *commands = command_buffer_of(handle);
    bindings_record_buffers(&commands->bindings, commands->recorder->state, count, infos);
    commands->next->CmdBindDescriptorBuffersEXT(handle, count, infos);
}

static struct set_binding set_in_buffer(const struct bindings *bindings,
                                        const struct set_interface *interface, uint32_t buffer,
                                        VkDeviceSize offset)
{
    struct set_binding set = { .source = SET_IN_BUFFER,
                               .buffer_index = buffer,
                               .buffer_offset = offset };
    if (interface && interface->is_mapped && buffer < bindings->buffer_count &&
        offset < bindings->buffer_sizes[buffer]) {
        set.seen.interface = interface;
        set.address = bindings->buffers[buffer].address + offset;
        set.size = (uint32_t)MIN(bindings->buffer_sizes[buffer] - offset, UINT32_MAX);
    }
    return set;
}

/* Without buffers, the set is of embedded samplers. */
static const struct device_commands *record_offsets(VkCommandBuffer handle, unsigned points,
                                                    VkPipelineLayout given, uint32_t first,
                                                    uint32_t count, const uint32_t *buffers,
                                                    const VkDeviceSize *offsets)
{
    struct command_buffer *commands = command_buffer_of(handle);
    const struct layout *layout = hold(commands, given);
    for (uint32_t i = 0; layout && i < count && first + i < SPVD_MAX_SETS; i++) {
        struct set_binding binding = { .source = SET_OF_SAMPLERS };
        if (buffers)
            binding = set_in_buffer(&commands->bindings, layout->interfaces.at[first + i],
                                    buffers[i], offsets[i]);
        bindings_record_set(&commands->bindings, points, layout, first + i, &binding);
    }
    return commands->next;
}

void hook_CmdSetDescriptorBufferOffsetsEXT(VkCommandBuffer handle, VkPipelineBindPoint point,
                                           VkPipelineLayout layout, uint32_t first, uint32_t count,
                                           const uint32_t *buffers, const VkDeviceSize *offsets)
{
    record_offsets(handle, points_of(point), layout, first, count, buffers, offsets)
        ->CmdSetDescriptorBufferOffsetsEXT(handle, point, layout, first, count, buffers, offsets);
}

void hook_CmdSetDescriptorBufferOffsets2EXT(VkCommandBuffer handle,
                                            const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
    record_offsets(handle, points_of_stages(info->stageFlags), info->layout, info->firstSet,
                   info->setCount, info->pBufferIndices, info->pOffsets)
        ->CmdSetDescriptorBufferOffsets2EXT(handle, info);
}

void hook_CmdBindDescriptorBufferEmbeddedSamplersEXT(VkCommandBuffer handle,
                                                     VkPipelineBindPoint point,
                                                     VkPipelineLayout layout, uint32_t set)
{
    record_offsets(handle, points_of(point), layout, set, 1, NULL, NULL)
        ->CmdBindDescriptorBufferEmbeddedSamplersEXT(handle, point, layout, set);
}

void hook_CmdBindDescriptorBufferEmbeddedSamplers2EXT(
    VkCommandBuffer handle, const VkBindDescriptorBufferEmbeddedSamplersInfoEXT *info)
{
    record_offsets(handle, points_of_stages(info->stageFlags), info->layout, info->set, 1, NULL,
                   NULL)
        ->CmdBindDescriptorBufferEmbeddedSamplers2EXT(handle, info);
}

static const struct device_commands *record_heap(VkCommandBuffer handle, uint32_t which,
                                                 const VkBindHeapInfoEXT *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    bindings_enter_heaps(&commands->bindings);
    heap_bindings_record(&commands->bindings.heaps, which, info, false);
    return commands->next;
}

void hook_CmdBindResourceHeapEXT(VkCommandBuffer handle, const VkBindHeapInfoEXT *info)
{
    record_heap(handle, RESOURCE_HEAP, info)->CmdBindResourceHeapEXT(handle, info);
}

void hook_CmdBindSamplerHeapEXT(VkCommandBuffer handle, const VkBindHeapInfoEXT *info)
{
    record_heap(handle, SAMPLER_HEAP, info)->CmdBindSamplerHeapEXT(handle, info);
}

void hook_CmdPushDataEXT(VkCommandBuffer handle, const VkPushDataInfoEXT *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    struct bindings *bindings = &commands->bindings;
    bindings_enter_heaps(bindings);
    bindings->out_of_memory |=
        !heap_bindings_record_data(&bindings->heaps, bindings->target.gpu, info);
    commands->next->CmdPushDataEXT(handle, info);
}
