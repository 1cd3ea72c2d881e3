/* What the layer makes of a view or a sampler, be it an object or only a part of a descriptor.
 * Each result is a model for resource_add(). */
#ifndef SPVD_LAYER_STATE_VIEWS_H
#define SPVD_LAYER_STATE_VIEWS_H

#include "resources.h"

/* image is NULL if it is not known. */
struct resource image_view_model(struct state *state, const struct resource *image,
                                 const VkImageViewCreateInfo *info);
struct resource buffer_view_model(const struct resource *buffer, VkFormat format, uint64_t offset,
                                  uint64_t bytes);
/* From now on any image may be sampled with it. Takes the state's lock. */
struct resource sampler_model(struct state *state, const VkSamplerCreateInfo *info);

/* Those of an image with that many samples. */
static inline uint32_t traits_lacked_by_image(uint32_t samples)
{
    return samples > 1 ? SPVD_TRAIT_ONE_SAMPLE : SPVD_TRAIT_SEVERAL_SAMPLES;
}

/* Either may be NULL. */
static inline uint32_t traits_lacked_by(const struct resource *resource,
                                        const struct resource *sampler)
{
    return (resource ? resource->lacked_traits : 0) | (sampler ? sampler->lacked_traits : 0);
}

#endif
