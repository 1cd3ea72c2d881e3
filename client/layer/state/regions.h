/* A part of a buffer or of an image, in the places of places.h. */
#ifndef SPVD_LAYER_STATE_REGIONS_H
#define SPVD_LAYER_STATE_REGIONS_H

#include "resources.h"

struct interval {
    uint32_t first, end;
};

/* The slices of a 3D image count as its layers. */
enum axis { AXIS_LEVEL, AXIS_LAYER, AXIS_ROW, AXIS_COLUMN, AXES };

/* A buffer has all of each axis and every aspect, and an image one place. */
struct region {
    uint64_t first, end;
    struct interval along[AXES];
    VkImageAspectFlags aspects;
};

extern const struct region everywhere;

/* A count may be one for all the rest, as VK_REMAINING_MIP_LEVELS is. */
struct interval interval_of(uint32_t first, uint32_t count);

static inline bool interval_contains(struct interval outer, struct interval inner)
{
    return outer.first <= inner.first && inner.end <= outer.end;
}

struct region region_at_place(uint64_t place, uint64_t size);
/* size may be VK_WHOLE_SIZE. */
struct region region_of_buffer(const struct resource *buffer, uint64_t offset, uint64_t size);
/* A range takes in every slice of a 3D image. */
struct region region_of_image(const struct resource *image, const VkImageSubresourceRange *range);
/* False if the view, which may be NULL, has no image that is known. */
bool region_of_view(const struct resource *view, struct region *out);
/* Narrows that of one level to some texels. The depth counts only for a 3D image. */
void region_narrow(struct region *region, const struct resource *image, VkOffset3D offset,
                   VkExtent3D extent);
/* Narrows that of an attachment's view. drawn counts from the view's first layer. */
void region_narrow_to_area(struct region *region, const struct resource *image, VkRect2D area,
                           struct interval drawn);
/* Whether it leaves out some texels of a layer that it has, or some slices of a 3D image. */
bool region_is_partial(const struct region *region, const struct resource *image);

bool regions_overlap(const struct region *left, const struct region *right);
bool region_contains(const struct region *outer, const struct region *inner);
struct region regions_intersect(const struct region *left, const struct region *right);
/* Its first byte or texel, or its last. */
struct region region_corner(const struct region *region, bool is_last);

#endif
