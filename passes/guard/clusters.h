/* Accesses through addresses that one block makes a constant apart, such as to the members of one
 * element. One test in 32 bits, at the first, shows that all lie in the range that was last found
 * for their pointer. Only where that fails does a function judge them one by one: it searches, and
 * records their faults. So a cluster costs one branch, and a driver compiles one search for it. */
#ifndef SPVD_PASSES_GUARD_CLUSTERS_H
#define SPVD_PASSES_GUARD_CLUSTERS_H

#include "passes/guard/guard.h"

/* Adds an access of size bytes to a cluster, and sets the probe's passes, values and failure. Its
 * base must have bits, and source is as for spvd_address_of. */
void spvd_cluster_add(struct spvd_guard *g, struct spvd_probe *probe, spvd_id source,
                      uint32_t size);

#endif
