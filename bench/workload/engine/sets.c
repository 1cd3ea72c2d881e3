#include "bench/workload/engine/sets.h"

enum { MAX_BINDINGS = 16, MAX_BOUND_SETS = 2, TABLE_SIZE = 2 << 20 };

/* In the device's own memory, where translators keep theirs. */
void make_descriptor_buffer(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    struct gpu_buffer *table = &work->descriptors;
    VkMemoryRequirements needs;
    table->handle = gpu_unbound_buffer(gpu, TABLE_SIZE, DESCRIPTOR_BUFFER_USAGE, &needs);
    table->memory = gpu_allocate(gpu, needs, GPU_MAPPABLE | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    gpu_bind_buffer(gpu, table, 0);
    void *mapped;
    VK_MUST(vkMapMemory(gpu->device, table->memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    table->bytes = mapped;
    work->pipeline_flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
}

static VkDescriptorType without_dynamic_offset(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                             : type;
}

VkDescriptorSetLayout set_layout_of(struct workload *work, const struct resource *resources,
                                    uint32_t count)
{
    const bool is_in_buffer = work->descriptors.handle;
    VkDescriptorSetLayoutBinding slots[MAX_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        const VkDescriptorType type = resources[i].type;
        slots[i] =
            (VkDescriptorSetLayoutBinding){ i, is_in_buffer ? without_dynamic_offset(type) : type,
                                            1, ENGINE_STAGES, NULL };
    }
    return gpu_set_layout(
        &work->gpu, is_in_buffer ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT : 0,
        slots, NULL, count, NULL);
}

static void write_descriptor(struct gpu *gpu,
                             const VkPhysicalDeviceDescriptorBufferPropertiesEXT *sizes,
                             const struct binding *binding, uint32_t copy, void *out)
{
    VkDescriptorGetInfoEXT info = { VK_TYPE(DESCRIPTOR_GET_INFO_EXT),
                                    .type = without_dynamic_offset(binding->type),
                                    .data.pStorageImage = binding->images };
    VkDescriptorAddressInfoEXT range = { VK_TYPE(DESCRIPTOR_ADDRESS_INFO_EXT),
                                         .range = binding->buffers->range };
    if (binding->buffers->buffer) {
        range.address = address_of(gpu, binding->buffers->buffer) +
                        (info.type == binding->type ? 0 : copy * range.range);
        info.data.pStorageBuffer = &range;
    }
    const size_t size =
        info.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER   ? sizes->uniformBufferDescriptorSize
        : info.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ? sizes->storageBufferDescriptorSize
        : info.type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE  ? sizes->storageImageDescriptorSize
                                                        : sizes->combinedImageSamplerDescriptorSize;
    GPU_CALL(gpu, vkGetDescriptorEXT, gpu->device, &info, size, out);
}

/* A descriptor buffer has no dynamic offsets, so the set has a copy for each. */
static struct set set_in_buffer(struct workload *work, VkDescriptorSetLayout layout,
                                const struct binding *bindings, uint32_t count, uint32_t copies)
{
    struct gpu *gpu = &work->gpu;
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = { VK_TYPE(
        PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT) };
    gpu_read_properties(gpu, &sizes);
    struct set set = { .set_offsets = GPU_FUNCTION(gpu, vkCmdSetDescriptorBufferOffsetsEXT),
                       .offset = work->descriptors_used };
    VkDeviceSize size, alignment = sizes.descriptorBufferOffsetAlignment;
    GPU_CALL(gpu, vkGetDescriptorSetLayoutSizeEXT, gpu->device, layout, &size);
    size = (size + alignment - 1) / alignment * alignment;
    if ((work->descriptors_used += copies * size) > TABLE_SIZE)
        test_fail("the descriptor buffer is full");
    for (uint32_t i = 0; i < count; i++) {
        VkDeviceSize at;
        GPU_CALL(gpu, vkGetDescriptorSetLayoutBindingOffsetEXT, gpu->device, layout, i, &at);
        for (uint32_t copy = 0; copy < copies; copy++)
            write_descriptor(gpu, &sizes, &bindings[i], copy,
                             work->descriptors.bytes + set.offset + copy * size + at);
    }
    set.step = copies > 1 ? size : 0;
    return set;
}

struct set set_of(struct workload *work, VkDescriptorSetLayout *layout,
                  const struct resource *resources, uint32_t count)
{
    struct gpu *gpu = &work->gpu;
    struct binding bindings[MAX_BINDINGS];
    VkDescriptorImageInfo images[MAX_BINDINGS];
    VkSampler sampler = make_trilinear_sampler(gpu);
    const struct resource *dynamic = NULL;
    for (uint32_t i = 0; i < count; i++) {
        images[i] =
            (VkDescriptorImageInfo){ sampler, resources[i].image.view, VK_IMAGE_LAYOUT_GENERAL };
        bindings[i] = (struct binding){ resources[i].type, 1, &resources[i].buffer, &images[i] };
        dynamic = resources[i].parts ? &resources[i] : dynamic;
    }
    if (!*layout)
        *layout = set_layout_of(work, resources, count);
    if (work->descriptors.handle)
        return set_in_buffer(work, *layout, bindings, count, dynamic ? dynamic->parts : 1);
    return (struct set){
        .handle = make_set(gpu, make_pool(gpu, bindings, count, 1), *layout, bindings, count),
        .step = dynamic ? dynamic->buffer.range : 0,
    };
}

void bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
               const struct set *sets, uint32_t count, uint32_t part)
{
    VkDescriptorSet handles[MAX_BOUND_SETS];
    VkDeviceSize offsets[MAX_BOUND_SETS];
    uint32_t dynamic_offsets[MAX_BOUND_SETS], dynamic_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        handles[i] = sets[i].handle;
        offsets[i] = sets[i].offset + part * sets[i].step;
        if (sets[i].step)
            dynamic_offsets[dynamic_count++] = (uint32_t)offsets[i];
    }
    if (sets->set_offsets)
        sets->set_offsets(commands, point, layout, 0, count, (uint32_t[MAX_BOUND_SETS]){ 0 },
                          offsets);
    else
        vkCmdBindDescriptorSets(commands, point, layout, 0, count, handles, dynamic_count,
                                dynamic_offsets);
}

void bind_compute_set(VkCommandBuffer commands, VkPipelineLayout layout, struct set set)
{
    bind_sets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, &set, 1, 0);
}
