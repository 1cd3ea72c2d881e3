/* Tells a report where its command ran, in the program's own names. These need the state's lock. */
#ifndef SPVD_LAYER_RECORD_DESCRIBE_H
#define SPVD_LAYER_RECORD_DESCRIBE_H

#include "client/layer/report/reporter.h"
#include "recording.h"

/* One run of a recording. */
struct run {
    struct recording *recording;
    VkQueue queue;
    const struct label *primary_label; /* where it is executed, if it is a secondary */
    struct label *queue_labels;
};

/* part follows the name of a command that is no action. number is how many actions came before. */
void name_command(char *text, size_t size, const char *name, const char *part, bool is_action,
                  uint32_t number);
/* Takes NULL. An object without a name goes only to messengers. */
void context_add_object(struct context *context, const char *role, const struct object *object);
/* Its labels, command buffer and queue, and the pipeline of an action, which may be NULL. */
void context_add_command(struct context *context, struct state *state, const struct run *run,
                         const struct label *label, const struct action *action);

#endif
