/* Pipeline layouts, and where each keeps the root. The push ranges of all become one, for every
 * stage and byte, so that layouts which were compatible stay so. The root takes the last 8 bytes if
 * the program does not; else the last set; else bytes that a bind point's stages do not have. */
#ifndef SPVD_LAYER_STATE_LAYOUTS_H
#define SPVD_LAYER_STATE_LAYOUTS_H

#include "client/layer/vk/points.h"
#include "common/arena.h"
#include "common/macros.h"
#include "set_layouts.h"

#include <spvd/heaps.h>

enum { NO_ROOT_OFFSET = -1, LAST_PUSH_BIT = 63 };
/* The heaps before a root. Those of descriptor buffers go by their set. */
enum { RESOURCE_HEAP = SPVD_RESOURCE_HEAP, SAMPLER_HEAP = SPVD_SAMPLER_HEAP, HEAP_COUNT };

/* A mask with a bit for each word of push constants. The last bit also stands for all after it. */
static inline uint64_t push_words(uint32_t offset, uint32_t size)
{
    uint32_t first = MIN(offset / 4, LAST_PUSH_BIT),
             last = MIN((offset + size - 1) / 4, LAST_PUSH_BIT);
    return UINT64_MAX << first & UINT64_MAX >> (LAST_PUSH_BIT - last);
}

struct layout_interface {
    uint32_t count;
    uint32_t used; /* a bit for each that an instrumented shader has variables in */
    struct set_interface *at[SPVD_MAX_SETS]; /* NULL for a set that is absent or empty */
};

/* The driver's object goes with the last reference, which may be a pipeline's or a command
 * buffer's. */
struct layout {
    struct object object; /* a shader object's has a handle only if it has the root's set */
    const struct gpu *gpu;
    bool has_root_set, has_descriptor_buffers, uses_heaps;
    int32_t root_offsets[POINT_COUNT]; /* without that set */
    const char *reason;                /* why a bind point has neither */
    uint64_t push_words[POINT_COUNT];  /* those that the program's ranges give its stages */
    uint64_t set_keys[SPVD_MAX_SETS];  /* hashes that layouts share if compatible for that set */
    struct layout_interface interfaces;
};

static inline bool layout_has_root(const struct layout *layout, enum point point)
{
    return layout && (layout->has_root_set || layout->root_offsets[point] != NO_ROOT_OFFSET);
}

static inline VkPipelineLayout layout_handle(const struct layout *layout)
{
    return (VkPipelineLayout)layout->object.handle;
}

/* Chooses the root's place, and rewrites info to make room for it. NULL if memory ran out. */
struct layout *layout_plan(struct state *state, struct spvd_arena *arena,
                           VkPipelineLayoutCreateInfo *info);
/* The part of that which concerns push constants. */
void layout_widen_push_ranges(const struct gpu *gpu, uint32_t *count,
                              const VkPushConstantRange **ranges);

/* Has one mapped set, and the root in push data. NULL if memory ran out. */
struct layout *layout_for_heaps(struct state *state);

#define NO_ROOM_BESIDE(what) "the layout uses every push constant, and " what

/* Makes the state blocks that stand in for sets which are not bound. */
bool layout_interface_prepare(struct state *state, const struct layout_interface *interfaces);
/* With independent sets, a stage's layout may lack a set that it does not use, or have another. */
void layout_interface_merge(struct layout_interface *all, const struct layout_interface *stage);

#endif
