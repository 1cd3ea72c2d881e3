/* What must hold for an instruction's checks to find nothing. It mirrors `bounds`, `index` and
 * `local`, and may always ask for more than they do. */
#ifndef SPVD_PASSES_SUMMARY_DEMANDS_H
#define SPVD_PASSES_SUMMARY_DEMANDS_H

#include "passes/summary/values.h"

#define SPVD_PROVABLE_CHECKS ((uint32_t)SPVD_CHECK_BOUNDS | SPVD_CHECK_INDEX | SPVD_CHECK_LOCAL)

/* What the decode function that is being walked gets from its tensor load. */
struct spvd_decoded {
    spvd_id block; /* its parameter */
    spvd_symbol bytes;
    uint32_t first_demand, end_demand; /* of the load */
};

struct spvd_demands {
    struct spvd_values *values;
    struct spvd_map checks;  /* by word offset: those of an instruction's sites */
    struct spvd_map numbers; /* from a parameter to the descriptor that it was given, from 1 */
    SPVD_LIST(struct spvd_named_descriptor) passed;
    struct spvd_decoded decoded;
    uint32_t word_offset, fact; /* of the instruction at hand */
};

void spvd_demands_pass(struct spvd_demands *demands, const uint32_t *call, spvd_id parameter,
                       spvd_id argument);
/* Adds at least one to the graph, if the instruction has sites. */
void spvd_demands_add(struct spvd_demands *demands, const uint32_t *inst, uint32_t fact);

#endif
