/* Has the inspector look at what a command reads, just before it runs. Nothing can be dispatched
 * inside a render pass, so each starts with one dispatch, whose list the draws then add to. */
#ifndef SPVD_LAYER_RECORD_INSPECTIONS_H
#define SPVD_LAYER_RECORD_INSPECTIONS_H

#include "commands.h"

/* Each of these does nothing unless draws are checked. pass is null for dynamic rendering. */
void inspections_begin(struct command_buffer *commands, const VkCommandBufferBeginInfo *info);
void inspections_begin_pass(struct command_buffer *commands, VkRenderPass pass,
                            VkRenderingFlags flags);
void inspections_next_subpass(struct command_buffer *commands);
void inspections_execute(struct command_buffer *commands, const struct recording *secondary);
void inspections_end(struct command_buffer *commands);
void inspections_count_query(struct command_buffer *commands, VkQueryPool pool, bool begins);
/* NULL ends it. */
void inspections_set_condition(struct command_buffer *commands, const struct buffer_range *word,
                               VkConditionalRenderingFlagsEXT flags);

/* Where a job's command stands. */
enum job_place { BEFORE_DRAW, BEFORE_DISPATCH, BEFORE_OTHER };

/* job has all but its condition, alarm and ranges, and inspection all but its job and label.
 * Returns its guarded words, or an empty span if it is counted as unchecked. A job that is not a
 * draw's waits in the list, which starts as zeros, until inspections_run(). */
struct span inspections_add(struct command_buffer *commands, struct pending_list *list,
                            enum job_place place, struct inspection inspection, struct job job);
void inspections_run(struct command_buffer *commands, struct pending_list *list);
/* One that needs no job. It is reported whenever the command has run. */
void inspections_add_fault(struct command_buffer *commands, struct inspection inspection);

#endif
