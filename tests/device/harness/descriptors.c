/* Descriptor sets, and beside each its state block, as a shim keeps them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/device/harness/scene.h"

static const struct spec_name types[] = {
    { "sampler", VK_DESCRIPTOR_TYPE_SAMPLER },
    { "combined-image-sampler", VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER },
    { "sampled-image", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE },
    { "storage-image", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE },
    { "uniform-texel-buffer", VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER },
    { "storage-texel-buffer", VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER },
    { "uniform-buffer", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER },
    { "storage-buffer", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER },
    { "uniform-buffer-dynamic", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC },
    { "storage-buffer-dynamic", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC },
    { "input-attachment", VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT },
    { "inline-uniform-block", VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK },
    { "acceleration-structure", VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR },
    { NULL, 0 },
};

static const struct spec_name states[] = {
    { "unwritten", SPVD_STATE_UNWRITTEN },
    { "destroyed", SPVD_STATE_DESTROYED },
    { "null", SPVD_STATE_NULL },
    { "unknown", SPVD_STATE_UNLIMITED },
    { NULL, 0 },
};

static const struct spec_name wraps[] = {
    { "clamp", VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE },
    { "repeat", VK_SAMPLER_ADDRESS_MODE_REPEAT },
    { NULL, 0 },
};

static void read_binding(struct scene *scene, const char *key, json_t *spec)
{
    if (scene->binding_count == MAX_BINDINGS)
        test_fail("too many bindings");
    spec_check_keys(spec, " type elements layout_count opaque mutable ");
    struct spvd_binding *layout = &scene->layout[scene->binding_count];
    struct binding *binding = &scene->bindings[scene->binding_count++];
    const json_t *elements = json_object_get(spec, "elements");
    *binding = (struct binding){ spec, spec_lookup(types, spec_string(spec, "type", NULL)),
                                 (uint32_t)json_array_size(elements) };

    char *dot;
    layout->set = (uint32_t)strtoul(key, &dot, 10);
    if (*dot != '.' || layout->set >= MAX_SETS - 1)
        test_fail("the resource %s is neither A, target nor SET.BINDING", key);
    layout->binding = (uint32_t)strtoul(dot + 1, NULL, 10);
    layout->type = spec_flag(spec, "mutable") ? SPVD_DESCRIPTOR_MUTABLE : (uint32_t)binding->type;
    layout->count = spec_number(spec, "layout_count", binding->count);
    if (binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
        layout->count = spec_number(json_array_get(elements, 0), "size", 0);

    if (json_object_get(spec, "layout_count"))
        layout->flags |= SPVD_BINDING_VARIABLE_COUNT | SPVD_BINDING_PARTIALLY_BOUND;
    if (spec_flag(spec, "opaque"))
        layout->flags |= SPVD_BINDING_OPAQUE;
    for (uint32_t i = 0; i < binding->count; i++)
        if (json_is_null(json_array_get(elements, i)))
            layout->flags |= SPVD_BINDING_PARTIALLY_BOUND;
    scene->set_count = MAX(scene->set_count, layout->set + 1);
}

void scene_read_layout(struct scene *scene)
{
    json_t *resources = json_object_get(scene->spec, "resources");
    for (void *at = json_object_iter(resources); at; at = json_object_iter_next(resources, at)) {
        const char *key = json_object_iter_key(at);
        if (strcmp(key, "A") != 0 && strcmp(key, "target") != 0)
            read_binding(scene, key, json_object_iter_value(at));
    }
}

/* One descriptor's part of a VkWriteDescriptorSet, and its state. */
struct descriptor {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
    VkAccelerationStructureKHR geometry;
    uint32_t state;
};

static void describe_buffer(struct scene *scene, const struct resource *resource, bool texels,
                            bool loose, struct descriptor *out)
{
    uint32_t offset = spec_number(resource->spec, "offset", 0);
    uint32_t range = spec_number(resource->spec, "range", (uint32_t)resource->size - offset);
    uint32_t told = spec_number(resource->spec, "told", range);
    out->buffer = (VkDescriptorBufferInfo){ resource->buffer.handle, GUARD_SIZE + offset,
                                            range + (loose ? GUARD_SIZE : 0) };
    out->state = spvd_state_sized(texels ? told / resource->texel_size : told);
    if (texels) {
        VkBufferViewCreateInfo info = { VK_TYPE(BUFFER_VIEW_CREATE_INFO),
                                        .buffer = out->buffer.buffer, .format = resource->format,
                                        .offset = out->buffer.offset, .range = out->buffer.range };
        GPU_CREATE(scene->gpu, BufferView, &info, &out->texels);
    }
}

