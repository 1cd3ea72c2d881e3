#include "commands.h"

#include "client/layer/vk/chain.h"

#include <string.h>

/* For all devices, so that a recorded command needs one lookup. */
static struct table command_buffers = TABLE_INIT;

struct command_buffer *command_buffer_of(VkCommandBuffer handle)
{
    return table_find(&command_buffers, (uintptr_t)handle);
}

struct recording *command_buffer_recording(struct command_buffer *commands)
{
    if (!commands->recording)
        commands->recording =
            recording_acquire(&commands->recorder->recordings, commands->bindings.target.handle);
    commands->bindings.out_of_memory |= !commands->recording;
    return commands->recording;
}

void *command_buffer_allocate(struct command_buffer *commands, size_t size)
{
    struct recording *recording = command_buffer_recording(commands);
    void *bytes = recording ? spvd_arena_zalloc(&recording->arena, 1, size) : NULL;
    commands->bindings.out_of_memory |= !bytes;
    return bytes;
}

struct span command_buffer_publish(struct command_buffer *commands, const void *bytes, size_t size)
{
    struct recording *recording = command_buffer_recording(commands);
    const struct span span =
        recording ? recording_allocate(recording, size, SPVD_BLOCK_ALIGNMENT) : (struct span){ 0 };
    if (span.bytes)
        memcpy(span.bytes, bytes, size);
    commands->bindings.out_of_memory |= !span.bytes;
    return span;
}

void command_buffer_reset(struct command_buffer *commands)
{
    pthread_mutex_t *lock = &commands->recorder->state->lock;
    const bool may_rely = command_buffer_may_rely(commands);
    if (may_rely)
        pthread_mutex_lock(lock);
    recording_release(commands->recording);
    if (may_rely)
        pthread_mutex_unlock(lock);
    commands->recording = NULL;
    commands->proof_memo = NULL;
    commands->counts = (struct command_counts){ 0 };
    commands->label = NULL;
    commands->fetches = NULL;
    commands->rendering = NULL;
    commands->discards = NULL;
    commands->action_count = 0;
    commands->inspecting = (struct inspecting){ 0 };
    commands->draws = (struct draws){ 0 };
    bindings_reset(&commands->bindings);
}

static void finish_buffer(void *object)
{
    struct command_buffer *commands = object;
    table_take(&command_buffers, commands->object.handle);
    LIST_REMOVE(commands, link);
    recording_release(commands->recording);
    bindings_finish(&commands->bindings);
}

bool command_buffer_add(struct recorder *recorder, const VkCommandBufferAllocateInfo *info,
                        VkCommandBuffer handle)
{
    struct command_pool *owner = FIND(recorder->state, OBJECT_COMMAND_POOL, info->commandPool);
    struct command_buffer *commands =
        owner ? object_new(OBJECT_COMMAND_BUFFER, sizeof(*commands), finish_buffer) : NULL;
    if (!commands)
        return false;
    LIST_INSERT_HEAD(&owner->buffers, commands, link);
    commands->recorder = recorder;
    commands->family = owner->family;
    commands->is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    commands->can_fill = owner->family < MAX_QUEUE_FAMILIES &&
                         recorder->state->gpu->filling_families >> owner->family & 1;
    commands->can_compute = owner->family < MAX_QUEUE_FAMILIES &&
                            recorder->state->gpu->computing_families >> owner->family & 1;
    commands->next = &recorder->state->gpu->next;
    commands->bindings.arena = CALL_ARENA;
    commands->bindings.target = (struct command_target){ handle, recorder->state->gpu };
    /* One of a device that was leaked with its instance may have had the same handle. */
    table_take(&command_buffers, (uintptr_t)handle);
    return state_add(recorder->state, commands, (uintptr_t)handle) &&
           table_add(&command_buffers, (uintptr_t)handle, commands);
}

static void finish_pool(void *object)
{
    const struct command_pool *pool = object;
    for (const struct command_buffer *commands; (commands = LIST_FIRST(&pool->buffers));)
        state_forget_locked(commands->recorder->state, OBJECT_COMMAND_BUFFER,
                            commands->object.handle);
}

bool command_pool_add(struct state *state, VkCommandPool handle, uint32_t family)
{
    struct command_pool *pool = object_new(OBJECT_COMMAND_POOL, sizeof(*pool), finish_pool);
    if (pool)
        pool->family = family;
    return state_add(state, pool, KEY(handle));
}
