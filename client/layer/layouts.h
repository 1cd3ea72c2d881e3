/* Pipeline layouts, and where each keeps the root. The place depends on the push ranges alone, so
 * that layouts which were compatible stay so. */
#ifndef SPVD_LAYER_LAYOUTS_H
#define SPVD_LAYER_LAYOUTS_H

#include "common/arena.h"
#include "shapes.h"

enum root_place {
    ROOT_NOWHERE,
    ROOT_IN_PUSH_CONSTANTS, /* the device's last 8 bytes; the ranges become one for all stages */
    ROOT_IN_LAST_SET,
};

/* A layout of the layer's own that equals the program's, which the program may destroy. */
struct twin {
    struct device *device;
    VkPipelineLayout handle;
    atomic_uint references;
};

struct layout {
    enum root_place place;
    const char *reason; /* for ROOT_NOWHERE */
    struct twin *twin;  /* for ROOT_IN_LAST_SET */
    uint32_t set_count;
    /* Hashes that compatible layouts share: of the push ranges that the driver sees, and of those
     * and the sets up to each. The latter are 0 where sets are independent. */
    uint64_t push_identity, set_identities[SPVD_MAX_SETS];
    struct shape *shapes[SPVD_MAX_SETS]; /* NULL for a set that is absent or empty */
};

bool layouts_init(struct device *device);
void layouts_finish(struct device *device);

uint32_t root_push_offset(const struct device *device);
uint32_t root_set_index(const struct device *device);

/* Chooses the root's place, and rewrites info to make room for it. */
void layout_plan(struct device *device, struct spvd_arena *arena, VkPipelineLayoutCreateInfo *info,
                 struct layout *out);
/* The part of that which concerns push constants. It leaves ranges alone that have no room. */
void layout_widen_push_ranges(struct device *device, uint32_t *count,
                              const VkPushConstantRange **ranges);
/* Makes the state blocks that stand in for sets which are not bound. */
bool layout_prepare(struct device *device, const struct layout *layout);
/* For a pipeline that cannot have the root's set, for a reason that its layout does not show. */
void layout_forbid_sets(struct layout *layout, const char *reason);
#define NO_ROOM_BESIDE(what) "the layout uses every push constant, and " what
void layout_copy(struct layout *to, const struct layout *from);
void layout_release(struct layout *layout);
void layout_free(void *layout);

#endif
