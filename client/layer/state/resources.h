/* Whatever a descriptor can name, and what that rests on: a view dies with its image, and an image
 * with its memory. Each knows its users, so destroying it costs as much as it was used. */
#ifndef SPVD_LAYER_STATE_RESOURCES_H
#define SPVD_LAYER_STATE_RESOURCES_H

#include "claims.h"
#include "state.h"

#include <sys/queue.h>

struct use {
    LIST_ENTRY(use) link;
    struct resource *resource;
    struct descriptor_owner *owner; /* NULL in a resource's link to its own parent */
};

/* What holds descriptors. */
struct descriptor_owner {
    /* Its resource has been destroyed. Returns whether a proved command needs that. */
    bool (*lose)(const struct use *use);
    /* Its resource is a structure, which has now been built. May be NULL. */
    void (*see_built)(const struct use *use);
};

struct texel_range {
    uint64_t offset;
    uint32_t size; /* of one texel, or 0 */
};

/* What first_builds.h knows of the structures in a buffer that may be top-level. */
struct first_builds {
    uint64_t least, end; /* hold the offsets of all that have been built */
    bool has_unbuilt;    /* or has had */
};

struct resource {
    struct object object;
    struct state *state;
    struct use parent;
    LIST_HEAD(, use) users;
    uint64_t size;           /* bytes of a buffer, texels of a buffer view; 0 if unknown */
    uint64_t place;          /* see places.h */
    uint64_t address;        /* of a buffer that has one, if only for the layer's sake */
    uint64_t writable_bytes; /* of a buffer or an image that shaders can write */
    union {
        struct image_dimensions dimensions;
        VkImageSubresourceRange range; /* of an image view */
        struct level_limits levels;    /* of a sampler */
        struct texel_range texels;     /* of a buffer view */
        struct claims claims;          /* of memory */
        struct {
            struct block *digests; /* or NULL */
            uint64_t offset;       /* in its buffer */
        } structure;
        struct first_builds first_builds; /* of a buffer */
    } details;
    uint32_t lacked_traits; /* enum spvd_trait; an image has those that its views inherit */
    uint8_t view_type;      /* of an image view */
    bool aliases_array; /* of an image: a view of one layer serves both as an array and as none */
    bool takes_several_descriptors; /* a subsampled image or sampler, or one with a conversion */
    VkFormat format;                /* of an image or its view */
    atomic_bool dead;               /* what it rests on was destroyed */
    atomic_bool awaits_build;       /* of a structure that may be top-level */
    bool is_unbuilt;                /* of one that is, while nothing has been built in its place */
    bool addressable;               /* by the program */
    bool has_lent_address;
    bool is_needed;   /* by a proved command, though it or what rests on it is dead */
    bool is_followed; /* see shadowing.h; an image view is if reads through it can be judged */
    bool takes_stores;
    bool is_for_shaders; /* a buffer or an image whose usage lets them at it */
    /* A disjoint image is followed in memory by a resource for each plane, to rest on its own. */
    uint8_t plane_count, plane_number;
    struct live_range live;
    struct shadow_id shadow;
    struct identity *identity; /* from its first fault on */
};

/* Makes known a resource that is like the model, which gives its kind, its planes and the
 * fields from size to is_for_shaders, but for dead. One that finds no memory stays unknown, and
 * passes every check: the result is then NULL.
 */
struct resource *resource_add(struct state *state, uint64_t handle, const struct resource *model);
/* Copies those fields alone. */
void resource_take_model(struct resource *resource, const struct resource *model);
/* Makes it rest on its memory, or on what it views. Either may be NULL. */
void resource_set_parent(struct resource *resource, struct resource *parent);

/* The buffer or image of a view, and else the resource itself, which may be NULL. */
static inline struct resource *viewed_by(struct resource *resource)
{
    struct resource *parent = resource ? resource->parent.resource : NULL;
    return parent && parent->object.kind != OBJECT_MEMORY ? parent : resource;
}

/* Takes NULL. */
static inline struct lifetime lifetime_of(const struct resource *resource)
{
    return resource ? resource->object.lifetime : (struct lifetime){ 0 };
}

/* These need the state's lock, and resource may be NULL. */
uint64_t resource_identity(struct resource *resource);
void use_point_at(struct use *use, struct resource *resource);

#endif
