/* What a command buffer's shaders read and write, and what is needed to explain their records. It
 * outlives a reset of the command buffer for as long as a submission or a primary holds it. */
#ifndef SPVD_LAYER_RECORD_RECORDING_H
#define SPVD_LAYER_RECORD_RECORDING_H

#include "budget.h"
#include "client/layer/meta/job.h"
#include "client/layer/meta/stopwatches.h"
#include "client/layer/state/accesses.h"
#include "client/layer/state/reliances.h"
#include "client/layer/state/set_layouts.h"
#include "common/arena.h"
#include "labels.h"

/* What a pushed descriptor names. */
struct pushed_resource {
    uint64_t handle;
    enum object_kind kind;
    uint32_t state, lacked_traits;
    uint64_t place; /* see places.h */
    const struct stack *written;
};

/* Which descriptors a command saw in one set. */
struct set_snapshot {
    VkDescriptorSet handle;
    uint64_t serial;
    const struct set_interface *interface;
    const struct pushed_resource *pushed; /* instead of a handle: one for each descriptor */
};

/* A draw, a dispatch or a trace. */
struct action {
    const char *name;
    const struct label *label;
    const struct stack *recorded;
    const struct set_snapshot *sets;
    uint64_t executable;
    struct spvd_root *root;           /* NULL if it runs without checks */
    struct spvd_command_state *state; /* NULL if no shader reads one */
    const uint64_t *vertex_buffers;   /* their handles by location, or NULL */
    uint32_t robust_inputs;           /* a bit for each location where any fetch is defined */
    uint32_t number;                  /* among the command buffer's actions, from 0 */
    uint8_t set_count;
    bool of_shader_objects, traces_rays, uses_heaps;
    bool is_verified; /* it was proved, and runs checked all the same */
};

/* A command that a budget has let be checked. */
struct turn {
    struct turn *next;
    struct account *account;
    int64_t advance_ns;
    uint32_t lap; /* of the recording's stopwatch, or 0 */
};

enum step_kind {
    STEP_COMMAND, /* its dependencies are a barrier's, and follow its accesses */
    STEP_SET_EVENT,
    STEP_WAIT_EVENT,
    STEP_SECONDARY,
};

#define NO_ACTION UINT32_MAX

/* Under `hazard`: a command that touches memory, or orders others. */
struct step {
    struct step *next;
    const char *name;
    const struct label *label;
    const struct stack *recorded;
    struct access *accesses; /* but for those of shaders */
    struct dependency *dependencies;
    uint64_t event;
    struct recording *secondary;
    enum step_kind kind;
    uint32_t action; /* in the recording's, or NO_ACTION */
    uint32_t number; /* how many actions the command buffer has had */
    bool is_action;
};

/* Under `draw`: something that a command reads, and that is held to its rules. */
struct inspection {
    STAILQ_ENTRY(inspection) link;
    const char *name;
    const struct label *label;
    const struct stack *recorded;
    uint64_t executable;     /* of an action, or 0 */
    uint64_t buffer;         /* the handle of what holds its entries, or 0 */
    uint64_t indices;        /* that of an indexed draw's indices */
    uint64_t vertices;       /* that of a build's vertices */
    uint64_t structure;      /* that of the structure whose digests it writes */
    uint32_t geometry_count; /* of that structure */
    uint32_t number;         /* how many actions came before it */
    bool is_action, of_shader_objects, has_robust_indices;
    struct job *job;
    struct job_finding known; /* without a job: what the host has found */
};

/* A job on its way into a job_list. */
struct listed_job {
    const struct listed_job *next;
    uint64_t address;
    uint32_t parts;
};

struct secondary {
    struct secondary *next;
    struct recording *recording;
    const struct label *label; /* the primary's, where it is executed */
    uint32_t actions_before;   /* of the primary's own */
};

/* A command writes this structure, which may not have been built before. */
struct first_build {
    const struct first_build *next;
    VkAccelerationStructureKHR structure;
};

struct held_shadow {
    struct held_shadow *next;
    struct shadow *shadow;
};

