#include "formats.h"

#include "common/macros.h"

/* The core colour formats come in runs of one size, in which SINT directly follows UINT. */
static const struct run {
    VkFormat last, unsigned_integer;
    uint32_t size;
} runs[] = {
    { VK_FORMAT_R4G4_UNORM_PACK8, VK_FORMAT_UNDEFINED, 1 },
    { VK_FORMAT_A1R5G5B5_UNORM_PACK16, VK_FORMAT_UNDEFINED, 2 },
    { VK_FORMAT_R8_SRGB, VK_FORMAT_R8_UINT, 1 },
    { VK_FORMAT_R8G8_SRGB, VK_FORMAT_R8G8_UINT, 2 },
    { VK_FORMAT_R8G8B8_SRGB, VK_FORMAT_R8G8B8_UINT, 3 },
    { VK_FORMAT_B8G8R8_SRGB, VK_FORMAT_B8G8R8_UINT, 3 },
    { VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_R8G8B8A8_UINT, 4 },
    { VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_B8G8R8A8_UINT, 4 },
    { VK_FORMAT_A8B8G8R8_SRGB_PACK32, VK_FORMAT_A8B8G8R8_UINT_PACK32, 4 },
    { VK_FORMAT_A2R10G10B10_SINT_PACK32, VK_FORMAT_A2R10G10B10_UINT_PACK32, 4 },
    { VK_FORMAT_A2B10G10R10_SINT_PACK32, VK_FORMAT_A2B10G10R10_UINT_PACK32, 4 },
    { VK_FORMAT_R16_SFLOAT, VK_FORMAT_R16_UINT, 2 },
    { VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16_UINT, 4 },
    { VK_FORMAT_R16G16B16_SFLOAT, VK_FORMAT_R16G16B16_UINT, 6 },
    { VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R16G16B16A16_UINT, 8 },
    { VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32_UINT, 4 },
    { VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32_UINT, 8 },
    { VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32_UINT, 12 },
    { VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R32G32B32A32_UINT, 16 },
    { VK_FORMAT_R64_SFLOAT, VK_FORMAT_R64_UINT, 8 },
    { VK_FORMAT_R64G64_SFLOAT, VK_FORMAT_R64G64_UINT, 16 },
    { VK_FORMAT_R64G64B64_SFLOAT, VK_FORMAT_R64G64B64_UINT, 24 },
    { VK_FORMAT_R64G64B64A64_SFLOAT, VK_FORMAT_R64G64B64A64_UINT, 32 },
    { VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, VK_FORMAT_UNDEFINED, 4 },
    /* Depth, stencil and compressed formats, which no buffer view has. */
    { VK_FORMAT_ASTC_12x12_SRGB_BLOCK, VK_FORMAT_UNDEFINED, 0 },
};

static const struct run *run_of(VkFormat format)
{
    for (size_t i = 0; format != VK_FORMAT_UNDEFINED && i < ARRAY_LEN(runs); i++)
        if (format <= runs[i].last)
            return &runs[i];
    return NULL;
}

uint32_t format_texel_size(VkFormat format)
{
    const struct run *run = run_of(format);
    return run ? run->size : 0;
}

enum spvd_scalar_kind format_scalar_kind(VkFormat format, VkImageAspectFlags aspects)
{
    const struct run *run = run_of(format);
    if (!run)
        return SPVD_SCALAR_NONE;
    if (aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
        return aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? SPVD_SCALAR_NONE : SPVD_SCALAR_UNSIGNED;
    if (run->unsigned_integer == VK_FORMAT_UNDEFINED)
        return SPVD_SCALAR_FLOAT;
    if (format == run->unsigned_integer)
        return SPVD_SCALAR_UNSIGNED;
    return format == run->unsigned_integer + 1 ? SPVD_SCALAR_SIGNED : SPVD_SCALAR_FLOAT;
}
