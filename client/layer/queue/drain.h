/* Turns what shaders wrote into reports that speak of the program's own objects. */
#ifndef SPVD_LAYER_QUEUE_DRAIN_H
#define SPVD_LAYER_QUEUE_DRAIN_H

#include "client/layer/record/describe.h"
#include "client/layer/report/messengers.h"
#include "outputs.h"

/* Where a device's records are written, and what explaining them takes. */
struct reader {
    struct state *state;
    struct messengers *messengers; /* NULL once the instance has gone, and with it all reading */
    struct outputs outputs;
};

struct execution {
    struct run run;
    struct output *output; /* NULL if it could get none */
};

/* For a report that the layer has made itself, of a shader that it knows. */
void drain_publish(struct reader *reader, const struct execution *execution,
                   const struct action *action, const struct spvd_report *report);
/* Reports and clears an output that no work can write to any more. */
void drain_output(struct reader *reader, const struct execution *execution, struct output *output);
/* Reports what is new and complete in the outputs that an execution may still write to. */
void peek_at_outputs(struct reader *reader, const struct execution *execution);

#endif
