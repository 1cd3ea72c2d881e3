#include "views.h"

#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "client/layer/vk/formats.h"
#include "client/run/settings.h"
#include "common/macros.h"

static uint32_t numbers_lacked_by(VkFormat format, VkImageAspectFlags aspects)
{
    static const uint32_t traits[] = {
        [SPVD_SCALAR_NONE] = SPVD_TRAIT_NUMBERS,
        [SPVD_SCALAR_FLOAT] = SPVD_TRAIT_FLOATS,
        [SPVD_SCALAR_SIGNED] = SPVD_TRAIT_SIGNED,
        [SPVD_SCALAR_UNSIGNED] = SPVD_TRAIT_UNSIGNED,
    };
    if (format_texel_size(format) == 0)
        count_unchecked(UNCHECKED_DETAILS, "a view has a format that the layer does not know", 1);
    return SPVD_TRAIT_NUMBERS & ~traits[format_scalar_kind(format, aspects)];
}

/* Of a texel buffer, or of an image with optimal tiling. Only the wide features tell of comparison.
 */
static uint32_t ask_for_lacked_features(const struct gpu *gpu, VkFormat format, bool is_image)
{
    VkFormatProperties3 wide = { .sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3 };
    VkFormatProperties2 all = { .sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2,
                                .pNext = gpu->has_wide_format_features ? &wide : NULL };
    gpu->get_format_properties(gpu->physical, format, &all);
    const bool has_atomics = is_image ? all.formatProperties.optimalTilingFeatures &
                                            VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT
                                      : all.formatProperties.bufferFeatures &
                                            VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
    const bool may_compare =
        !wide.optimalTilingFeatures ||
        wide.optimalTilingFeatures & VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
    return (has_atomics ? 0 : SPVD_TRAIT_ATOMICS) | (may_compare ? 0 : SPVD_TRAIT_COMPARABLE);
}

/* Threads that ask at once get the same answer, so no lock is needed. */
static uint32_t features_lacked_by(struct state *state, VkFormat format, bool is_image)
{
    if (!settings.finds_mismatches || !state->gpu->push_layout || !format)
        return 0;
    if ((uint32_t)format >= CORE_FORMATS)
        return ask_for_lacked_features(state->gpu, format, is_image);
    atomic_uint *known = &state->format_traits[format][is_image];
    if (!*known)
        *known = ~ask_for_lacked_features(state->gpu, format, is_image);
    return ~*known;
}

/* A view may as well take the image's only remaining layer. */
static uint32_t types_served_by(const struct resource *image, const VkImageViewCreateInfo *info)
{
    const uint32_t layers = info->subresourceRange.layerCount,
                   own = SPVD_TRAIT_FIRST_VIEW << info->viewType % 8;
    const uint32_t to_array = VK_IMAGE_VIEW_TYPE_1D_ARRAY - VK_IMAGE_VIEW_TYPE_1D,
                   plain = info->viewType % to_array;
    if (!image || !image->aliases_array || plain > VK_IMAGE_VIEW_TYPE_2D ||
        (layers != 1 && layers != VK_REMAINING_ARRAY_LAYERS))
        return own;
    return SPVD_TRAIT_FIRST_VIEW << plain | SPVD_TRAIT_FIRST_VIEW << (plain + to_array);
}

struct resource image_view_model(struct state *state, const struct resource *image,
                                 const VkImageViewCreateInfo *info)
{
    const bool is_optimal =
        image && image->details.dimensions.levels && !image->details.dimensions.is_linear;
    count_unknown_parts("an image view", info->pNext, info->flags & ~KNOWN_IMAGE_VIEW_FLAGS);
    return (struct resource){
        .object.kind = OBJECT_IMAGE_VIEW,
        .place = image ? place_of_image_view(&state->places, image->place,
                                             &image->details.dimensions, info)
                       : SPVD_PLACE_UNKNOWN,
        .details.range = info->subresourceRange,
        .lacked_traits = (SPVD_TRAIT_KINDS & ~(uint32_t)SPVD_TRAIT_IMAGE) |
                         (SPVD_TRAIT_VIEWS & ~types_served_by(image, info)) |
                         (image ? image->lacked_traits : 0) |
                         numbers_lacked_by(info->format, info->subresourceRange.aspectMask) |
                         (is_optimal ? features_lacked_by(state, info->format, true) : 0),
        .view_type = (uint8_t)info->viewType,
        .takes_several_descriptors =
            (image && image->takes_several_descriptors) ||
            chain_find(info->pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO),
        .format = info->format,
        .is_followed =
            !chain_find(info->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_MIN_LOD_CREATE_INFO_EXT),
    };
}

struct resource buffer_view_model(const struct resource *buffer, VkFormat format, uint64_t offset,
                                  uint64_t bytes)
{
    const uint32_t texel_size = format_texel_size(format);
    return (struct resource){
        .object.kind = OBJECT_BUFFER_VIEW,
        .size = texel_size ? bytes / texel_size : 0,
        .place = place_of_buffer_view(place_after(buffer->place, offset), texel_size),
        .details.texels = { offset, texel_size },
        .lacked_traits = (SPVD_TRAIT_KINDS & ~(uint32_t)SPVD_TRAIT_TEXEL_BUFFER) |
                         numbers_lacked_by(format, 0) |
                         features_lacked_by(buffer->state, format, false),
    };
}

struct resource sampler_model(struct state *state, const VkSamplerCreateInfo *info)
{
    const struct level_limits own = { info->minLod, info->maxLod, info->mipLodBias != 0 };
    struct level_limits *any = &state->any_sampler;
    pthread_mutex_lock(&state->lock);
    *any = (struct level_limits){ MAX(any->least, own.least), MIN(any->most, own.most),
                                  any->has_bias || own.has_bias };
    written_set_sure_levels(&state->written, any->has_bias || any->least > 0 || any->most < 0
                                                 ? 0
                                                 : (uint32_t)MIN(any->most, UINT8_MAX - 1) + 1);
    pthread_mutex_unlock(&state->lock);
    return (struct resource){
        .object.kind = OBJECT_SAMPLER,
        .details.levels = own,
        .lacked_traits = (info->compareEnable ? SPVD_TRAIT_NOT_COMPARING : SPVD_TRAIT_COMPARING) |
                         (info->unnormalizedCoordinates ? SPVD_TRAIT_NORMALIZED : 0),
        .takes_several_descriptors =
            info->flags & VK_SAMPLER_CREATE_SUBSAMPLED_BIT_EXT ||
            chain_find(info->pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO),
    };
}
