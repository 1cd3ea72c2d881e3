/* What is to become of each pipeline of a call: its stages, and what the layer keeps of it. */
#ifndef SPVD_LAYER_SHADERS_PIPELINE_PLANS_H
#define SPVD_LAYER_SHADERS_PIPELINE_PLANS_H

#include "batch.h"
#include "client/run/settings.h"
#include "executables.h"
#include "replacements.h"
#include "stages.h"
#include "variant_pipelines.h"

#define IS_GRAPH_NODE "it is a node of an execution graph"

/* One pipeline of a call. */
struct plan {
    const void *given; /* the program's info */
    struct pipeline_parts parts;
    struct executable *executable;
    struct shader_source *sources;    /* one for each stage */
    struct variant_shaders *variants; /* or NULL */
};

static inline bool uses_heaps(const struct executable *executable)
{
    return executable->layout && executable->layout->uses_heaps;
}

/* Under a budget it is made as written, and its checked variant only once it runs. */
static inline bool is_left_for_later(const struct plan *plan)
{
    return settings.budget > 0 && plan->executable->recipe;
}

/* A link has to be checked now, but the checked variant of one of its libraries has not been tried.
 */
#define NEEDS_CHECKED_LIBRARIES VK_NOT_READY

/* Has a chain name the checked variants of its libraries. */
VkResult name_checked_libraries(struct state *state, struct spvd_arena *arena, const void **chain);

/* info is a writable copy of the program's. */
VkResult plan_make(const struct pipeline_call *call, struct spvd_arena *arena, void *info,
                   struct plan *plan);
struct batch_member plan_send_stages(const struct pipeline_call *call, uint32_t index,
                                     const struct plan *plan);
/* Waits for the daemon, and puts the instrumented stages into that copy. */
void plan_complete(const struct pipeline_call *call, struct plan *plan,
                   struct replacements *replacements);

#endif
