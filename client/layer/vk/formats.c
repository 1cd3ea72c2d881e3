#include "formats.h"

#include "common/macros.h"
#include "vk/registry.h"

#define ROW(value, size, kind) { value, size, SPVD_SCALAR_##kind },
static const struct format {
    uint32_t value;
    uint16_t size, kind;
} formats[] = { FORMATS(ROW) };

static const struct format *find_format(VkFormat format)
{
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        if (formats[i].value == (uint32_t)format)
            return &formats[i];
    return NULL;
}

uint32_t format_texel_size(VkFormat format)
{
    const struct format *known = find_format(format);
    return known ? known->size : 0;
}

enum spvd_scalar_kind format_scalar_kind(VkFormat format, VkImageAspectFlags aspects)
{
    const struct format *known = find_format(format);
    if (!known)
        return SPVD_SCALAR_NONE;
    if (aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
        return aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? SPVD_SCALAR_NONE : SPVD_SCALAR_UNSIGNED;
    return known->kind;
}

struct attachment_format format_as_attachment(VkFormat format)
{
#define ATTACHMENT_ROW(value, ...) [value] = { __VA_ARGS__ },
    static const struct attachment_format known[] = { ATTACHMENT_FORMATS(ATTACHMENT_ROW) };
    return known[(uint32_t)format < ARRAY_LEN(known) ? format : VK_FORMAT_UNDEFINED];
}

VkImageAspectFlags format_aspects(VkFormat format)
{
    const bool has_stencil = format >= VK_FORMAT_S8_UINT && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    const VkImageAspectFlags aspects =
        (format_as_attachment(format).has_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
        (has_stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
    return aspects ? aspects : VK_IMAGE_ASPECT_COLOR_BIT;
}
