/* A case's bindings and what their descriptors hold, whichever model binds them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/device/harness/binding_model.h"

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
    if (scene->binding_count == MAX_BINDINGS - 1)
        test_fail("too many bindings");
    spec_check_keys(spec, " type elements layout_count opaque mutable ");
    struct spvd_binding *layout = &scene->layout[scene->binding_count];
    struct binding *binding = &scene->bindings[scene->binding_count++];
    const json_t *elements = json_object_get(spec, "elements");
    *binding = (struct binding){ spec, spec_lookup(types, spec_string(spec, "type", NULL)),
                                 .count = (uint32_t)json_array_size(elements) };
    /* Only sets have dynamic offsets, and ours are all 0. */
    if (scene->model != &set_model)
        binding->type = without_dynamic_offset(binding->type);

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
    scene->layout[scene->binding_count] =
        (struct spvd_binding){ scene->set_count, scene_root_binding(scene),
                               SPVD_DESCRIPTOR_STORAGE_BUFFER, 1, .flags = SPVD_BINDING_OPAQUE };
    scene->bindings[scene->binding_count] =
        (struct binding){ .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .count = 1 };
}

static void describe_buffer(const struct resource *resource, bool texels, bool loose,
                            struct descriptor *out)
{
    uint32_t offset = spec_number(resource->spec, "offset", 0);
    uint32_t range = spec_number(resource->spec, "range", (uint32_t)resource->size - offset);
    uint32_t told = spec_number(resource->spec, "told", range);
    out->resource = resource;
    out->buffer = (VkDescriptorBufferInfo){ resource->buffer.handle, GUARD_SIZE + offset,
                                            range + (loose ? GUARD_SIZE : 0) };
    out->address = resource->buffer.address + out->buffer.offset;
    out->state = spvd_state_sized(texels ? told / resource->texel_size : told);
}

/* A catalogue takes equal samplers for one, so each has its own limit, above every case's levels.
 */
static VkSamplerCreateInfo describe_sampler(struct scene *scene, const json_t *spec)
{
    VkSamplerAddressMode wrap = spec_lookup(wraps, spec_string(spec, "wrap", "clamp"));
    return (VkSamplerCreateInfo){ VK_TYPE(SAMPLER_CREATE_INFO), .addressModeU = wrap,
                                  .addressModeV = wrap,
                                  .maxLod = 15 - (float)scene->sampler_count++ / 64 };
}

static struct descriptor create_descriptor(struct scene *scene, const struct binding *binding,
                                           const char *name, json_t *spec)
{
    struct descriptor out = { spec_flag(spec, "null"), .state = SPVD_STATE_UNLIMITED };
    if (out.is_null)
        return out;
    switch (binding->type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
        out.sampler = describe_sampler(scene, spec);
        break;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
        out.sampler = describe_sampler(scene, spec);
        out.resource = scene_add_image(scene, name, spec, VK_IMAGE_USAGE_SAMPLED_BIT);
        break;
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
        out.resource = scene_add_image(scene, name, spec, VK_IMAGE_USAGE_STORAGE_BIT);
        break;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        out.resource = scene_add_image(scene, name, spec, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
        break;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
        out.geometry = scene_create_geometry(scene, spec);
        out.address = scene_geometry_address(scene, out.geometry);
        break;
    default:
        describe_buffer(scene_add_buffer(scene, name, spec), is_texel_buffer(binding->type),
                        scene->loose && !spec_flag(binding->spec, "opaque"), &out);
    }
    /* The descriptor itself stays good, so that an access that gets through shows in the words. */
    if (json_object_get(spec, "state"))
        out.state = spec_lookup(states, spec_string(spec, "state", NULL));
    return out;
}

static void write_element(struct scene *scene, uint32_t binding_at, uint32_t index, json_t *spec)
{
    const struct spvd_binding *layout = &scene->layout[binding_at];
    char name[40];
    snprintf(name, sizeof(name), "%u.%u.%u", layout->set, layout->binding, index);
    struct descriptor descriptor =
        create_descriptor(scene, &scene->bindings[binding_at], name, spec);
    scene->model->write(scene, binding_at, index, &descriptor);
}

void scene_create_descriptors(struct scene *scene)
{
    scene->model->allocate(scene);
    scene_create_root(scene);
    const struct descriptor root = { .buffer = { scene->root.handle, ROOT_AT, sizeof(uint64_t) },
                                     .address = scene->root.address + ROOT_AT };
    if (scene_has_root_set(scene))
        scene->model->write(scene, scene->binding_count, 0, &root);

    for (uint32_t i = 0; i < scene->binding_count; i++) {
        const json_t *elements = json_object_get(scene->bindings[i].spec, "elements");
        for (uint32_t index = 0; index < scene->bindings[i].count; index++)
            if (!json_is_null(json_array_get(elements, index)))
                write_element(scene, i, index, json_array_get(elements, index));
    }
    scene_retire_doomed(scene);
}

void scene_bind(const struct scene *scene, VkCommandBuffer commands, VkPipelineBindPoint point)
{
    const uint64_t root = scene->root.address + ROOT_AT;
    uint8_t push[PUSH_SIZE];
    spec_write_words(json_object_get(scene->spec, "push"), scene->base, push, sizeof(push));
    if (json_object_get(scene->spec, "output_at"))
        memcpy(push + spec_number(scene->spec, "output_at", 0), &scene->output.address,
               sizeof(uint64_t));
    if (scene->root_kind == SPVD_ROOT_PUSH_CONSTANT)
        memcpy(push + scene_root_offset(scene), &root, sizeof(root));
    scene->model->bind(scene, commands, point, push);
}
