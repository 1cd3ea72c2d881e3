/* A resource heap and a sampler heap, as docs/heaps.md has a shim describe them.
 *
 * Both are laid out as a table with a column for each binding. Every array ends in the last row,
 * and so with its heap, since nothing else tells the length of a run-time array. */
#include <string.h>

#include "client/layer/vk/descriptor_types.h"
#include "tests/device/harness/binding_model.h"

#ifdef VK_EXT_descriptor_heap
enum { RESOURCE_HEAP, SAMPLER_HEAP, HEAP_COUNT };

/* What follows the case's push constants, within the 256 bytes that every device has. */
struct push_data {
    uint8_t constants[PUSH_SIZE];
    uint64_t indices; /* the address of create_indices() */
    uint32_t index;
    uint32_t block_offset; /* 0 */
    uint64_t root;
};
_Static_assert(offsetof(struct push_data, root) == ROOT_DATA_OFFSET, "requests name that offset");

/* What every source's index is for an array's first element. */
#define FIRST_INDEX 3

struct stage_mappings {
    VkShaderDescriptorSetAndBindingMappingInfoEXT info;
    VkDescriptorSetAndBindingMappingEXT each[MAX_BINDINGS];
};

static VkPhysicalDeviceDescriptorHeapPropertiesEXT read_properties(const struct scene *scene)
{
    VkPhysicalDeviceDescriptorHeapPropertiesEXT all = { VK_TYPE(
        PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT) };
    gpu_read_properties(scene->gpu, &all);
    return all;
}

/* It comes first in each heap. */
static VkDeviceSize reserved_size(const struct scene *scene)
{
    const VkPhysicalDeviceDescriptorHeapPropertiesEXT all = read_properties(scene);
    return MAX(all.minResourceHeapReservedRange, all.minSamplerHeapReservedRange);
}

/* Returns the width of a column, which suits every type. */
static uint32_t read_sizes(struct scene *scene)
{
    const struct gpu *gpu = scene->gpu;
    PFN_vkGetPhysicalDeviceDescriptorSizeEXT size_of =
        (PFN_vkGetPhysicalDeviceDescriptorSizeEXT)vkGetInstanceProcAddr(
            gpu->instance, "vkGetPhysicalDeviceDescriptorSizeEXT");
    for (size_t i = 0; i < ARRAY_LEN(heap_descriptor_types); i++)
        scene->descriptor_sizes[spvd_descriptor_class(heap_descriptor_types[i])] =
            (uint32_t)size_of(gpu->physical, heap_descriptor_types[i]);
    /* These are powers of two, and no alignment is greater. */
    const VkPhysicalDeviceDescriptorHeapPropertiesEXT all = read_properties(scene);
    return (uint32_t)MAX(MAX(all.samplerDescriptorSize, all.imageDescriptorSize),
                         all.bufferDescriptorSize);
}

/* Bindings take the sources in turn. An array of indices hides where a run-time array ends. */
static uint32_t pick_source(const struct scene *scene, uint32_t at)
{
    const uint32_t source = (scene->first_source + at) % (SPVD_FROM_INDIRECT_INDEX_ARRAY + 1);
    const bool may_end_with_heap =
        scene->layout[at].flags & SPVD_BINDING_VARIABLE_COUNT ||
        spec_list_has(json_object_get(scene->spec, "features"), "runtimeDescriptorArray");
    return source == SPVD_FROM_INDIRECT_INDEX_ARRAY && may_end_with_heap ? SPVD_FROM_HEAP : source;
}

static struct spvd_heap_path path_to(const struct binding *binding, uint32_t source)
{
    struct spvd_heap_path path = { source, RESOURCE_HEAP, binding->offset,
                                   .array_stride = binding->stride };
    if (source == SPVD_FROM_HEAP)
        return path;
    path.index_stride = binding->stride;
    path.heap_offset -= FIRST_INDEX * binding->stride;
    path.data_offset = offsetof(struct push_data, index);
    if (source != SPVD_FROM_PUSH_INDEX) {
        path.data_offset = offsetof(struct push_data, indices);
        path.address_offset = FIRST_INDEX * sizeof(uint32_t);
    }
    return path;
}

/* An inline block's bytes follow the table, since they too reach to the end of the heap. */
static struct spvd_heap_path place_block(struct scene *scene, uint32_t at, uint32_t *end)
{
    struct binding *binding = &scene->bindings[at];
    binding->offset = (uint32_t)round_up(*end, scene->gpu->limits.minUniformBufferOffsetAlignment);
    binding->stride = scene->layout[at].count;
    *end = binding->offset + binding->stride;
    return (struct spvd_heap_path){ SPVD_FROM_HEAP_DATA, RESOURCE_HEAP, binding->offset,
                                    .data_offset = offsetof(struct push_data, block_offset) };
}

