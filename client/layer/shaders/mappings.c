#include "mappings.h"

#include "client/layer/state/views.h"
#include "client/layer/vk/chain.h"

/* A module may declare a variable that it never uses, and that has no mapping, so the root takes a
 * binding that is hardly anyone's. */
enum { ROOT_BINDING = 0x5350, IS_UNIFORM_BUFFER = 0x20, IS_ANYTHING = 0x7fffffff };
/* Of an index that serves both halves of a combined image sampler. */
enum { IMAGE_INDEX_BITS = 20, SAMPLER_INDEX_BITS = 12 };

bool mappings_of_sets(struct spvd_arena *arena, const struct layout *layout,
                      struct spvd_request *request)
{
    if (!layout->has_descriptor_buffers)
        return true;
    struct spvd_mapping *mappings =
        spvd_arena_alloc(arena, request->binding_count + 1, sizeof(*mappings));
    for (uint32_t set = 0; mappings && set < layout->interfaces.count; set++) {
        const struct set_interface *interface = layout->interfaces.at[set];
        for (uint32_t i = 0; interface && interface->is_mapped && i < interface->binding_count;
             i++) {
            struct spvd_heap_path path = interface->extras[i].path;
            path.heap = set;
            mappings[request->mapping_count++] =
                (struct spvd_mapping){ set, interface->bindings[i].binding, 1, IS_ANYTHING, path,
                                       path };
        }
    }
    request->mappings = mappings;
    request->descriptor_sizes = layout->gpu->buffers.sizes;
    return mappings;
}

/* The two halves of a mapping, as a combined image sampler reads them. */
struct halves {
    struct spvd_heap_path image, sampler;
    const VkSamplerCreateInfo *embedded;
    bool share_index;
};

#define PATH(...) ((struct spvd_heap_path){ .heap_offset = __VA_ARGS__ })

/* A shader record's members of the union are laid out as those of push data are. */
static struct halves halves_of(uint32_t source, const VkDescriptorMappingSourceDataEXT *data)
{
    const VkDescriptorMappingSourceConstantOffsetEXT *fixed = &data->constantOffset;
    const VkDescriptorMappingSourcePushIndexEXT *pushed = &data->pushIndex;
    const VkDescriptorMappingSourceIndirectIndexEXT *one = &data->indirectIndex;
    const VkDescriptorMappingSourceIndirectIndexArrayEXT *many = &data->indirectIndexArray;
    switch (source) {
    case SPVD_FROM_HEAP:
        return (struct halves){ PATH(fixed->heapOffset, 0, fixed->heapArrayStride),
                                PATH(fixed->samplerHeapOffset, 0, fixed->samplerHeapArrayStride),
                                fixed->pEmbeddedSampler, false };
    case SPVD_FROM_PUSH_INDEX:
    case SPVD_FROM_RECORD_INDEX:
        return (struct halves){ PATH(pushed->heapOffset, pushed->heapIndexStride,
                                     pushed->heapArrayStride, pushed->pushOffset),
                                PATH(pushed->samplerHeapOffset, pushed->samplerHeapIndexStride,
                                     pushed->samplerHeapArrayStride, pushed->samplerPushOffset),
                                pushed->pEmbeddedSampler, pushed->useCombinedImageSamplerIndex };
    case SPVD_FROM_INDIRECT_INDEX:
        return (struct halves){ PATH(one->heapOffset, one->heapIndexStride, one->heapArrayStride,
                                     one->pushOffset, one->addressOffset),
                                PATH(one->samplerHeapOffset, one->samplerHeapIndexStride,
                                     one->samplerHeapArrayStride, one->samplerPushOffset,
                                     one->samplerAddressOffset),
                                one->pEmbeddedSampler, one->useCombinedImageSamplerIndex };
    case SPVD_FROM_INDIRECT_INDEX_ARRAY:
        return (struct halves){ PATH(many->heapOffset, many->heapIndexStride, 0, many->pushOffset,
                                     many->addressOffset),
                                PATH(many->samplerHeapOffset, many->samplerHeapIndexStride, 0,
                                     many->samplerPushOffset, many->samplerAddressOffset),
                                many->pEmbeddedSampler, many->useCombinedImageSamplerIndex };
    case SPVD_FROM_HEAP_DATA:
        return (struct halves){ .image = PATH(data->heapData.heapOffset,
                                              .data_offset = data->heapData.pushOffset) };
    case SPVD_FROM_INDIRECT_ADDRESS:
        return (struct halves){ .image = PATH(0, .data_offset = data->indirectAddress.pushOffset,
                                              data->indirectAddress.addressOffset) };
    default:
        return (struct halves){ .image.data_offset =
                                    source <= SPVD_FROM_RECORD_ADDRESS ? data->pushDataOffset : 0 };
    }
}

/* Combined image samplers read a mapping in their own way, so it may become two. A lone sampler
 * takes the fields of the image. Returns how many it wrote. */