/* Those of a device that are not in use. They keep their memory for the next command buffer. */
struct recordings {
    struct state *state;
    struct heap *outputs;
    pthread_mutex_t lock;
    SLIST_HEAD(, recording) spare;
};

/* Some of the memory that shaders read. */
struct span {
    void *bytes; /* NULL if there was none */
    uint64_t address;
    const struct chunk *chunk;
};

/* In its chunk's buffer. */
static inline uint32_t span_offset(struct span span)
{
    return (uint32_t)((char *)span.bytes - span.chunk->bytes);
}

/* See breadcrumbs.h. */
struct breadcrumb_list {
    struct breadcrumb *first, *last;
    uint32_t count;
    struct block *word; /* kept for the next command buffer */
};

enum { RECENT_EXECUTABLES = 32 };

struct recording {
    SLIST_ENTRY(recording) link;
    struct recordings *pool;
    atomic_uint references;
    /* These belong to the queues, under their lock. */
    uint32_t noting_runs;    /* executions under `hazard` that may be running */
    uint64_t last_call;      /* that submitted it */
    struct output *output;   /* the last that it had */
    uint64_t output_address; /* which its roots hold */

    VkCommandBuffer handle;
    struct spvd_arena arena;
    struct action *actions; /* by spvd_root.command */
    uint32_t action_count, action_capacity;
    uint32_t checked_count;                         /* of those, the ones with a root */
    struct secondary *secondaries, *last_secondary; /* nested ones too */
    struct step *steps, *last_step;
    STAILQ_HEAD(, inspection) inspections, known_faults;
    struct span alarm;                       /* see struct job */
    const struct listed_job *inherited_jobs; /* for the render pass that executes it */
    struct held_shadow *shadows;             /* that its commands fill */
    const struct first_build *first_builds;  /* those of its secondaries too */
    bool hides_stores; /* some shader of it, or of its secondaries, does not mark them */

    struct reliance_log reliances;
    bool has_stale_proofs; /* the program has changed what a proof relied on */
    bool has_spent_proofs; /* it had reliances, which ended with its run */
    struct turn *turns;
    struct stopwatch *stopwatch; /* NULL unless one of those has a lap */
    uint32_t lap_count, timed_commands;

    struct breadcrumb_list breadcrumbs;
    const struct label *last_label; /* the innermost at its end */

    uint32_t site_count;    /* of its pipelines; one that it comes back to may count again */
    uint32_t likely_faults; /* if every action had a few */
    uint32_t checks;        /* enum spvd_check: those that its commands make */
    uint64_t recent_executables[RECENT_EXECUTABLES];

    struct block *blocks;          /* the newest first */
    size_t block_size, block_used; /* of the newest */
};

/* NULL if memory ran out. */
struct recording *recording_acquire(struct recordings *pool, VkCommandBuffer handle);
/* Takes NULL. Needs the state's lock if it, or a secondary of it, has proofs and has not run. */
void recording_release(struct recording *recording);
void recordings_finish(struct recordings *pool);

static inline bool recording_has_reliances(const struct recording *recording)
{
    return recording->reliances.end.count > 0;
}

/* Whether a run of it can give a report or earn a budget, and so has to be waited for. */
static inline bool recording_may_report(const struct recording *recording)
{
    return recording->action_count > 0 || recording_has_reliances(recording) ||
           recording->has_spent_proofs || recording->timed_commands > 0 ||
           !STAILQ_EMPTY(&recording->inspections) || !STAILQ_EMPTY(&recording->known_faults);
}

struct span recording_allocate(struct recording *recording, size_t size, size_t alignment);
/* NULL if memory ran out. */
struct action *recording_add_action(struct recording *recording);
/* Makes room in its output for the records of a pipeline or a shader object. */
void recording_add_sites(struct recording *recording, uint64_t executable, uint32_t site_count,
                         uint32_t checks);
/* Each is false if memory ran out. */
bool recording_add_first_build(struct recording *recording, VkAccelerationStructureKHR structure);
bool recording_add_secondary(struct recording *recording, struct recording *secondary,
                             const struct label *label);

/* Sends the records of its commands to an address. */
void recording_set_output(struct recording *recording, uint64_t address);

#endif
