/* Command pools, and a command buffer while it is recorded. The program keeps other threads away
 * from it, so it has no lock of its own. */
#ifndef SPVD_LAYER_RECORD_COMMANDS_H
#define SPVD_LAYER_RECORD_COMMANDS_H

#include "arguments.h"
#include "client/layer/meta/inspector.h"
#include "client/run/tally.h"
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
    struct inspector inspector;
    struct budget budget;
    struct stopwatches stopwatches;
};

/* False on a device that goes unchecked, where the layer has no memory and adds no commands. */
static inline bool recorder_is_prepared(const struct recorder *recorder)
{
    return recorder->common_root.scratch;
}

struct command_pool {
    struct object object;
    LIST_HEAD(, command_buffer) buffers;
    uint32_t family;
};

/* The jobs that one dispatch of the inspector is to run. */
struct pending_list {
    struct job_list *list; /* NULL if no dispatch has been recorded */
    const struct listed_job *jobs;
};

/* Private to inspections.c. */
struct inspecting {
    struct pending_list pass;
    const char *pass_obstacle; /* why the draws of this subpass are not inspected, or NULL */
    bool is_inherited, is_suspended, hands_on_arguments;
    uint32_t counting_queries;
    bool is_conditional, may_be_conditional, is_inverted;
    uint64_t condition;
};

/* Private to breadcrumbs.c. */
struct breadcrumb_state {
    bool are_on, is_in_action, suspends;
};

struct command_buffer {
    struct object object;
    LIST_ENTRY(command_buffer) link;
    struct recorder *recorder;
    const struct device_commands *next;
    struct recording *recording; /* NULL until a command needs one */
    struct label *label;
    uint32_t action_count;
    struct command_counts counts; /* with those of its secondaries */
    uint32_t family;
    bool is_secondary, can_fill, can_compute;
    bool runs_once, may_overlap_itself;
    bool is_in_pass;
    struct proof_memo *proof_memo;    /* private to proofs.c, in the recording's memory */
    struct spvd_command_facts launch; /* the axes of the action that is being recorded */
    uint32_t open_lap;                /* that times it, or 0 */
    bool is_verified;                 /* see struct action */
    bool is_generating;         /* the action that is being recorded is of generated commands */
    bool generates_root_bytes;  /* and they write those of push data */
    struct arguments arguments; /* of that action, under `hazard` or `draw` */
    struct inspecting inspecting;
    struct breadcrumb_state breadcrumbs;
    struct fetches *fetches;     /* under those two, in the recording's memory; or NULL */
    struct rendering *rendering; /* likewise, under `hazard` */
    struct discards *discards;   /* likewise, under `uninit` */
    struct draws draws;
    struct bindings bindings;
};

/* False if memory ran out. */
bool command_pool_add(struct state *state, VkCommandPool handle, uint32_t family);
bool command_buffer_add(struct recorder *recorder, const VkCommandBufferAllocateInfo *info,
                        VkCommandBuffer handle);

/* Of any device. */
struct command_buffer *command_buffer_of(VkCommandBuffer handle);
/* Whether it, or a secondary that it executes, may have proved a command. */
static inline bool command_buffer_may_rely(const struct command_buffer *commands)
{
    return commands->proof_memo || (commands->recording && commands->recording->secondaries);
}
void command_buffer_reset(struct command_buffer *commands);
/* NULL if memory ran out. */
struct recording *command_buffer_recording(struct command_buffer *commands);
/* Zeroed, and as lasting as the recording; or NULL. */
void *command_buffer_allocate(struct command_buffer *commands, size_t size);
/* Copies bytes to where shaders can read them. The span is empty if memory ran out. */
struct span command_buffer_publish(struct command_buffer *commands, const void *bytes, size_t size);

#endif
