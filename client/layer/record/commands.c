/* The life of command buffers, and their labels. */
#include "commands.h"

#include "client/layer/queue/submissions.h"
#include "client/layer/vk/chain.h"

#include <stdlib.h>
#include <string.h>

struct command_pool {
    LIST_HEAD(, command_buffer) buffers;
};

/* For all devices, so that a recorded command needs one lookup. */
static struct table command_buffers = TABLE_INIT;

struct command_buffer *command_buffer_of(VkCommandBuffer handle)
{
    return table_find(&command_buffers, (uintptr_t)handle);
}

struct recording *command_buffer_recording(struct command_buffer *commands)
{
    if (!commands->recording)
        commands->recording = recording_acquire(commands->device, commands->handle);
    commands->bindings.out_of_memory |= !commands->recording;
    return commands->recording;
}

static void drop_recording(struct command_buffer *commands)
{
    if (!commands->recording)
        return;
    pthread_mutex_lock(&commands->device->work.lock);
    recording_release(commands->device, commands->recording);
    pthread_mutex_unlock(&commands->device->work.lock);
    commands->recording = NULL;
}

static void free_command_buffer(struct command_buffer *commands)
{
    table_take(&command_buffers, (uintptr_t)commands->handle);
    drop_recording(commands);
    bindings_finish(&commands->bindings);
    free(commands);
}

void command_pool_free(void *pool)
{
    struct command_pool *own = pool;
    for (struct command_buffer *c = own ? LIST_FIRST(&own->buffers) : NULL, *next; c; c = next) {
        next = LIST_NEXT(c, link);
        free_command_buffer(c);
    }
    free(own);
}

static VkResult CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateCommandPool(handle, info, allocator, out);
    if (result == VK_SUCCESS && !device_keep(device, OBJECT_COMMAND_POOL, KEY(*out),
                                             calloc(1, sizeof(struct command_pool)), free)) {
        device->next.DestroyCommandPool(handle, *out, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return result;
}

static void DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                               const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct command_pool *own = TAKE(device, OBJECT_COMMAND_POOL, pool);
    submissions_poll(device);
    for (struct command_buffer *c = own ? LIST_FIRST(&own->buffers) : NULL; c;
         c = LIST_NEXT(c, link))
        name_forget(device, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)c->handle);
    command_pool_free(own);
    device->next.DestroyCommandPool(handle, pool, allocator);
}

static void FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                               const VkCommandBuffer *handles)
{
    struct device *device = device_of(handle);
    submissions_poll(device);
    for (uint32_t i = 0; i < count; i++) {
        struct command_buffer *commands = command_buffer_of(handles[i]);
        if (!commands)
            continue;
        name_forget(device, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)handles[i]);
        LIST_REMOVE(commands, link);
        free_command_buffer(commands);
    }
    device->next.FreeCommandBuffers(handle, pool, count, handles);
}

static bool remember(struct device *device, struct command_pool *pool, VkCommandBuffer handle)
{
    struct command_buffer *commands = pool ? calloc(1, sizeof(*commands)) : NULL;
    if (!commands)
        return false;
    commands->handle = handle;
    commands->device = device;
    commands->bindings.arena = CALL_ARENA;
    commands->bindings.target = (struct command_target){
        handle,
        &device->next,
        device->push_root_layout,
        device->merged_range.size,
        root_set_index(device),
    };
    if (!table_add(&command_buffers, (uintptr_t)handle, commands)) {
        free(commands);
        return false;
    }
    LIST_INSERT_HEAD(&pool->buffers, commands, link);
    return true;
}

static VkResult AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                       VkCommandBuffer *out)
{
    struct device *device = device_of(handle);
    struct command_pool *pool = FIND(device, OBJECT_COMMAND_POOL, info->commandPool);
    VkResult result = device->next.AllocateCommandBuffers(handle, info, out);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        if (!remember(device, pool, out[i])) {
            FreeCommandBuffers(handle, info->commandPool, info->commandBufferCount, out);
            memset(out, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return result;
}

/* Every reset is followed by this or by a free, so resets need no hooks of their own. */
static VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (commands->recording)
        submissions_poll(commands->device);
    drop_recording(commands);
    commands->label = NULL;
    commands->action_count = 0;
    bindings_reset(&commands->bindings);
    return commands->device->next.BeginCommandBuffer(handle, info);
}

static VkResult EndCommandBuffer(VkCommandBuffer handle)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (commands->recording)
        commands->recording->last_label = commands->label;
    VkResult result = commands->device->next.EndCommandBuffer(handle);
    if (commands->bindings.out_of_memory)
        result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    bindings_reset(&commands->bindings);
    return result;
}

static void CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                               const VkCommandBuffer *secondaries)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        struct recording *secondary = command_buffer_of(secondaries[i])->recording;
        if (secondary && command_buffer_recording(commands))
            commands->bindings.out_of_memory |= !recording_add_secondary(
                commands->device, commands->recording, secondary, commands->label);
    }
    bindings_invalidate(&commands->bindings);
    commands->device->next.CmdExecuteCommands(handle, count, secondaries);
}

static void add_label(struct command_buffer *commands, const char *text, bool inserted)
{
    if (command_buffer_recording(commands))
        label_begin(&commands->recording->arena, &commands->label, text, inserted);
}

static void CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    struct command_buffer *commands = command_buffer_of(handle);
    add_label(commands, label->pLabelName ? label->pLabelName : "", false);
    if (commands->device->next.CmdBeginDebugUtilsLabelEXT)
        commands->device->next.CmdBeginDebugUtilsLabelEXT(handle, label);
}

static void CmdInsertDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    struct command_buffer *commands = command_buffer_of(handle);
    add_label(commands, label->pLabelName ? label->pLabelName : "", true);
    if (commands->device->next.CmdInsertDebugUtilsLabelEXT)
        commands->device->next.CmdInsertDebugUtilsLabelEXT(handle, label);
}

static void CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (command_buffer_recording(commands))
        label_end(&commands->recording->arena, &commands->label);
    if (commands->device->next.CmdEndDebugUtilsLabelEXT)
        commands->device->next.CmdEndDebugUtilsLabelEXT(handle);
}

const struct hook command_hooks[] = {
    HOOK(CreateCommandPool),
    HOOK(DestroyCommandPool),
    HOOK(AllocateCommandBuffers),
    HOOK(FreeCommandBuffers),
    HOOK(BeginCommandBuffer),
    HOOK(EndCommandBuffer),
    HOOK(CmdExecuteCommands),
    HOOK(CmdBeginDebugUtilsLabelEXT),
    HOOK(CmdInsertDebugUtilsLabelEXT),
    HOOK(CmdEndDebugUtilsLabelEXT),
    { 0 },
};
