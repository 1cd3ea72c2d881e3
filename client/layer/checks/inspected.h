/* Reports what the inspector and the host have found in what commands read. */
#ifndef SPVD_LAYER_CHECKS_INSPECTED_H
#define SPVD_LAYER_CHECKS_INSPECTED_H

#include "client/layer/record/describe.h"

/* Once a run of its recording has finished. */
void report_inspections(struct state *state, struct messengers *messengers, const struct run *run);

#endif
