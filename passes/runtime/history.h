/* The latest accesses to each location, and whether a new one races with them.
 *
 * An access takes a ticket, writes its record at that place in a ring, and then swaps the ticket
 * into a cell of each location that it touches. So of two accesses, however close, one finds the
 * other's record, and nothing waits for a lock. A record is sealed with its ticket and its command,
 * so whatever else a cell may lead to is ignored, and no memory is ever cleared. */
#ifndef SPVD_PASSES_RUNTIME_HISTORY_H
#define SPVD_PASSES_RUNTIME_HISTORY_H

#include "passes/analysis/sync.h"
#include "passes/runtime/memory.h"

/* What happens under a fragment interlock counts as atomic. */
enum spvd_touch_kind { SPVD_READS, SPVD_WRITES, SPVD_READS_ATOMICALLY, SPVD_WRITES_ATOMICALLY };

#define SPVD_MAX_TOUCH_SITES (1u << 17)
#define SPVD_MAX_TOUCH_LOCATIONS 2048u

/* An access to a run of locations, each of which is never written in part. */
struct spvd_touch {
    enum spvd_memory_class memory;
    enum spvd_touch_kind kind;
    struct spvd_order order;
    uint32_t site;
    struct spvd_address first;
    uint32_t count;
    spvd_id value; /* a hash of what is written, or 0 if that is not known */
    spvd_id index; /* of its descriptor, for a report */
};

/* Before any other use. The lone entry point's subgroups need telling apart in those classes. */
void spvd_history_create(struct spvd_runtime *rt, uint32_t classes_with_subgroups);
spvd_id spvd_history_is_on(struct spvd_runtime *rt);
/* Only where it is on. Reports each race that it finds. */
void spvd_history_add(struct spvd_runtime *rt, const struct spvd_touch *touch);
/* At a barrier that orders such memory among a subgroup or a workgroup. */
void spvd_history_pass_barrier(struct spvd_runtime *rt, enum spvd_memory_class memory,
                               enum spvd_reach reach);
/* After an instruction that may acquire such memory. */
void spvd_history_pass_acquire(struct spvd_runtime *rt, enum spvd_memory_class memory);
/* Before the shader ends. */
void spvd_history_count_forgotten(struct spvd_runtime *rt);

#endif
