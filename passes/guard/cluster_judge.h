/* The function that judges a cluster's accesses one by one, where its quick test fails. */
#ifndef SPVD_PASSES_GUARD_CLUSTER_JUDGE_H
#define SPVD_PASSES_GUARD_CLUSTER_JUDGE_H

#include "passes/analysis/distance.h"
#include "passes/guard/failures.h"
#include "passes/runtime/ranges.h"

/* Each has a bit in a word. The next stands for the parts of a split access before them, and the
 * last says that all lie in live buffers, aligned or not. */
#define SPVD_MAX_CLUSTER_MEMBERS 30u
#define SPVD_BEFORE_CLUSTER (1u << SPVD_MAX_CLUSTER_MEMBERS)
#define SPVD_CLUSTER_IS_INSIDE (2u << SPVD_MAX_CLUSTER_MEMBERS)

/* Its distances are from the first member, or from what the inputs say of that. */
struct spvd_cluster_member {
    struct spvd_distance distance;
    int32_t named_distance, path_distances[SPVD_PATH_INDICES];
    uint32_t size, alignment;
    uint32_t earlier_parts; /* of its split access: it is a fault only if all of those pass */
    const struct spvd_failure *failure;
};

struct spvd_cluster {
    spvd_id base;    /* of the first member */
    bool has_lookup; /* see lookups.h */
    uint32_t stride; /* of the last run-time index */
    SPVD_LIST(struct spvd_cluster_member) members;
};

/* These describe the first member, from which the function works out the others. */
struct spvd_cluster_inputs {
    struct spvd_address base, address;
    struct spvd_address named; /* the pointer that a report may call null */
    spvd_id last_index, path_indices[SPVD_PATH_INDICES];
    spvd_id room;         /* that a look-up found after base, or else zero */
    spvd_id earlier_pass; /* as a probe's */
};

/* Calls the function, which gives a bit for each member that passes. It is built after the walk, so
 * members may still be added. */
spvd_id spvd_cluster_judge(struct spvd_guard *g, const struct spvd_cluster *cluster,
                           const struct spvd_cluster_inputs *inputs);

/* Corrects an address that has gone on by some elements from that of an index. An index that passes
 * the greatest goes on from the least, 2^32 elements back. */
struct spvd_address spvd_allow_for_wrap(struct spvd_builder *b, struct spvd_address address,
                                        spvd_id index, spvd_id elements, uint32_t stride);

#endif
