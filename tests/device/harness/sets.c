/* Descriptor sets, and beside each its state block, as a shim keeps them. */
#include "tests/device/harness/binding_model.h"

static const char *lay_out(struct scene *scene)
{
    scene_create_layouts(scene, 0);
    return NULL;
}

static uint32_t variable_count(const struct scene *scene, uint32_t set)
{
    for (uint32_t i = 0; i < scene->binding_count; i++)
        if (scene->layout[i].set == set && scene->layout[i].flags & SPVD_BINDING_VARIABLE_COUNT)
            return scene->bindings[i].count;
    return 0;
}

/* Before the writes, so that they take the path of a set that is already attached. */
static void attach_states(struct scene *scene, uint32_t set)
{
    if (spvd_set_create(scene->layout, scene->binding_count, set, variable_count(scene, set),
                        &scene->states[set]) < 0)
        test_fail("spvd_set_create refuses set %u", set);
    struct gpu_buffer block = scene_create_block(scene, spvd_set_size(scene->states[set]));
    spvd_set_attach(scene->states[set], block.bytes);
    scene->state_blocks[set] = block.address;
}

static void allocate(struct scene *scene)
{
    for (uint32_t set = 0; set < MAX_SETS; set++) {
        VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
        uint32_t count = scene_list_bindings(scene, set, bindings, NULL);
        if (count == 0)
            continue;
        VkDescriptorPool pool = gpu_descriptor_pool(scene->gpu, 0, bindings, count, 1, NULL);
        scene->sets[set] =
            gpu_set(scene->gpu, pool, scene->set_layouts[set], variable_count(scene, set));
        if (set < scene->set_count)
            attach_states(scene, set);
    }
}

static VkBufferView create_texels(struct scene *scene, VkDescriptorType type,
                                  const struct descriptor *descriptor)
{
    if (descriptor->is_null || !is_texel_buffer(type))
        return VK_NULL_HANDLE;
    VkBufferViewCreateInfo info = { VK_TYPE(BUFFER_VIEW_CREATE_INFO),
                                    .buffer = descriptor->buffer.buffer,
                                    .format = descriptor->resource->format,
                                    .offset = descriptor->buffer.offset,
                                    .range = descriptor->buffer.range };
    VkBufferView view;
    GPU_CREATE(scene->gpu, BufferView, &info, &view);
    return view;
}

static void write_element(struct scene *scene, uint32_t binding_at, uint32_t index,
                          const struct descriptor *descriptor)
{
    const struct spvd_binding *layout = &scene->layout[binding_at];
    const VkDescriptorType type = scene->bindings[binding_at].type;
    const VkDescriptorImageInfo image = descriptor_image(scene, descriptor);
    VkBufferView texels = create_texels(scene, type, descriptor);
    VkWriteDescriptorSetAccelerationStructureKHR geometry = {
        VK_TYPE(WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR), .accelerationStructureCount = 1,
        .pAccelerationStructures = &descriptor->geometry
    };
    VkWriteDescriptorSetInlineUniformBlock block = {
        VK_TYPE(WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK), .dataSize = layout->count
    };
    VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET),
        .pNext = descriptor->geometry ? &geometry : NULL,
        .dstSet = scene->sets[layout->set],
        .dstBinding = layout->binding,
        .dstArrayElement = index,
        .descriptorCount = 1,
        .descriptorType = type,
        .pImageInfo = &image,
        .pBufferInfo = &descriptor->buffer,
        .pTexelBufferView = &texels,
    };
    if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        block.pData = descriptor->resource->buffer.bytes + GUARD_SIZE;
        write.pNext = &block;
        write.descriptorCount = block.dataSize;
    } else if (!(layout->flags & SPVD_BINDING_OPAQUE) &&
               spvd_set_write(scene->states[layout->set], layout->binding, index,
                              descriptor->state) < 0) {
        test_fail("spvd_set_write refuses %u.%u.%u", layout->set, layout->binding, index);
    }
    vkUpdateDescriptorSets(scene->gpu->device, 1, &write, 0, NULL);
}

static uint32_t dynamic_count(const struct scene *scene, uint32_t set)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->binding_count; i++)
        if (scene->layout[i].set == set &&
            scene->bindings[i].type != without_dynamic_offset(scene->bindings[i].type))
            count += scene->layout[i].count;
    return count;
}

static void bind_sets(const struct scene *scene, VkCommandBuffer commands,
                      VkPipelineBindPoint point, const uint8_t *push)
{
    static const uint32_t dynamic_offsets[MAX_RESOURCES];
    for (uint32_t set = 0; set < MAX_SETS; set++)
        if (scene->sets[set])
            vkCmdBindDescriptorSets(commands, point, scene->pipeline_layout, set, 1,
                                    &scene->sets[set], dynamic_count(scene, set), dynamic_offsets);
    vkCmdPushConstants(commands, scene->pipeline_layout, scene->stage_mask, 0, PUSH_SIZE, push);
}

const struct binding_model set_model = {
    .name = "sets",
    .lay_out = lay_out,
    .allocate = allocate,
    .write = write_element,
    .bind = bind_sets,
};
