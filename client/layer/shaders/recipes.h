/* A pipeline whose commands may not need all of its checks is made without them. Its recipe is what
 * it takes to make the fully checked variant later, when a command first does. */
#ifndef SPVD_LAYER_SHADERS_RECIPES_H
#define SPVD_LAYER_SHADERS_RECIPES_H

#include "held_results.h"
#include "pipeline_call.h"

/* From vertex to fragment. A pipeline with a mesh shader has at most three. */
enum { MOST_STAGES = 5 };

struct recipe {
    struct spvd_arena arena;
    struct pipeline_call call;                /* of one pipeline, whose info is in the arena */
    struct held_result *results[MOST_STAGES]; /* by stage; NULL for one that has no checks */
    struct shader_outcome outcomes[MOST_STAGES];
    bool has_results; /* and outcomes; or else the daemon has yet to be asked */
    uint64_t program_handle;
    struct object **pinned; /* what the info names */
    uint32_t pin_count;
    bool has_several_views;

    pthread_mutex_t lock; /* held while the variant is made */
    atomic_bool was_tried;
    _Atomic(struct executable *) checked; /* NULL until then, or if that failed */

    /* Under a budget: its place in the background's queue, under that one's lock. */
    TAILQ_ENTRY(recipe) link;
    bool is_queued;
    atomic_bool was_queued;
    _Atomic(struct object *) account; /* see budget.h */
};

/* Of the pipeline that the program describes in info. NULL if it has to keep one variant. */
struct recipe *recipe_create(const struct pipeline_call *call, const void *info,
                             const struct pipeline_parts *parts);
/* Lets go of the program's objects, on one of the program's threads. Both take NULL. */
void recipe_unpin(struct recipe *recipe);
void recipe_free(struct recipe *recipe);

#endif
