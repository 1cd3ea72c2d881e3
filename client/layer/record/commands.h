/* Command pools, and a command buffer while it is recorded. The program keeps other threads away
 * from it, so recording takes no lock. */
#ifndef SPVD_LAYER_RECORD_COMMANDS_H
#define SPVD_LAYER_RECORD_COMMANDS_H

#include "draws.h"

#include <spvd/shader.h>

/* What the command buffers of a device share. */
struct recorder {
    struct state *state;
    struct recordings recordings;
    /* The fields that are the same in every root, and where its counters are to be found. */
    struct spvd_root common_root;
    const _Atomic uint64_t *counters;
    struct table disabled_roots; /* blocks, by their sets */
};

struct command_pool {
    struct object object;
    LIST_HEAD(, command_buffer) buffers;
    uint32_t family;
};

struct command_buffer {
    struct object object;
    LIST_ENTRY(command_buffer) link;
    struct recorder *recorder;
    const struct device_commands *next;
    struct recording *recording; /* NULL until a command needs one */
    struct label *label;
    uint32_t action_count;
    bool is_secondary, can_fill;
    bool is_generating; /* the action that is being recorded is of generated commands */
    /* Under `hazard`, in the recording's memory; or NULL. */
    struct fetches *fetches;
    struct rendering *rendering;
    struct discards *discards; /* likewise, under `uninit` */
    struct draws draws;
    struct bindings bindings;
};

/* False if memory ran out. */
bool command_pool_add(struct state *state, VkCommandPool handle, uint32_t family);
bool command_buffer_add(struct recorder *recorder, const VkCommandBufferAllocateInfo *info,
                        VkCommandBuffer handle);

/* Of any device. */
struct command_buffer *command_buffer_of(VkCommandBuffer handle);
void command_buffer_reset(struct command_buffer *commands);
/* NULL if memory ran out. */
struct recording *command_buffer_recording(struct command_buffer *commands);

#endif
