/* Set layouts and the pipeline's, which sets and descriptor buffers both have. */
#include "tests/device/harness/binding_model.h"

uint32_t scene_list_bindings(const struct scene *scene, uint32_t set,
                             VkDescriptorSetLayoutBinding *bindings,
                             VkDescriptorBindingFlags *flags)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->binding_count + scene_has_root_set(scene); i++) {
        const struct spvd_binding *layout = &scene->layout[i];
        VkDescriptorType type = scene->bindings[i].type;
        if (layout->set != set)
            continue;
        VkShaderStageFlags stages = type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                                        ? VK_SHADER_STAGE_FRAGMENT_BIT
                                        : scene->stage_mask;
        if (flags)
            flags[count] = layout->flags & ~(uint32_t)SPVD_BINDING_OPAQUE;
        bindings[count++] =
            (VkDescriptorSetLayoutBinding){ layout->binding, type, layout->count, stages, NULL };
    }
    return count;
}

void scene_create_layouts(struct scene *scene, VkDescriptorSetLayoutCreateFlags flags)
{
    const uint32_t set_count = scene->set_count + scene_has_root_set(scene);
    for (uint32_t set = 0; set < set_count; set++) {
        VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
        VkDescriptorBindingFlags binding_flags[MAX_BINDINGS];
        uint32_t count = scene_list_bindings(scene, set, bindings, binding_flags);
        scene->set_layouts[set] =
            gpu_set_layout(scene->gpu, flags, bindings, binding_flags, count, NULL);
    }
    scene->pipeline_layout =
        gpu_pipeline_layout(scene->gpu, set_count, scene->set_layouts, 1,
                            &(VkPushConstantRange){ scene->stage_mask, 0, PUSH_SIZE });
}