static const char *lay_out(struct scene *scene)
{
    const uint32_t column = read_sizes(scene), row = column * scene->binding_count;
    uint32_t longest = 0;
    for (uint32_t i = 0; i < scene->binding_count; i++)
        longest = MAX(longest, scene->bindings[i].count);
    const uint32_t table_end =
        (uint32_t)round_up(reserved_size(scene), column) + (FIRST_INDEX + longest) * row;
    uint32_t end = MAX(table_end, column);
    for (uint32_t i = 0; i < scene->binding_count; i++) {
        struct binding *binding = &scene->bindings[i];
        binding->stride = row;
        binding->offset = table_end - binding->count * row + i * column;
        const struct spvd_heap_path path = binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK
                                               ? place_block(scene, i, &end)
                                               : path_to(binding, pick_source(scene, i));
        scene->mappings[i] = (struct spvd_mapping){
            scene->layout[i].set, scene->layout[i].binding, 1, ANY_RESOURCE, path, path
        };
        scene->mappings[i].sampler.heap = SAMPLER_HEAP;
    }
    scene->mapping_count = scene->binding_count;
    scene->heaps[RESOURCE_HEAP].size = scene->heaps[SAMPLER_HEAP].size = end;
    return NULL;
}

/* The sampler's half is the same, in its own heap. */
static VkDescriptorMappingSourceDataEXT source_data(const struct spvd_heap_path *path)
{
    const uint32_t offset = path->heap_offset, data = path->data_offset,
                   address = path->address_offset, index = path->index_stride,
                   array = path->array_stride;
    switch (path->source) {
    case SPVD_FROM_HEAP:
        return (VkDescriptorMappingSourceDataEXT){ .constantOffset = { offset, array, NULL, offset,
                                                                       array } };
    case SPVD_FROM_PUSH_INDEX:
        return (VkDescriptorMappingSourceDataEXT){
            .pushIndex = { offset, data, index, array, NULL, false, offset, data, index, array }
        };
    case SPVD_FROM_INDIRECT_INDEX:
        return (VkDescriptorMappingSourceDataEXT){
            .indirectIndex = { offset, data, address, index, array, NULL, false, offset, data,
                               address, index, array }
        };
    case SPVD_FROM_INDIRECT_INDEX_ARRAY:
        return (VkDescriptorMappingSourceDataEXT){ .indirectIndexArray = {
                                                       offset, data, address, index, NULL, false,
                                                       offset, data, address, index } };
    default:
        return (VkDescriptorMappingSourceDataEXT){ .heapData = { offset, data } };
    }
}

static struct stage_mappings *create_stage_mappings(const struct scene *scene)
{
    struct stage_mappings *all = test_alloc(1, sizeof(*all));
    for (uint32_t i = 0; i < scene->mapping_count; i++) {
        const struct spvd_mapping *mapping = &scene->mappings[i];
        all->each[i] = (VkDescriptorSetAndBindingMappingEXT){
            VK_TYPE(DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT),
            .descriptorSet = mapping->set,
            .firstBinding = mapping->first_binding,
            .bindingCount = mapping->binding_count,
            .resourceMask = mapping->resource_mask,
            .source = (VkDescriptorMappingSourceEXT)mapping->resource.source,
            .sourceData = source_data(&mapping->resource),
        };
    }
    all->each[scene->mapping_count] = (VkDescriptorSetAndBindingMappingEXT){
        VK_TYPE(DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT),
        .descriptorSet = scene->set_count,
        .firstBinding = scene_root_binding(scene),
        .bindingCount = 1,
        .resourceMask = VK_SPIRV_RESOURCE_TYPE_UNIFORM_BUFFER_BIT_EXT,
        .source = VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_DATA_EXT,
    };
    all->info = (VkShaderDescriptorSetAndBindingMappingInfoEXT){
        VK_TYPE(SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT), NULL, scene->mapping_count + 1,
        all->each
    };
    return all;
}

static void allocate(struct scene *scene)
{
    const VkPhysicalDeviceDescriptorHeapPropertiesEXT all = read_properties(scene);
    const VkDeviceSize alignment =
        MAX(MAX(all.resourceHeapAlignment, all.samplerHeapAlignment), GUARD_SIZE);
    const VkDeviceSize each = round_up(scene->heaps[RESOURCE_HEAP].size + GUARD_SIZE, alignment);
    scene->descriptors = gpu_buffer(scene->gpu, alignment + HEAP_COUNT * each,
                                    VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT);
    for (uint32_t i = 0; i < HEAP_COUNT; i++)
        scene->heaps[i].address = round_up(scene->descriptors.address, alignment) + i * each;
    scene->stage_chain = create_stage_mappings(scene);
    scene_create_catalogue(scene, 1);
}

