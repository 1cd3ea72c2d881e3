/* What a command does to memory, and what a barrier does about that. */
#ifndef SPVD_LAYER_STATE_ACCESSES_H
#define SPVD_LAYER_STATE_ACCESSES_H

#include "client/layer/vk/scopes.h"
#include "regions.h"

enum access_flag {
    ACCESS_WRITES = 0x1,
    /* An attachment is used from the start of a subpass to its end, and rasterization order holds
     * between. So the start is compared only with what came before, and the end with what follows.
     */
    ACCESS_STARTS = 0x2,
    ACCESS_ENDS = 0x4,
    ACCESS_IS_MARKED = 0x8,   /* shaders find out themselves whether two such meet */
    ACCESS_IS_PARTIAL = 0x10, /* see region_is_partial() */
    /* It touches only a part of its region, and which is not known. */
    ACCESS_SOME_TEXELS = 0x20,
    ACCESS_SOME_BYTES = 0x40,
    ACCESS_SOME_LEVEL = 0x80,
    ACCESS_SOME_LAYER = 0x100,
    ACCESS_MEETS_SHADERS = 0x200,        /* its resource is for them too */
    ACCESS_IS_BETWEEN_SUBPASSES = 0x400, /* a layout transition */
    /* These two are of an attachment, and say how it is compared with such a transition. With the
     * first, the draws decide whether it reads or writes. With the second, nothing else meets it.
     */
    ACCESS_DEPENDS_ON_DRAWS = 0x800,
    ACCESS_ONLY_MEETS_TRANSITION = 0x1000,
};

struct access {
    struct access *next;
    struct region region;
    uint64_t stages, types; /* a dependency needs any one of each */
    uint64_t owner;         /* the first place of its buffer or image */
    uint64_t handle;
    enum object_kind kind;
    uint32_t flags;
};

static inline bool is_transition(const struct access *access)
{
    return access->stages == TRANSITION_STAGE;
}

static inline bool is_of_render_pass(const struct access *transition)
{
    return is_transition(transition) && transition->flags & (ACCESS_STARTS | ACCESS_ENDS);
}

/* Of a buffer or an image. */
static inline struct access access_to(const struct resource *resource, struct region region,
                                      uint64_t stages, uint64_t types, uint32_t flags)
{
    const bool is_image = resource->object.kind == OBJECT_IMAGE;
    if (is_image && region_is_partial(&region, resource))
        flags |= ACCESS_IS_PARTIAL;
    return (struct access){
        .region = region,
        .stages = stages,
        .types = types,
        .owner = is_image ? resource->place : region_at_place(resource->place, 0).first,
        .handle = resource->object.handle,
        .kind = resource->object.kind,
        .flags = flags | (resource->is_for_shaders ? ACCESS_MEETS_SHADERS : 0),
    };
}

struct scope {
    uint64_t stages; /* that are ordered */
    uint64_t named;  /* those of them whose accesses count */
    uint64_t accesses;
};

struct dependency {
    struct dependency *next;
    struct scope first, second;
    struct region region;
};

/* The masks of a VkMemoryBarrier2, or of any barrier like it. */
struct masks {
    uint64_t src_stages, src_accesses, dst_stages, dst_accesses;
};
#define MASKS_OF(barrier)                                                                          \
    ((struct masks){ (barrier)->srcStageMask, (barrier)->srcAccessMask, (barrier)->dstStageMask,   \
                     (barrier)->dstAccessMask })

static inline struct dependency dependency_of(struct masks masks, struct region region)
{
    return (struct dependency){
        .first = { stages_up_to(masks.src_stages), stages_named(masks.src_stages),
                   accesses_named(masks.src_accesses) },
        .second = { stages_from(masks.dst_stages), stages_named(masks.dst_stages),
                    accesses_named(masks.dst_accesses) },
        .region = region,
    };
}

#endif
