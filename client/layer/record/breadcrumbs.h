/* Commands that count in mapped memory how far a primary command buffer has come, so that a stall
 * can be pinned on one dispatch, trace or render pass. Each waits for all that is before it, which
 * only a CPU driver does for nothing. Elsewhere they take --breadcrumbs. */
#ifndef SPVD_LAYER_RECORD_BREADCRUMBS_H
#define SPVD_LAYER_RECORD_BREADCRUMBS_H

#include "commands.h"

/* What its recording held at that point. */
struct breadcrumb {
    struct breadcrumb *next;
    const struct secondary *last_secondary;
    uint32_t action_count;
    bool precedes_lone_action; /* nothing else lies between it and the next */
};

void breadcrumbs_begin(struct command_buffer *commands);

/* Around an action. They leave none for a draw. */
void breadcrumbs_before_action(struct command_buffer *commands, enum point point);
void breadcrumbs_after_action(struct command_buffer *commands);

/* Around a render pass. flags is 0 unless it is dynamic. */
void breadcrumbs_before_pass(struct command_buffer *commands, VkRenderingFlags flags);
void breadcrumbs_after_pass(struct command_buffer *commands);

/* How many the latest run has passed. Only a recording with some has this word. */
static inline atomic_uint *breadcrumbs_passed(const struct recording *recording)
{
    return (atomic_uint *)(void *)recording->breadcrumbs.word->bytes;
}

#endif
