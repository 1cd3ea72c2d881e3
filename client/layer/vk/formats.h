#ifndef SPVD_LAYER_VK_FORMATS_H
#define SPVD_LAYER_VK_FORMATS_H

#include "api.h"

#include <spvd/sites.h>

/* Bytes in a texel block, or 0 if that is not known. */
uint32_t format_texel_size(VkFormat format);

/* What a shader reads from it, or SPVD_SCALAR_NONE if that is not known. */
enum spvd_scalar_kind format_scalar_kind(VkFormat format, VkImageAspectFlags aspects);

/* Its depth and stencil, or else colour. */
VkImageAspectFlags format_aspects(VkFormat format);

/* What a format keeps of a fragment. All is zero for one that is not known. */
struct attachment_format {
    uint8_t components; /* VkColorComponentFlags */
    bool has_halves, has_depth;
};
struct attachment_format format_as_attachment(VkFormat format);

#endif
