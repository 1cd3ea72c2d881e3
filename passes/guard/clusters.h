/* Accesses through addresses that one block makes a constant apart, such as to the members of one
 * element. One quick test, at the first, shows that all lie in the range that was last found
 * for their pointer. Only where that fails does a function judge them one by one: it searches, and
 * records their faults. So a cluster costs one branch, and a driver compiles one search for it. */
#ifndef SPVD_PASSES_GUARD_CLUSTERS_H
#define SPVD_PASSES_GUARD_CLUSTERS_H

#include "passes/guard/guard.h"
#include "passes/runtime/memory.h"

/* Adds an access of size bytes to a cluster, and sets the probe's passes, values and failure. Its
 * base must have bits. */
void spvd_cluster_add(struct spvd_guard *g, struct spvd_probe *probe, struct spvd_address address,
                      uint32_t size);

#endif
