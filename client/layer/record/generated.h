/* Device-generated commands whose tokens write the root's bytes of push data. Their layout has a
 * trimmed copy without those bytes, which serves every command that gets a root. */
#ifndef SPVD_LAYER_RECORD_GENERATED_H
#define SPVD_LAYER_RECORD_GENERATED_H

#include "client/layer/state/state.h"
#include "common/arena.h"

struct commands_layout {
    struct object object;
    const struct gpu *gpu;
    VkIndirectCommandsLayoutEXT trimmed;
};

/* After the driver has made the program's own. */
VkResult commands_layout_add(struct state *state, VkIndirectCommandsLayoutEXT handle,
                             const VkIndirectCommandsLayoutCreateInfoEXT *info);
/* Makes a chain name the plain variants of its pipeline or shaders. False if memory ran out. */
bool generated_name_plain(struct state *state, struct spvd_arena *arena, const void **chain);

#endif
