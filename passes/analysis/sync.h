/* What the barriers, fences, atomics and interlocks of a module may order. It looks at every way
 * that the code could take, so it errs towards order. */
#ifndef SPVD_PASSES_ANALYSIS_SYNC_H
#define SPVD_PASSES_ANALYSIS_SYNC_H

#include "passes/analysis/analysis.h"

/* The storage classes of the memory model. */
enum spvd_memory_class { SPVD_IN_SHARED, SPVD_IN_BUFFERS, SPVD_IN_IMAGES, SPVD_MEMORY_CLASSES };

/* Each takes in those before it. */
enum spvd_reach {
    SPVD_REACHES_NONE,
    SPVD_REACHES_SUBGROUP,
    SPVD_REACHES_WORKGROUP,
    SPVD_REACHES_ALL
};

/* Among whom an OpControlBarrier orders such memory, by itself or with a fence before it. */
enum spvd_reach spvd_barrier_reach(struct spvd_analysis *analysis, const uint32_t *barrier,
                                   enum spvd_memory_class memory);

/* Whether an instruction may bring an invocation what another has released. */
bool spvd_may_have_acquired(struct spvd_analysis *analysis, const uint32_t *inst,
                            enum spvd_memory_class memory);

struct spvd_order {
    /* The invocations that an acquire before the access may synchronize with, and the same for a
     * release after it. Neither counts across a barrier that reaches as far. */
    enum spvd_reach acquired, released;
    bool is_locked; /* by a fragment interlock */
};

struct spvd_order spvd_order_at(struct spvd_analysis *analysis, const uint32_t *access,
                                enum spvd_memory_class memory);

/* A phase runs from the start, or from a barrier that orders a workgroup's shared memory, up to the
 * next such barrier. Two accesses to that memory with no bit in common are ordered. Not for the
 * callback of a matrix instruction. */
uint64_t spvd_phases_at(struct spvd_analysis *analysis, const uint32_t *access);

#endif