static void write_resource(struct scene *scene, VkDescriptorType type,
                           const struct descriptor *descriptor, void *out)
{
    const struct resource *resource = descriptor->resource;
    VkImageViewCreateInfo view;
    const VkImageDescriptorInfoEXT image = { VK_TYPE(IMAGE_DESCRIPTOR_INFO_EXT), NULL, &view,
                                             VK_IMAGE_LAYOUT_GENERAL };
    VkTexelBufferDescriptorInfoEXT texels = { VK_TYPE(TEXEL_BUFFER_DESCRIPTOR_INFO_EXT),
                                              .addressRange = { descriptor->address,
                                                                descriptor->buffer.range } };
    VkResourceDescriptorInfoEXT info = { VK_TYPE(RESOURCE_DESCRIPTOR_INFO_EXT), .type = type };
    if (resource && resource->image) {
        view = gpu_view_info(resource->image, resource->view_type, resource->format,
                             VK_IMAGE_ASPECT_COLOR_BIT);
        info.data.pImage = &image;
    } else if (resource && is_texel_buffer(type)) {
        texels.format = resource->format;
        info.data.pTexelBuffer = &texels;
    } else if (!descriptor->is_null) {
        info.data.pAddressRange = &texels.addressRange;
    }
    const VkHostAddressRangeEXT range = { out,
                                          scene->descriptor_sizes[spvd_descriptor_class(type)] };
    VK_MUST(
        GPU_CALL(scene->gpu, vkWriteResourceDescriptorsEXT, scene->gpu->device, 1, &info, &range));
    scene_catalogue(scene, out, type, descriptor);
}

static void write_sampler(struct scene *scene, const struct descriptor *descriptor, void *out)
{
    const VkHostAddressRangeEXT range = { out, scene->descriptor_sizes[SPVD_DESCRIPTOR_SAMPLER] };
    VK_MUST(GPU_CALL(scene->gpu, vkWriteSamplerDescriptorsEXT, scene->gpu->device, 1,
                     &descriptor->sampler, &range));
    scene_catalogue(scene, out, VK_DESCRIPTOR_TYPE_SAMPLER, descriptor);
}

static void write_element(struct scene *scene, uint32_t binding_at, uint32_t index,
                          const struct descriptor *descriptor)
{
    const struct binding *binding = &scene->bindings[binding_at];
    const uint32_t offset = binding->offset + index * binding->stride;
    uint8_t *resource = scene_heap_bytes(scene, RESOURCE_HEAP) + offset,
            *sampler = scene_heap_bytes(scene, SAMPLER_HEAP) + offset;
    if (binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        memcpy(resource, descriptor->resource->buffer.bytes + GUARD_SIZE, binding->stride);
    } else if (binding->type == VK_DESCRIPTOR_TYPE_SAMPLER) {
        write_sampler(scene, descriptor, sampler);
    } else if (binding->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
        /* Either half must condemn the pair, so they take turns to hold its state. */
        struct descriptor live = *descriptor;
        live.state = SPVD_STATE_UNLIMITED;
        write_resource(scene, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, index % 2 ? &live : descriptor,
                       resource);
        write_sampler(scene, index % 2 ? descriptor : &live, sampler);
    } else {
        write_resource(scene, binding->type, descriptor, resource);
    }
}

/* Each word holds its own number. */
static uint64_t create_indices(const struct scene *scene)
{
    enum { COUNT = FIRST_INDEX + MAX_RESOURCES };
    struct gpu_buffer block =
        gpu_buffer(scene->gpu, COUNT * sizeof(uint32_t), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    for (uint32_t i = 0; i < COUNT; i++)
        ((uint32_t *)block.bytes)[i] = i;
    return block.address;
}

static void bind_heaps(const struct scene *scene, VkCommandBuffer commands,
                       VkPipelineBindPoint point, const uint8_t *push)
{
    (void)point;
    VkBindHeapInfoEXT heaps[HEAP_COUNT];
    for (uint32_t i = 0; i < HEAP_COUNT; i++)
        heaps[i] =
            (VkBindHeapInfoEXT){ VK_TYPE(BIND_HEAP_INFO_EXT),
                                 .heapRange = { scene->heaps[i].address, scene->heaps[i].size },
                                 .reservedRangeSize = reserved_size(scene) };
    GPU_CALL(scene->gpu, vkCmdBindResourceHeapEXT, commands, &heaps[RESOURCE_HEAP]);
    GPU_CALL(scene->gpu, vkCmdBindSamplerHeapEXT, commands, &heaps[SAMPLER_HEAP]);

    struct push_data data = { .indices = create_indices(scene),
                              .index = FIRST_INDEX,
                              .root = scene->root.address + ROOT_AT };
    memcpy(data.constants, push, PUSH_SIZE);
    const VkPushDataInfoEXT info = { VK_TYPE(PUSH_DATA_INFO_EXT), .data = { &data, sizeof(data) } };
    GPU_CALL(scene->gpu, vkCmdPushDataEXT, commands, &info);
}

static const VkPipelineCreateFlags2CreateInfo pipeline_flags = {
    VK_TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO),
    .flags = VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT
};
#endif

/* Older headers do not know the feature, so there a test is skipped when it asks for its device. */
const struct binding_model heap_model = {
    .name = "heap",
    .features = { "descriptorHeap", "maintenance5" },
    .has_push_data = true,
#ifdef VK_EXT_descriptor_heap
    .pipeline_chain = &pipeline_flags,
    .lay_out = lay_out,
    .allocate = allocate,
    .write = write_element,
    .bind = bind_heaps,
#endif
};
