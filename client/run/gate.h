/* What --error-exitcode asks of a run: that it was checked, and clean. */
#ifndef SPVD_RUN_GATE_H
#define SPVD_RUN_GATE_H

#include "tally.h"

#include <stdbool.h>

struct run_outcome {
    struct tally total;
    unsigned processes;  /* that loaded the layer */
    unsigned unfinished; /* those of them that were not waited for to their end */
};

/* Returns the exit status of a run whose program returned program_status. If the gate fails for
 * more than the faults that were reported, it says why. */
int gate_exit_status(const struct run_outcome *outcome, int program_status);

#endif
