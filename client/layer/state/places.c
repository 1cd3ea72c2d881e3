#include "places.h"

#include "client/layer/vk/chain.h"
#include "common/macros.h"

/* Bytes without a device address lie above any that has one, or below those that are sign-extended.
 * Texels are numbered apart from bytes: those of buffer views by their size, and images last. */
#define FIRST_BYTE (UINT64_C(1) << 56)
#define TEXEL_SIZE_SHIFT SPVD_BYTE_PLACE_BITS
#define FIRST_IMAGE (UINT64_C(1) << 63)
#define IMAGE_TEXELS (UINT64_C(1) << 32)
#define NUMBERED_TEXELS (IMAGE_TEXELS / 8) /* shaders take a texel for four bytes */

enum { BYTE_ALIGNMENT = 256 };

uint64_t place_for_bytes(struct places *places, uint64_t size)
{
    uint64_t before = atomic_fetch_add(&places->bytes_given, (size | (BYTE_ALIGNMENT - 1)) + 1);
    return FIRST_BYTE + before % FIRST_BYTE;
}

uint64_t place_for_texels(struct places *places)
{
    return FIRST_IMAGE | atomic_fetch_add(&places->images_given, 1) * IMAGE_TEXELS;
}

uint64_t place_of_buffer_view(uint64_t first_byte, uint32_t texel_size)
{
    if (first_byte == SPVD_PLACE_UNKNOWN || __builtin_popcount(texel_size) != 1 ||
        first_byte % texel_size)
        return SPVD_PLACE_UNKNOWN;
    uint64_t order = (uint64_t)__builtin_ctz(texel_size);
    return (order + 1) << TEXEL_SIZE_SHIFT | first_byte % (2 * FIRST_BYTE) >> order;
}

static uint64_t texels_of_slice(const struct image_dimensions *dimensions, uint32_t level)
{
    return (uint64_t)MAX(dimensions->extent.width >> level, 1) *
           MAX(dimensions->extent.height >> level, 1) * dimensions->samples;
}

/* Level after level. A layer of a view of a 3D image is one of its slices. */
uint64_t place_of_image_view(struct places *places, uint64_t image,
                             const struct image_dimensions *dimensions,
                             const VkImageViewCreateInfo *info)
{
    const VkImageSubresourceRange *range = &info->subresourceRange;
    if (!dimensions->is_numbered || range->baseMipLevel >= 32 ||
        range->aspectMask != VK_IMAGE_ASPECT_COLOR_BIT || chain_find(info->pNext, TYPE_SLICED_VIEW))
        return place_for_texels(places);
    uint64_t before = range->baseArrayLayer * texels_of_slice(dimensions, range->baseMipLevel);
    for (uint32_t level = 0; level < range->baseMipLevel; level++)
        before += texels_of_slice(dimensions, level) * MAX(dimensions->extent.depth >> level, 1) *
                  dimensions->layers;
    return before < NUMBERED_TEXELS ? image + before : place_for_texels(places);
}