static VkSampler create_sampler(struct scene *scene, const json_t *spec)
{
    VkSamplerAddressMode wrap = spec_lookup(wraps, spec_string(spec, "wrap", "clamp"));
    VkSamplerCreateInfo info = { VK_TYPE(SAMPLER_CREATE_INFO), .addressModeU = wrap,
                                 .addressModeV = wrap, .maxLod = VK_LOD_CLAMP_NONE };
    VkSampler sampler;
    GPU_CREATE(scene->gpu, Sampler, &info, &sampler);
    return sampler;
}

static struct descriptor create_descriptor(struct scene *scene, const struct binding *binding,
                                           const char *name, json_t *spec)
{
    struct descriptor out = { .image.imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                              .state = SPVD_STATE_UNLIMITED };
    if (spec_flag(spec, "null"))
        return out;
    bool loose = scene->loose && !spec_flag(binding->spec, "opaque");
    switch (binding->type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
        out.image.sampler = create_sampler(scene, spec);
        break;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
        out.image.sampler = create_sampler(scene, spec);
        out.image.imageView = scene_add_image(scene, name, spec, VK_IMAGE_USAGE_SAMPLED_BIT)->view;
        break;
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
        out.image.imageView = scene_add_image(scene, name, spec, VK_IMAGE_USAGE_STORAGE_BIT)->view;
        break;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        out.image.imageView =
            scene_add_image(scene, name, spec, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT)->view;
        break;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        describe_buffer(scene, scene_add_buffer(scene, name, spec), true, loose, &out);
        break;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
        out.geometry = scene_create_geometry(scene, spec);
        break;
    default:
        describe_buffer(scene, scene_add_buffer(scene, name, spec), false, loose, &out);
    }
    /* The descriptor itself stays good, so that an access that gets through shows in the words. */
    if (json_object_get(spec, "state"))
        out.state = spec_lookup(states, spec_string(spec, "state", NULL));
    return out;
}

static void write_element(struct scene *scene, uint32_t binding_at, uint32_t index, json_t *spec)
{
    const struct spvd_binding *layout = &scene->layout[binding_at];
    const struct binding *binding = &scene->bindings[binding_at];
    char name[40];
    snprintf(name, sizeof(name), "%u.%u.%u", layout->set, layout->binding, index);
    struct descriptor descriptor = create_descriptor(scene, binding, name, spec);

    VkWriteDescriptorSetAccelerationStructureKHR geometry = {
        VK_TYPE(WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR), .accelerationStructureCount = 1,
        .pAccelerationStructures = &descriptor.geometry
    };
    VkWriteDescriptorSetInlineUniformBlock block = {
        VK_TYPE(WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK), .dataSize = layout->count
    };
    VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET),      .pNext = descriptor.geometry ? &geometry : NULL,
        .dstSet = scene->sets[layout->set], .dstBinding = layout->binding,
        .dstArrayElement = index,           .descriptorCount = 1,
        .descriptorType = binding->type,    .pImageInfo = &descriptor.image,
        .pBufferInfo = &descriptor.buffer,  .pTexelBufferView = &descriptor.texels,
    };
    if (binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        block.pData = scene_find_resource(scene, name)->buffer.bytes + GUARD_SIZE;
        write.pNext = &block;
        write.descriptorCount = block.dataSize;
    } else if (!(layout->flags & SPVD_BINDING_OPAQUE) &&
               spvd_set_write(scene->states[layout->set], layout->binding, index,
                              descriptor.state) < 0) {
        test_fail("spvd_set_write refuses %s", name);
    }
    vkUpdateDescriptorSets(scene->gpu->device, 1, &write, 0, NULL);
}

struct set_plan {
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
    VkDescriptorBindingFlags flags[MAX_BINDINGS];
    uint32_t binding_count;
    uint32_t variable_count;
};

static VkDescriptorSet create_set(struct gpu *gpu, const struct set_plan *plan,
                                  VkDescriptorSetLayout *layout)
{
    *layout = gpu_set_layout(gpu, 0, plan->bindings, plan->flags, plan->binding_count, NULL);
    if (plan->binding_count == 0)
        return VK_NULL_HANDLE;
    VkDescriptorPool pool =
        gpu_descriptor_pool(gpu, 0, plan->bindings, plan->binding_count, 1, NULL);
    return gpu_set(gpu, pool, *layout, plan->variable_count);
}

