/* Under a budget: the device time of a submission and of its turns. */
#ifndef SPVD_LAYER_QUEUE_TIMING_H
#define SPVD_LAYER_QUEUE_TIMING_H

#include "queue.h"

/* Settles its turns, once it has finished. */
void submission_settle(struct submission *submission);

#endif
