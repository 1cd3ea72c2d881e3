/* Accesses through addresses that one block makes a constant apart, such as to the members of one
 * element. One quick test, at the first, shows that all lie in the range that was last found
 * for their pointer. Only where that fails does a function judge them one by one: it searches, and
 * records their faults. So a cluster costs one branch, and a driver compiles one search for it. */
#ifndef SPVD_PASSES_GUARD_CLUSTERS_H
#define SPVD_PASSES_GUARD_CLUSTERS_H

#include "passes/guard/guard.h"
#include "passes/runtime/memory.h"

/* An access's address is indexed plus offset. */
struct spvd_address_place {
    struct spvd_address indexed; /* its base, moved by the run-time indices */
    uint32_t stride_bits;        /* in which those may move it, with the bits above */
    uint32_t offset;
};

/* Adds an access of size bytes to a cluster, and sets the probe's passes, values and failure. It
 * may give indexed other ids. The access's base must have bits. Returns a condition under which its
 * bytes lie in a live buffer. */
spvd_id spvd_cluster_add(struct spvd_guard *g, struct spvd_probe *probe,
                         struct spvd_address_place *place, uint32_t size);
/* No later access joins one that is open now. */
void spvd_clusters_close(struct spvd_guard *g);

#endif