static void create_program_set(struct scene *scene, uint32_t set, VkDescriptorSetLayout *out)
{
    struct set_plan plan = { 0 };
    for (uint32_t i = 0; i < scene->binding_count; i++) {
        const struct spvd_binding *layout = &scene->layout[i];
        VkDescriptorType type = scene->bindings[i].type;
        if (layout->set != set)
            continue;
        if (layout->flags & SPVD_BINDING_VARIABLE_COUNT)
            plan.variable_count = scene->bindings[i].count;
        if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
            type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)
            scene->dynamic_count += layout->count;
        VkShaderStageFlags stages = type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                                        ? VK_SHADER_STAGE_FRAGMENT_BIT
                                        : scene->stage_mask;
        plan.flags[plan.binding_count] = layout->flags & ~(uint32_t)SPVD_BINDING_OPAQUE;
        plan.bindings[plan.binding_count++] =
            (VkDescriptorSetLayoutBinding){ layout->binding, type, layout->count, stages, NULL };
    }
    scene->sets[set] = create_set(scene->gpu, &plan, out);
    if (plan.binding_count > 0 && spvd_set_create(scene->layout, scene->binding_count, set,
                                                  plan.variable_count, &scene->states[set]) < 0)
        test_fail("spvd_set_create refuses set %u", set);
}

static void create_root_set(struct scene *scene, VkDescriptorSetLayout *out)
{
    struct set_plan plan = {
        .bindings = { { scene_root_binding(scene), VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                        scene->stage_mask, NULL } },
        .binding_count = 1,
    };
    scene->sets[scene->set_count] = create_set(scene->gpu, &plan, out);
    VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET),
        .dstSet = scene->sets[scene->set_count],
        .dstBinding = scene_root_binding(scene),
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &(VkDescriptorBufferInfo){ scene->root.handle, 0, sizeof(uint64_t) },
    };
    vkUpdateDescriptorSets(scene->gpu->device, 1, &write, 0, NULL);
}

void scene_create_sets(struct scene *scene)
{
    VkDescriptorSetLayout layouts[MAX_SETS];
    uint32_t layout_count = 0;
    for (; layout_count < scene->set_count; layout_count++)
        create_program_set(scene, layout_count, &layouts[layout_count]);
    /* Before the writes, so that they take the path of a set that is already attached. */
    scene_create_root(scene);
    if (scene->root_kind != SPVD_ROOT_PUSH_CONSTANT)
        create_root_set(scene, &layouts[layout_count++]);

    for (uint32_t i = 0; i < scene->binding_count; i++) {
        const json_t *elements = json_object_get(scene->bindings[i].spec, "elements");
        for (uint32_t index = 0; index < scene->bindings[i].count; index++)
            if (!json_is_null(json_array_get(elements, index)))
                write_element(scene, i, index, json_array_get(elements, index));
    }

    scene->pipeline_layout =
        gpu_pipeline_layout(scene->gpu, layout_count, layouts, 1,
                            &(VkPushConstantRange){ scene->stage_mask, 0, PUSH_SIZE });
}

void scene_bind(const struct scene *scene, VkCommandBuffer commands, VkPipelineBindPoint point)
{
    /* Dynamic buffers belong in set 0. */
    static const uint32_t dynamic_offsets[MAX_RESOURCES];
    for (uint32_t set = 0; set < MAX_SETS; set++)
        if (scene->sets[set])
            vkCmdBindDescriptorSets(commands, point, scene->pipeline_layout, set, 1,
                                    &scene->sets[set], set == 0 ? scene->dynamic_count : 0,
                                    dynamic_offsets);

    uint8_t push[PUSH_SIZE];
    spec_write_words(json_object_get(scene->spec, "push"), scene->base, push, sizeof(push));
    if (json_object_get(scene->spec, "output_at"))
        memcpy(push + spec_number(scene->spec, "output_at", 0), &scene->output.address,
               sizeof(uint64_t));
    if (scene->root_kind == SPVD_ROOT_PUSH_CONSTANT)
        memcpy(push + scene_root_offset(scene), &scene->root.address, sizeof(uint64_t));
    vkCmdPushConstants(commands, scene->pipeline_layout, scene->stage_mask, 0, sizeof(push), push);
}
