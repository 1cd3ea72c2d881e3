/* A descriptor buffer that holds every set, as docs/heaps.md has a shim describe it. */
#include <string.h>

#include "client/layer/vk/descriptor_types.h"
#include "tests/device/harness/binding_model.h"

#define USAGE                                                                                      \
    (VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |                                          \
     VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT)

static VkPhysicalDeviceDescriptorBufferPropertiesEXT read_properties(const struct scene *scene)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT all = { VK_TYPE(
        PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT) };
    gpu_read_properties(scene->gpu, &all);
    return all;
}

static void read_sizes(struct scene *scene)
{
    const VkPhysicalDeviceDescriptorBufferPropertiesEXT all = read_properties(scene);
    const bool robust =
        spec_list_has(json_object_get(scene->spec, "features"), "robustBufferAccess");
    for (size_t i = 0; i < SPVD_DESCRIPTOR_CLASSES; i++)
        scene->descriptor_sizes[i] = (uint32_t)size_in_descriptor_buffer(&all, robust, i);
}

static void map_binding(struct scene *scene, uint32_t at)
{
    const struct spvd_binding *layout = &scene->layout[at];
    struct binding *binding = &scene->bindings[at];
    VkDeviceSize offset;
    GPU_CALL(scene->gpu, vkGetDescriptorSetLayoutBindingOffsetEXT, scene->gpu->device,
             scene->set_layouts[layout->set], layout->binding, &offset);
    const bool is_block = binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    binding->offset = (uint32_t)offset;
    binding->stride =
        is_block ? layout->count : scene->descriptor_sizes[spvd_descriptor_class(binding->type)];
    const struct spvd_heap_path path = { is_block ? SPVD_FROM_HEAP_DATA : SPVD_FROM_HEAP,
                                         layout->set, binding->offset,
                                         .array_stride = binding->stride };
    scene->mappings[at] =
        (struct spvd_mapping){ layout->set, layout->binding, 1, ANY_RESOURCE, path, path };
}

static const char *lay_out(struct scene *scene)
{
    for (uint32_t i = 0; i < scene->binding_count; i++)
        if (scene->bindings[i].type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
            scene->layout[i].count > 1 &&
            !read_properties(scene).combinedImageSamplerDescriptorSingleArray)
            return "the device splits arrays of combined image samplers";
    read_sizes(scene);
    scene_create_layouts(scene, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
    for (uint32_t i = 0; i < scene->binding_count + scene_has_root_set(scene); i++)
        map_binding(scene, i);
    scene->mapping_count = scene->binding_count;
    return NULL;
}

/* Shaders are told that a set ends with its last descriptor, which gives a variable count. */
static void allocate(struct scene *scene)
{
    const VkDeviceSize alignment = read_properties(scene).descriptorBufferOffsetAlignment;
    VkDeviceSize offsets[MAX_SETS] = { 0 }, end = GUARD_SIZE;
    for (uint32_t set = 0; set < scene->set_count + scene_has_root_set(scene); set++) {
        VkDeviceSize size;
        GPU_CALL(scene->gpu, vkGetDescriptorSetLayoutSizeEXT, scene->gpu->device,
                 scene->set_layouts[set], &size);
        offsets[set] = round_up(end, alignment);
        end = offsets[set] + size;
    }
    scene->descriptors = gpu_buffer(scene->gpu, end, USAGE);
    for (uint32_t i = 0; i < scene->binding_count + scene_has_root_set(scene); i++) {
        const struct binding *binding = &scene->bindings[i];
        struct spvd_heap *heap = &scene->heaps[scene->layout[i].set];
        heap->address = scene->descriptors.address + offsets[scene->layout[i].set];
        heap->size = MAX(heap->size, binding->offset + binding->count * binding->stride);
    }
    scene_create_catalogue(scene, scene->set_count);
}

static void write_element(struct scene *scene, uint32_t binding_at, uint32_t index,
                          const struct descriptor *descriptor)
{
    const struct binding *binding = &scene->bindings[binding_at];
    uint8_t *out = scene_heap_bytes(scene, scene->layout[binding_at].set) + binding->offset +
                   index * binding->stride;
    const VkDescriptorImageInfo image = descriptor_image(scene, descriptor);
    const VkDescriptorAddressInfoEXT range = {
        VK_TYPE(DESCRIPTOR_ADDRESS_INFO_EXT), .address = descriptor->address,
        .range = descriptor->buffer.range,
        .format = descriptor->resource ? descriptor->resource->format : VK_FORMAT_UNDEFINED
    };
    VkDescriptorGetInfoEXT info = { VK_TYPE(DESCRIPTOR_GET_INFO_EXT), .type = binding->type };
    if (binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK && descriptor->resource) {
        memcpy(out, descriptor->resource->buffer.bytes + GUARD_SIZE, binding->stride);
        return;
    }
    if (binding->type == VK_DESCRIPTOR_TYPE_SAMPLER)
        info.data.pSampler = &image.sampler;
    else if (descriptor->geometry)
        info.data.accelerationStructure = descriptor->address;
    else if (descriptor->address)
        info.data.pStorageBuffer = &range;
    else if (!descriptor->is_null)
        info.data.pSampledImage = &image;
    GPU_CALL(scene->gpu, vkGetDescriptorEXT, scene->gpu->device, &info, binding->stride, out);
    if (binding_at < scene->mapping_count)
        scene_catalogue(scene, out, binding->type, descriptor);
}

static void bind_buffer(const struct scene *scene, VkCommandBuffer commands,
                        VkPipelineBindPoint point, const uint8_t *push)
{
    const VkDescriptorBufferBindingInfoEXT info = { VK_TYPE(DESCRIPTOR_BUFFER_BINDING_INFO_EXT),
                                                    .address = scene->descriptors.address,
                                                    .usage = USAGE };
    GPU_CALL(scene->gpu, vkCmdBindDescriptorBuffersEXT, commands, 1, &info);
    for (uint32_t set = 0; set < MAX_SETS; set++)
        if (scene->heaps[set].address)
            GPU_CALL(scene->gpu, vkCmdSetDescriptorBufferOffsetsEXT, commands, point,
                     scene->pipeline_layout, set, 1, &(uint32_t){ 0 },
                     &(VkDeviceSize){ scene->heaps[set].address - info.address });
    vkCmdPushConstants(commands, scene->pipeline_layout, scene->stage_mask, 0, PUSH_SIZE, push);
}

const struct binding_model buffer_model = {
    .name = "buffer",
    .features = { "descriptorBuffer" },
    .pipeline_flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT,
    .lay_out = lay_out,
    .allocate = allocate,
    .write = write_element,
    .bind = bind_buffer,
};
