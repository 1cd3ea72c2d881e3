/* Numbers the program's memory as <spvd/shader.h> asks, so that shaders can tell when two
 * descriptors name the same. It never gives a number out twice. */
#ifndef SPVD_LAYER_STATE_PLACES_H
#define SPVD_LAYER_STATE_PLACES_H

#include "client/layer/vk/api.h"

#include <spvd/hazard.h>
#include <stdatomic.h>

struct places {
    _Atomic uint64_t bytes_given, images_given;
    _Atomic uint64_t writable_bytes; /* of the live resources that shaders can write */
};

/* All zeros for an image that is not known. */
struct image_dimensions {
    VkExtent3D extent;
    uint32_t layers, samples;
    uint8_t levels;
    bool is_3d, is_linear;
    bool has_slice_barriers; /* a barrier may be for some slices alone */
    bool is_numbered;        /* every view numbers its texels alike */
};

/* For memory, or for a buffer that has none of its own. */
uint64_t place_for_bytes(struct places *places, uint64_t size);
/* For an image, or for a view that is taken to share no texel with another. */
uint64_t place_for_texels(struct places *places);

static inline uint64_t place_after(uint64_t place, uint64_t offset)
{
    return place > SPVD_PLACE_NOWHERE ? place + offset : place;
}

uint64_t place_of_buffer_view(uint64_t first_byte, uint32_t texel_size);
uint64_t place_of_image_view(struct places *places, uint64_t image,
                             const struct image_dimensions *dimensions,
                             const VkImageViewCreateInfo *info);

#endif
