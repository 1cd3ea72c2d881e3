/* What a command buffer's shaders read and write, and what is needed to explain their records. It
 * outlives a reset of the command buffer for as long as a submission or a primary holds it. */
#ifndef SPVD_LAYER_RECORDING_H
#define SPVD_LAYER_RECORDING_H

#include "common/arena.h"
#include "resources.h"

struct label {
    const struct label *outer;
    bool inserted; /* it ends where the next label begins or ends */
    char text[];
};

/* Which descriptors a command saw in one set. */
struct seen_set {
    VkDescriptorSet handle;
    uint64_t serial;
    const struct shape *shape;
    const struct traits *pushed; /* instead of a handle: one for each descriptor */
};

/* A draw, a dispatch or a trace. */
struct action {
    const char *name;
    const struct label *label;
    const struct seen_set *sets;
    uint64_t program;
    struct spvd_root *root;
    uint32_t number; /* among the command buffer's actions, from 0 */
    uint8_t set_count;
    bool of_shader_objects;
};

struct secondary {
    struct secondary *next;
    struct recording *recording;
    const struct label *label; /* the primary's, where it is executed */
};

struct recording {
    SLIST_ENTRY(recording) link;
    /* These need the device's work_lock. */
    unsigned references;
    unsigned running;     /* executions submitted and not yet seen to finish */
    bool has_unread_runs; /* one has finished while another ran */
    /* Those that may still write to other_output, which came with submissions up to that serial. */
    unsigned older_running;
    uint64_t older_serial;

    VkCommandBuffer handle;
    struct spvd_arena arena;
    struct action *actions; /* by spvd_root.command */
    uint32_t action_count, action_capacity;
    struct secondary *secondaries, *last_secondary; /* nested ones too */

    struct block *output, *other_output;
    size_t output_size;
    struct block *blocks;          /* the newest first */
    size_t block_size, block_used; /* of the newest */
};

/* A piece of memory that shaders read. */
struct piece {
    void *bytes; /* NULL if there was none */
    uint64_t address;
    const struct chunk *chunk;
};

/* NULL if memory ran out. */
struct recording *recording_acquire(struct device *device, VkCommandBuffer handle);
/* Needs the work_lock. Takes NULL. */
void recording_release(struct device *device, struct recording *recording);
void recordings_finish(struct device *device);

struct piece recording_carve(struct device *device, struct recording *recording, size_t size,
                             size_t alignment);
/* Also makes sure that there is an output. NULL if memory ran out. */
struct action *recording_add_action(struct device *device, struct recording *recording);
bool recording_add_secondary(struct device *device, struct recording *recording,
                             struct recording *secondary, const struct label *label);

/* If the output holds records, sends later ones to the other. Needs the work_lock. */
bool recording_swap_outputs(struct device *device, struct recording *recording);

/* Where a recording ran. */
struct execution {
    VkQueue queue;
    const struct label *outer_label;
};

/* Reports and clears what its shaders wrote. Needs the work_lock. */
void recording_drain(struct device *device, struct recording *recording, struct block *output,
                     const struct execution *execution);

#endif
