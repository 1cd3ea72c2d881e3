/* The life of command buffers, and their labels. */
#include "client/layer/record/breadcrumbs.h"
#include "client/layer/record/discards.h"
#include "client/layer/record/inspections.h"
#include "client/layer/record/steps.h"
#include "client/layer/vk/chain.h"
#include "handles.h"

#include <string.h>

VkResult hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateCommandPool(handle, info, allocator, out);
    if (result != VK_SUCCESS || command_pool_add(&device->state, *out, info->queueFamilyIndex))
        return result;
    device->gpu.next.DestroyCommandPool(handle, *out, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

void hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                             const VkCommandBuffer *handles)
{
    struct device *device = device_of(handle);
    work_poll(&device->work);
    for (uint32_t i = 0; i < count; i++)
        state_forget(&device->state, OBJECT_COMMAND_BUFFER, (uintptr_t)handles[i]);
    device->gpu.next.FreeCommandBuffers(handle, pool, count, handles);
}

VkResult hook_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                     VkCommandBuffer *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.AllocateCommandBuffers(handle, info, out);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        if (!command_buffer_add(&device->recorder, info, out[i])) {
            hook_FreeCommandBuffers(handle, info->commandPool, info->commandBufferCount, out);
            memset(out, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return result;
}

/* Finished work lets go of the recording first, so that it can be used again. */
static void reset(struct command_buffer *commands)
{
    if (commands->recording)
        work_poll(&CONTAINER_OF(commands->recorder, struct device, recorder)->work);
    command_buffer_reset(commands);
}

VkResult hook_ResetCommandBuffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    struct command_buffer *commands = command_buffer_of(handle);
    reset(commands);
    return commands->next->ResetCommandBuffer(handle, flags);
}

/* Only proofs have to end at once, since they put destructions off. */
VkResult hook_ResetCommandPool(VkDevice handle, VkCommandPool given, VkCommandPoolResetFlags flags)
{
    struct device *device = device_of(handle);
    const struct command_pool *pool = FIND(&device->state, OBJECT_COMMAND_POOL, given);
    for (struct command_buffer *each = pool ? LIST_FIRST(&pool->buffers) : NULL; each;
         each = LIST_NEXT(each, link))
        if (command_buffer_may_rely(each))
            reset(each);
    return device->gpu.next.ResetCommandPool(handle, given, flags);
}

VkResult hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    reset(commands);
    commands->may_overlap_itself = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    commands->runs_once = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    const VkCommandBufferInheritanceInfo *inherited =
        commands->is_secondary ? info->pInheritanceInfo : NULL;
    commands->draws.active_queries =
        inherited && (inherited->occlusionQueryEnable || inherited->pipelineStatistics);
    commands->is_in_pass =
        inherited && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    if (commands->is_in_pass)
        fragment_outputs_inherit(&commands->draws.outputs, inherited);
    const VkCommandBufferInheritanceDescriptorHeapInfoEXT *heaps =
        inherited ? chain_find(inherited->pNext, TYPE_INHERITED_HEAPS) : NULL;
    if (heaps && (heaps->pResourceHeapBindInfo || heaps->pSamplerHeapBindInfo)) {
        bindings_enter_heaps(&commands->bindings);
        heap_bindings_record(&commands->bindings.heaps, RESOURCE_HEAP, heaps->pResourceHeapBindInfo,
                             true);
        heap_bindings_record(&commands->bindings.heaps, SAMPLER_HEAP, heaps->pSamplerHeapBindInfo,
                             true);
    }
    inspections_begin(commands, info);
    breadcrumbs_begin(commands);
    return commands->next->BeginCommandBuffer(handle, info);
}

VkResult hook_EndCommandBuffer(VkCommandBuffer handle)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (commands->recording)
        commands->recording->last_label = commands->label;
    inspections_end(commands);
    VkResult result = commands->next->EndCommandBuffer(handle);
    if (commands->bindings.out_of_memory)
        result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    bindings_reset(&commands->bindings);
    return result;
}

void hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                             const VkCommandBuffer *secondaries)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        struct recording *secondary = command_buffer_of(secondaries[i])->recording;
        command_counts_add(&commands->counts, command_buffer_of(secondaries[i])->counts);
        if (secondary && command_buffer_recording(commands))
            commands->bindings.out_of_memory |=
                !recording_add_secondary(commands->recording, secondary, commands->label);
        struct step *step =
            secondary && secondary->steps ? steps_add(commands, STEP_SECONDARY, NULL) : NULL;
        if (step)
            step->secondary = secondary;
        inspections_execute(commands, secondary);
    }
    discards_note_drawing(commands);
    bindings_invalidate(&commands->bindings);
    heap_bindings_flush(&commands->bindings.heaps, &commands->bindings.target, false);
    commands->next->CmdExecuteCommands(handle, count, secondaries);
}

static void add_label(struct command_buffer *commands, const char *text, bool inserted)
{
    if (command_buffer_recording(commands))
        label_begin(&commands->recording->arena, &commands->label, text, inserted);
}

void hook_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    struct command_buffer *commands = command_buffer_of(handle);
    add_label(commands, label->pLabelName ? label->pLabelName : "", false);
    if (commands->next->CmdBeginDebugUtilsLabelEXT)
        commands->next->CmdBeginDebugUtilsLabelEXT(handle, label);
}

void hook_CmdInsertDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    struct command_buffer *commands = command_buffer_of(handle);
    add_label(commands, label->pLabelName ? label->pLabelName : "", true);
    if (commands->next->CmdInsertDebugUtilsLabelEXT)
        commands->next->CmdInsertDebugUtilsLabelEXT(handle, label);
}

void hook_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (command_buffer_recording(commands))
        label_end(&commands->recording->arena, &commands->label);
    if (commands->next->CmdEndDebugUtilsLabelEXT)
        commands->next->CmdEndDebugUtilsLabelEXT(handle);
}
