/* A command buffer while it is recorded. The program keeps other threads away from it, so nothing
 * here takes a lock. */
#ifndef SPVD_LAYER_RECORD_COMMANDS_H
#define SPVD_LAYER_RECORD_COMMANDS_H

#include "bindings.h"

struct command_buffer {
    LIST_ENTRY(command_buffer) link;
    VkCommandBuffer handle;
    struct device *device;
    struct recording *recording; /* NULL until a command needs one */
    struct label *label;
    uint32_t action_count;
    struct bindings bindings;
};

struct command_buffer *command_buffer_of(VkCommandBuffer handle);
/* NULL if memory ran out. */
struct recording *command_buffer_recording(struct command_buffer *commands);
void command_pool_free(void *pool);

#endif
