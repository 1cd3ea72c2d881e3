/* What is done with a shader's own variables: whether every access to one can be seen, and what a
 * load is sure to find. */
#ifndef SPVD_PASSES_ANALYSIS_LOCALS_H
#define SPVD_PASSES_ANALYSIS_LOCALS_H

#include "passes/analysis/origin.h"
#include "passes/analysis/scalars.h"

/* A variable, or a parameter that points to one. */
struct spvd_local_variable {
    spvd_id id, type;
    uint32_t storage;
    bool is_own;                /* no other invocation or stage has access while the shader runs */
    bool escapes;               /* something other than a load, a store, a copy or a call gets it */
    bool starts_unwritten;      /* of a parameter: at some call */
    bool leaves_unwritten;      /* an output that the shader may leave so */
    uint64_t written_somewhere; /* a bit for each scalar that some store is known to name */

    /* For locals.c. */
    uint32_t write_count, last_write;
    spvd_id last_value; /* that was stored as a whole, and is still there */
    const struct spvd_block *last_block;
    const uint32_t *unseen_store; /* the last one, while only forwarded loads have followed it */
};

/* The one that a pointer points into, or NULL. */
struct spvd_local_variable *spvd_local_of(struct spvd_analysis *analysis, spvd_id pointer);

static inline bool spvd_is_followed(const struct spvd_local_variable *local)
{
    return local && local->is_own && !local->escapes;
}

/* The first scalar of its variable that a pointer names, or all ones if an index varies. */
uint32_t spvd_fixed_place(struct spvd_analysis *analysis, spvd_id pointer);
/* Whether a pointer names an element of a cooperative matrix. */
bool spvd_points_into_matrix(struct spvd_analysis *analysis, spvd_id pointer);
/* A value with too many scalars is followed only from one whole variable straight to another. For
 * the store of such a copy this gives the first, and else 0. */
spvd_id spvd_copied_whole(struct spvd_analysis *analysis, const uint32_t *store);

/* Of an OpLoad: the value that it is sure to find, from that scalar on; or none. */
struct spvd_scalar_name spvd_forwarded_to(struct spvd_analysis *analysis, const uint32_t *load);
/* Whether a store's block stores again before anything but such a load can see it. */
bool spvd_is_overwritten(struct spvd_analysis *analysis, const uint32_t *store);

/* As SPVD_FLOW_MOVE and spvd_moved_from, but a load that is sure of its value is a move too. */
bool spvd_is_move(struct spvd_analysis *analysis, const uint32_t *inst);
struct spvd_scalar_name spvd_came_from(struct spvd_analysis *analysis, const uint32_t *move,
                                       uint32_t index);

/* Of a load or a copy from a followed variable. It errs towards true. */
bool spvd_may_read_unwritten(struct spvd_analysis *analysis, const uint32_t *inst);

#endif
