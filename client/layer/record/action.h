/* The work done before each draw, dispatch or trace. */
#ifndef SPVD_LAYER_RECORD_ACTION_H
#define SPVD_LAYER_RECORD_ACTION_H

#include "commands.h"

enum action_kind {
    ACTION_SINGLE,
    ACTION_SWITCHING, /* the device binds other pipelines as it goes */
    /* Generated commands must see the same push constants and sets when they are preprocessed as
     * when they are executed, perhaps in another command buffer. So both get a disabled root. */
    ACTION_PREPROCESSING,
    ACTION_PREPROCESSED,
};

/* Gives the driver the bindings that the action needs, and a root if its shaders are checked.
 * Returns whether they are. */
bool before_action(struct command_buffer *commands, enum point which, const char *name,
                   enum action_kind kind);
/* Between a probe and its draw: see draws.h. */
void after_probe(struct command_buffer *commands);

#endif
