#include "shadowing.h"

#include "client/layer/vk/chain.h"
#include "common/macros.h"

/* Any other struct may share the memory, or give it contents. */
static bool has_only(const void *chain, const VkStructureType *types, size_t count)
{
    for (const VkBaseInStructure *link = chain; link; link = link->pNext) {
        size_t at = 0;
        while (at < count && types[at] != link->sType)
            at++;
        if (at == count)
            return false;
    }
    return true;
}

bool shadowing_follows_memory(const VkMemoryAllocateInfo *info)
{
    static const VkStructureType plain[] = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
        VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT,
        VK_STRUCTURE_TYPE_MEMORY_OPAQUE_CAPTURE_ADDRESS_ALLOCATE_INFO,
    };
    const VkMemoryAllocateFlags plain_flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT |
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT;
    const VkMemoryAllocateFlagsInfo *flags = chain_find(info->pNext, plain[0]);
    return has_only(info->pNext, plain, ARRAY_LEN(plain)) &&
           !(flags && flags->flags & ~plain_flags);
}

bool shadowing_follows_buffer(const VkBufferCreateInfo *info, uint64_t usage)
{
    static const VkStructureType plain[] = {
        VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO,
        VK_STRUCTURE_TYPE_BUFFER_OPAQUE_CAPTURE_ADDRESS_CREATE_INFO,
    };
    const uint64_t read =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
    return usage & read && !(usage & BUFFER_USAGE_VIDEO) &&
           !(info->flags &
             ~(VkBufferCreateFlags)VK_BUFFER_CREATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT) &&
           has_only(info->pNext, plain, ARRAY_LEN(plain));
}

bool shadowing_follows_image(const VkImageCreateInfo *info)
{
    static const VkStructureType plain[] = {
        VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
        VK_STRUCTURE_TYPE_IMAGE_COMPRESSION_CONTROL_EXT,
    };
    const VkImageUsageFlags read = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
    const VkImageUsageFlags plain_usage =
        read | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
        VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_FRAGMENT_DENSITY_MAP_BIT_EXT |
        VK_IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR |
        VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
    const VkImageCreateFlags plain_flags =
        VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
        VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT |
        VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
        VK_IMAGE_CREATE_SAMPLE_LOCATIONS_COMPATIBLE_DEPTH_BIT_EXT;
    return info->usage & read && !(info->usage & ~plain_usage) && !(info->flags & ~plain_flags) &&
           info->tiling == VK_IMAGE_TILING_OPTIMAL &&
           info->initialLayout == VK_IMAGE_LAYOUT_UNDEFINED &&
           has_only(info->pNext, plain, ARRAY_LEN(plain));
}

void shadowing_add_image(struct resource *image)
{
    if (image && image->is_followed)
        image->shadow = written_add(&image->state->written,
                                    (uint64_t)image->details.dimensions.levels *
                                        image->details.dimensions.layers,
                                    image->takes_stores, (struct spvd_range){ 0 });
}

void shadowing_bind_buffer(struct resource *buffer, struct resource *memory, uint64_t offset)
{
    if (!buffer || !memory || !memory->is_followed || !memory->state->written.table)
        return;
    struct state *state = memory->state;
    pthread_mutex_lock(&state->lock);
    struct shadow_id *kept =
        claims_add(&memory->details.claims, &state->written, offset, buffer->size);
    if (kept && buffer->is_followed)
        *kept = buffer->shadow = written_add(
            &state->written, (buffer->size + 3) / 4, buffer->takes_stores,
            (struct spvd_range){ buffer->addressable ? buffer->place : 0, buffer->size });
    pthread_mutex_unlock(&state->lock);
}

void shadowing_expose(struct resource *memory, uint64_t offset, uint64_t size)
{
    if (!memory || !memory->state->written.table)
        return;
    pthread_mutex_lock(&memory->state->lock);
    claims_add(&memory->details.claims, &memory->state->written, offset, size);
    pthread_mutex_unlock(&memory->state->lock);
}

static struct spvd_shadow_view view_of_bytes(const struct resource *buffer, uint64_t offset,
                                             uint64_t size, uint32_t texel_size)
{
    offset = MIN(offset, buffer->size);
    const uint64_t end = offset + MIN(size, buffer->size - offset);
    return (struct spvd_shadow_view){ buffer->shadow.number, (uint32_t)offset, (uint32_t)end,
                                      texel_size };
}

static struct spvd_shadow_view view_of_levels(const struct resource *view,
                                              const struct resource *image)
{
    const struct image_dimensions *dimensions = &image->details.dimensions;
    const VkImageSubresourceRange *range = &view->details.range;
    const uint32_t level = MIN(range->baseMipLevel, dimensions->levels);
    const uint32_t layer = dimensions->is_3d ? 0 : MIN(range->baseArrayLayer, dimensions->layers);
    const uint32_t levels =
        view->is_followed ? MIN(range->levelCount, dimensions->levels - level) : 0;
    const uint32_t layers =
        dimensions->is_3d ? 0 : MIN(range->layerCount, dimensions->layers - layer);
    return (struct spvd_shadow_view){ image->shadow.number, level * dimensions->layers + layer,
                                      levels | layers << SPVD_VIEW_LAYERS_SHIFT,
                                      dimensions->layers };
}

struct spvd_shadow_view shadow_view_of(const struct resource *resource, uint64_t place,
                                       uint32_t state)
{
    const struct resource *owner = viewed_by((struct resource *)resource);
    if (!owner || !owner->shadow.number)
        return (struct spvd_shadow_view){ .shadow = owner || place ? SPVD_SHADOW_NONE
                                                                   : SPVD_SHADOW_UNKNOWN };
    if (resource->object.kind == OBJECT_IMAGE_VIEW)
        return view_of_levels(resource, owner);
    if (resource->object.kind == OBJECT_BUFFER)
        return view_of_bytes(owner, place - owner->place, state - MIN(state, SPVD_STATE_DESTROYED),
                             0);
    const struct texel_range texels = resource->details.texels;
    if (resource->object.kind != OBJECT_BUFFER_VIEW || !texels.size)
        return (struct spvd_shadow_view){ .shadow = SPVD_SHADOW_UNKNOWN };
    return view_of_bytes(owner, texels.offset, resource->size * texels.size, texels.size);
}
