#include "regions.h"

#include "common/macros.h"

#define PLANE_ASPECTS                                                                              \
    (VK_IMAGE_ASPECT_PLANE_0_BIT | VK_IMAGE_ASPECT_PLANE_1_BIT | VK_IMAGE_ASPECT_PLANE_2_BIT)

const struct region everywhere = {
    0,
    UINT64_MAX,
    { { 0, UINT32_MAX }, { 0, UINT32_MAX }, { 0, UINT32_MAX }, { 0, UINT32_MAX } },
    UINT32_MAX
};

struct interval interval_of(uint32_t first, uint32_t count)
{
    return (struct interval){ first, first + MIN(count, UINT32_MAX - first) };
}

struct region region_at_place(uint64_t place, uint64_t size)
{
    struct region region = everywhere;
    region.first = place % (UINT64_C(1) << SPVD_BYTE_PLACE_BITS);
    region.end = region.first + size;
    return region;
}

struct region region_of_buffer(const struct resource *buffer, uint64_t offset, uint64_t size)
{
    offset = MIN(offset, buffer->size);
    return region_at_place(buffer->place + offset, MIN(size, buffer->size - offset));
}

static uint32_t side_at(uint32_t side, uint32_t level)
{
    return level < 32 ? MAX(side >> level, 1) : 1;
}

struct region region_of_image(const struct resource *image, const VkImageSubresourceRange *range)
{
    const struct image_dimensions *dimensions = &image->details.dimensions;
    struct region region = everywhere;
    region.first = image->place;
    region.end = image->place + 1;
    region.aspects =
        range->aspectMask | (range->aspectMask & VK_IMAGE_ASPECT_COLOR_BIT ? PLANE_ASPECTS : 0);
    struct interval *levels = &region.along[AXIS_LEVEL], *layers = &region.along[AXIS_LAYER];
    *levels = interval_of(range->baseMipLevel, range->levelCount);
    levels->end = MIN(levels->end, MAX(dimensions->levels, 1U));
    *layers = dimensions->is_3d ? interval_of(0, side_at(dimensions->extent.depth, levels->first))
                                : interval_of(range->baseArrayLayer, range->layerCount);
    if (!dimensions->is_3d && dimensions->layers)
        layers->end = MIN(layers->end, dimensions->layers);
    return region;
}

bool region_of_view(const struct resource *view, struct region *out)
{
    const struct resource *image = view ? view->parent.resource : NULL;
    if (!image || view->object.kind != OBJECT_IMAGE_VIEW)
        return false;
    const VkImageSubresourceRange *range = &view->details.range;
    *out = region_of_image(image, range);
    if (image->details.dimensions.is_3d && view->view_type != VK_IMAGE_VIEW_TYPE_3D) {
        const uint32_t depth = out->along[AXIS_LAYER].end;
        out->along[AXIS_LAYER] = interval_of(range->baseArrayLayer, range->layerCount);
        out->along[AXIS_LAYER].end = MIN(out->along[AXIS_LAYER].end, depth);
    }
    return true;
}

/* One that reaches the side of its level goes on for ever, and so contains any other. */
static struct interval up_to_side(int32_t offset, uint32_t count, uint32_t side, uint32_t level)
{
    struct interval interval = interval_of((uint32_t)MAX(offset, 0), count);
    if (side && count && interval.end >= side_at(side, level))
        interval.end = UINT32_MAX;
    return interval;
}

void region_narrow(struct region *region, const struct resource *image, VkOffset3D offset,
                   VkExtent3D extent)
{
    const struct image_dimensions *dimensions = &image->details.dimensions;
    const uint32_t level = region->along[AXIS_LEVEL].first;
    region->along[AXIS_COLUMN] =
        up_to_side(offset.x, extent.width, dimensions->extent.width, level);
    region->along[AXIS_ROW] = up_to_side(offset.y, extent.height, dimensions->extent.height, level);
    if (dimensions->is_3d && extent.depth)
        region->along[AXIS_LAYER] = interval_of((uint32_t)MAX(offset.z, 0), extent.depth);
}

void region_narrow_to_area(struct region *region, const struct resource *image, VkRect2D area,
                           struct interval drawn)
{
    struct interval *layers = &region->along[AXIS_LAYER];
    layers->end = MIN(layers->end, interval_of(layers->first, drawn.end).end);
    layers->first += drawn.first;
    region_narrow(region, image, (VkOffset3D){ area.offset.x, area.offset.y, 0 },
                  (VkExtent3D){ area.extent.width, area.extent.height, 0 });
}

bool region_is_partial(const struct region *region, const struct resource *image)
{
    const struct image_dimensions *dimensions = &image->details.dimensions;
    const struct interval slices = { 0, side_at(dimensions->extent.depth,
                                                region->along[AXIS_LEVEL].first) };
    return !interval_contains(region->along[AXIS_ROW], everywhere.along[AXIS_ROW]) ||
           !interval_contains(region->along[AXIS_COLUMN], everywhere.along[AXIS_COLUMN]) ||
           (dimensions->is_3d && !interval_contains(region->along[AXIS_LAYER], slices));
}

bool regions_overlap(const struct region *left, const struct region *right)
{
    bool overlap = MAX(left->first, right->first) < MIN(left->end, right->end) &&
                   left->aspects & right->aspects;
    for (int i = 0; overlap && i < AXES; i++)
        overlap = MAX(left->along[i].first, right->along[i].first) <
                  MIN(left->along[i].end, right->along[i].end);
    return overlap;
}

bool region_contains(const struct region *outer, const struct region *inner)
{
    bool contains = outer->first <= inner->first && inner->end <= outer->end &&
                    !(inner->aspects & ~outer->aspects);
    for (int i = 0; contains && i < AXES; i++)
        contains = interval_contains(outer->along[i], inner->along[i]);
    return contains;
}

struct region regions_intersect(const struct region *left, const struct region *right)
{
    struct region common = { .first = MAX(left->first, right->first),
                             .end = MIN(left->end, right->end),
                             .aspects = left->aspects & right->aspects };
    for (int i = 0; i < AXES; i++)
        common.along[i] = (struct interval){ MAX(left->along[i].first, right->along[i].first),
                                             MIN(left->along[i].end, right->along[i].end) };
    return common;
}

struct region region_corner(const struct region *region, bool is_last)
{
    struct region corner = *region;
    corner.first = is_last ? region->end - 1 : region->first;
    corner.end = corner.first + 1;
    for (int i = 0; i < AXES; i++)
        corner.along[i] =
            interval_of(is_last ? region->along[i].end - 1 : region->along[i].first, 1);
    return corner;
}