static size_t convert(struct state *state, const VkDescriptorSetAndBindingMappingEXT *given,
                      struct spvd_mapping *out)
{
    enum { IS_SAMPLER = 0x1, IS_COMBINED = 0x10 };
    const uint32_t source = given->source, mask = given->resourceMask;
    struct halves halves = halves_of(source, &given->sourceData);
    halves.image.source = halves.sampler.source =
        source <= SPVD_FROM_RECORD_ADDRESS ? source : SPVD_FROM_UNKNOWN;
    struct spvd_heap_path lone = halves.image;
    lone.heap = halves.sampler.heap = SAMPLER_HEAP;
    const bool is_embedded = mask & (IS_SAMPLER | IS_COMBINED) && halves.embedded;
    const struct spvd_heap_path embedded = { .source = SPVD_FROM_PIPELINE };
    const bool takes_several =
        is_embedded && sampler_model(state, halves.embedded).takes_several_descriptors;
    if (source == SPVD_FROM_PUSH_ADDRESS || source == SPVD_FROM_INDIRECT_ADDRESS ||
        source == SPVD_FROM_RECORD_ADDRESS || source == SPVD_FROM_INDIRECT_INDEX ||
        source == SPVD_FROM_INDIRECT_INDEX_ARRAY)
        state->ranges.are_read = true;

    size_t count = 0;
    if (mask & ~(uint32_t)IS_COMBINED)
        out[count++] = (struct spvd_mapping){ given->descriptorSet, given->firstBinding,
                                              given->bindingCount,  mask & ~(uint32_t)IS_COMBINED,
                                              halves.image,         is_embedded ? embedded : lone };
    if (!(mask & IS_COMBINED))
        return count;
    if (halves.share_index) {
        halves.sampler.data_offset = halves.image.data_offset;
        halves.sampler.address_offset = halves.image.address_offset;
        halves.sampler.index_shift = halves.image.index_bits = IMAGE_INDEX_BITS;
        halves.sampler.index_bits = SAMPLER_INDEX_BITS;
    }
    if (takes_several)
        halves.image.source = SPVD_FROM_UNKNOWN;
    out[count] =
        (struct spvd_mapping){ given->descriptorSet, given->firstBinding,
                               given->bindingCount,  IS_COMBINED,
                               halves.image,         is_embedded ? embedded : halves.sampler };
    return count + 1;
}

/* The lowest without a mapping, since a driver may keep a set's number in few bits. */
static uint32_t set_for_root(const VkShaderDescriptorSetAndBindingMappingInfoEXT *all)
{
    uint64_t taken = 0;
    uint32_t beyond = 0;
    for (uint32_t i = 0; all && i < all->mappingCount; i++) {
        const uint32_t set = all->pMappings[i].descriptorSet;
        taken |= set < 64 ? UINT64_C(1) << set : 0;
        beyond = MAX(beyond, set + 1);
    }
    return ~taken ? (uint32_t)__builtin_ctzll(~taken) : beyond;
}

bool mappings_of_stage(struct state *state, struct spvd_arena *arena, const void *chain,
                       struct spvd_request *request)
{
    const VkShaderDescriptorSetAndBindingMappingInfoEXT *all = chain_find(chain, TYPE_MAPPINGS);
    const uint32_t count = all ? all->mappingCount : 0;
    struct spvd_mapping *mappings =
        spvd_arena_alloc(arena, 2 * (size_t)count + 1, sizeof(*mappings));
    for (uint32_t i = 0; mappings && i < count; i++)
        request->mapping_count +=
            convert(state, &all->pMappings[i], mappings + request->mapping_count);
    request->mappings = mappings;
    request->descriptor_sizes = state->gpu->heaps.sizes;
    request->uniform_alignment = (uint32_t)state->gpu->limits.minUniformBufferOffsetAlignment;
    /* vkd3d-proton knows that some devices need less than they say, and a guard would break it. */
    request->storage_alignment =
        (uint32_t)MIN(state->gpu->limits.minStorageBufferOffsetAlignment, sizeof(uint32_t));
    request->flags |= SPVD_REQUEST_BOUND_HEAPS;
    request->root_kind = SPVD_ROOT_PUSH_DATA;
    request->root_set = set_for_root(all);
    request->root_binding = ROOT_BINDING;
    return mappings;
}

bool mappings_add_root(struct spvd_arena *arena, const void **chain, VkShaderStageFlagBits stage)
{
    static const uint32_t sources[] = { SPVD_FROM_PUSH_DATA, SPVD_FROM_RECORD_DATA };
    const uint32_t added = points_of_stages(stage) == 1U << POINT_RAY_TRACING ? 2 : 1;
    VkShaderDescriptorSetAndBindingMappingInfoEXT *all =
        chain_provide(arena, chain, TYPE_MAPPINGS, sizeof(*all));
    VkDescriptorSetAndBindingMappingEXT *mappings =
        all ? copy_array(arena, all->pMappings, all->mappingCount, added, sizeof(*mappings)) : NULL;
    if (!mappings)
        return false;
    for (uint32_t i = 0; i < added; i++)
        mappings[all->mappingCount + i] =
            (VkDescriptorSetAndBindingMappingEXT){ .sType = TYPE_MAPPING,
                                                   .descriptorSet = set_for_root(all),
                                                   .firstBinding = ROOT_BINDING + i,
                                                   .bindingCount = 1,
                                                   .resourceMask = IS_UNIFORM_BUFFER,
                                                   .source =
                                                       (VkDescriptorMappingSourceEXT)sources[i] };
    all->pMappings = mappings;
    all->mappingCount += added;
    return true;
}
