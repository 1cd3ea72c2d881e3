#ifndef SPVD_LAYER_VK_FORMATS_H
#define SPVD_LAYER_VK_FORMATS_H

#include "api.h"

#include <spvd/sites.h>

/* Bytes in a texel of a buffer view, or 0 if that is not known. */
uint32_t format_texel_size(VkFormat format);

/* What a shader reads from it, or SPVD_SCALAR_NONE if that is not known. Call it once for
 * each view, since it counts an unknown format as unchecked. */
enum spvd_scalar_kind format_scalar_kind(VkFormat format, VkImageAspectFlags aspects);

#endif
