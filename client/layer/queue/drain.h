/* Turns what shaders wrote into reports that speak of the program's own objects. */
#ifndef SPVD_LAYER_QUEUE_DRAIN_H
#define SPVD_LAYER_QUEUE_DRAIN_H

#include "client/layer/record/recording.h"

/* One run of a recording. */
struct execution {
    struct recording *recording;
    struct output *output; /* NULL if it could get none */
    VkQueue queue;
    const struct label *primary_label; /* where it is executed, if it is a secondary */
    struct label *queue_labels;
};

/* Both need the work.lock. The first reports and clears an output that no work can write to any
 * more. The second reports what is new and complete in one that work may still write to. */
void drain_output(struct device *device, const struct execution *execution, struct output *output);
void peek_at_output(struct device *device, const struct execution *execution,
                    struct output *output);

#endif
