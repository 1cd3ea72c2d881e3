/* The descriptors that have been pushed to one set. */
#ifndef SPVD_LAYER_RECORD_PUSHED_SET_H
#define SPVD_LAYER_RECORD_PUSHED_SET_H

#include "client/layer/state/updates.h"
#include "push_constants.h"
#include "recording.h"

/* A list keeps one for each interface. Returns that one with nothing written, or NULL without
 * memory.
 */
struct pushed_set *pushed_set_begin(struct pushed_set **list,
                                    const struct set_interface *interface);
void pushed_sets_free(struct pushed_set *list);

const struct spvd_set *pushed_set_states(const struct pushed_set *set);
struct update_target pushed_set_target(struct state *state, struct pushed_set *set);

/* Gives actions a copy of the state block. Returns its address, or 0 if memory ran out. */
uint64_t pushed_set_publish(const struct pushed_set *set, struct recording *recording,
                            struct set_snapshot *seen);
/* Pushes everything that has been written. False if memory ran out. */
bool pushed_set_replay(const struct pushed_set *set, const struct command_target *target,
                       VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t index);

#endif
