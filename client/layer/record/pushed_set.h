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

struct update_target pushed_set_target(struct state *state, struct pushed_set *set);

/* These fail for lack of memory. The first gives actions a copy of the state block, and returns its
 * address or 0. The second pushes everything that has been written. */
uint64_t pushed_set_publish(const struct pushed_set *set, struct recording *recording,
                            struct set_snapshot *seen);
bool pushed_set_replay(const struct pushed_set *set, const struct command_target *target,
                       VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t index);

#endif
