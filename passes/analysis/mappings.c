#include "passes/analysis/mappings.h"

#include <spvd/heaps.h>

#include "common/descriptor_classes.h"
#include "passes/analysis/bytes.h"

#define MOST_DATA_OFFSET 0xfff0u /* that a uniform buffer can hold */

/* VkSpirvResourceTypeFlagBitsEXT. Each kind's bit for reading and writing follows its own. */
enum {
    IS_SAMPLER = 0x1,
    IS_SAMPLED_IMAGE = 0x2,
    IS_READ_ONLY_IMAGE = 0x4,
    IS_COMBINED = 0x10,
    IS_UNIFORM_BUFFER = 0x20,
    IS_READ_ONLY_BUFFER = 0x40,
    IS_STRUCTURE = 0x100,
    IS_TENSOR = 0x200,
};

static void check_path(const struct spvd_analysis *analysis, const struct spvd_heap_path *path)
{
    const bool is_plain = path->source == SPVD_FROM_HEAP || path->source == SPVD_FROM_HEAP_DATA ||
                          path->source == SPVD_FROM_PIPELINE || path->source == SPVD_FROM_UNKNOWN;
    if (!is_plain &&
        (path->source > SPVD_FROM_RECORD_ADDRESS || !spvd_uses_heaps(analysis->request)))
        spvd_fail(analysis->module->context, SPVD_ERROR_LAYOUT,
                  "a mapping cannot have the source %u", path->source);
    if (path->heap >= SPVD_MAX_SETS || path->index_shift + path->index_bits > 32 ||
        path->data_offset % 4 != 0 || path->data_offset > MOST_DATA_OFFSET)
        spvd_fail(analysis->module->context, SPVD_ERROR_LAYOUT,
                  "a mapping's heap, index bits or data offset is out of range");
}

void spvd_mappings_check(const struct spvd_analysis *analysis)
{
    const struct spvd_request *request = analysis->request;
    struct spvd_context *context = analysis->module->context;
    if (spvd_uses_heaps(request) &&
        (request->binding_count || request->flags & SPVD_REQUEST_REFLECT_LAYOUT ||
         request->root_offset % 8 != 0 || request->root_offset > MOST_DATA_OFFSET))
        spvd_fail(context, SPVD_ERROR_ARGUMENT,
                  "a root in push data needs an offset that is a multiple of 8, and no layout");
    if (request->flags & SPVD_REQUEST_BOUND_HEAPS &&
        (!spvd_uses_heaps(request) || !request->descriptor_sizes))
        spvd_fail(context, SPVD_ERROR_ARGUMENT,
                  "bound heaps need a root in push data, and the sizes of descriptors");
    if (request->uniform_alignment & (request->uniform_alignment - 1) ||
        request->storage_alignment & (request->storage_alignment - 1))
        spvd_fail(context, SPVD_ERROR_ARGUMENT, "the alignment of buffers is no power of two");
    for (size_t i = 0; i < request->mapping_count; i++) {
        check_path(analysis, &request->mappings[i].resource);
        check_path(analysis, &request->mappings[i].sampler);
    }
    for (size_t i = 0; spvd_request_has_sizes(request) && i < SPVD_DESCRIPTOR_CLASSES; i++)
        if (request->descriptor_sizes[i] % 4 != 0 ||
            request->descriptor_sizes[i] > SPVD_MOST_DESCRIPTOR_BYTES)
            spvd_fail(context, SPVD_ERROR_LAYOUT, "a descriptor cannot have %u bytes",
                      request->descriptor_sizes[i]);
}

/* Drivers may differ on a block whose members alone are read-only, so that gets both bits. */
static uint32_t with_writability(const struct spvd_module *module,
                                 const struct spvd_resource *resource, uint32_t read_only)
{
    if (spvd_find_decoration(module, resource->row.id, SPVD_NO_MEMBER, SpvDecorationNonWritable,
                             NULL))
        return read_only;
    const bool is_in_doubt =
        spvd_find_decoration(module, resource->element_type, 0, SpvDecorationNonWritable, NULL);
    return read_only << 1 | (is_in_doubt ? read_only : 0);
}

static uint32_t kinds_of(const struct spvd_module *module, const struct spvd_resource *resource)
{
    if (spvd_def_op(module, resource->element_type) == SpvOpTypeSampledImage)
        return IS_COMBINED;
    switch (resource->row.type) {
    case SPVD_DESCRIPTOR_SAMPLER:
        return IS_SAMPLER;
    case SPVD_DESCRIPTOR_SAMPLED_IMAGE:
    case SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER:
        return IS_SAMPLED_IMAGE;
    case SPVD_DESCRIPTOR_INPUT_ATTACHMENT:
        return IS_READ_ONLY_IMAGE | IS_READ_ONLY_IMAGE << 1;
    case SPVD_DESCRIPTOR_STORAGE_IMAGE:
    case SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER:
        return with_writability(module, resource, IS_READ_ONLY_IMAGE);
    case SPVD_DESCRIPTOR_UNIFORM_BUFFER:
        return IS_UNIFORM_BUFFER;
    case SPVD_DESCRIPTOR_STORAGE_BUFFER:
        return with_writability(module, resource, IS_READ_ONLY_BUFFER);
    default:
        return resource->row.type == SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE ? IS_STRUCTURE
                                                                            : IS_TENSOR;
    }
}

static const char unrecognised[] = "such a descriptor cannot be recognised by its bytes";

static void take_mapping(const struct spvd_request *request, struct spvd_resource *resource,
                         const struct spvd_mapping *mapping)
{
    const uint32_t type = resource->row.type, class = spvd_descriptor_class(type);
    resource->row.is_mapped = 1;
    resource->path = type == SPVD_DESCRIPTOR_SAMPLER ? &mapping->sampler : &mapping->resource;
    resource->first_element = resource->row.binding - mapping->first_binding;
    if (type == SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER && !request->descriptor_sizes[class])
        resource->sampler_path = &mapping->sampler;
    const bool is_descriptor = resource->path->source != SPVD_FROM_PIPELINE &&
                               !spvd_is_data_source(resource->path->source);
    if (resource->path->source == SPVD_FROM_UNKNOWN ||
        (is_descriptor && (class == SPVD_DESCRIPTOR_CLASSES ||
                           !(request->descriptor_sizes[class] || resource->sampler_path))))
        resource->problem = unrecognised;
}

void spvd_resource_map(const struct spvd_analysis *analysis, struct spvd_resource *resource)
{
    const struct spvd_request *request = analysis->request;
    const uint32_t kinds = kinds_of(analysis->module, resource);
    bool is_needed = spvd_uses_heaps(request);
    uint32_t matches = 0;
    for (size_t i = 0; i < request->mapping_count; i++) {
        const struct spvd_mapping *mapping = &request->mappings[i];
        is_needed |= mapping->set == resource->row.set;
        if (mapping->set == resource->row.set && resource->row.binding >= mapping->first_binding &&
            resource->row.binding - mapping->first_binding < mapping->binding_count &&
            mapping->resource_mask & kinds && matches++ == 0)
            take_mapping(request, resource, mapping);
    }
    if (is_needed && matches != 1 && !resource->problem)
        resource->problem = "the variable has no mapping, or might have either of two";
}

void spvd_resource_map_to_heap(const struct spvd_analysis *analysis, struct spvd_resource *resource,
                               uint32_t heap)
{
    static const struct spvd_heap_path paths[] = { { .heap = SPVD_RESOURCE_HEAP },
                                                   { .heap = SPVD_SAMPLER_HEAP } };
    const uint32_t class = spvd_descriptor_class(resource->row.type);
    resource->row.is_mapped = 1;
    resource->path = &paths[heap];
    if (class == SPVD_DESCRIPTOR_CLASSES || !analysis->request->descriptor_sizes[class])
        resource->problem = unrecognised;
}

static bool block_reaches(struct spvd_analysis *analysis, spvd_id type, uint32_t start,
                          uint32_t limit)
{
    const struct spvd_extent extent =
        spvd_extent_of(analysis, (struct spvd_memory_object){ .type = type });
    return !extent.size || extent.length || start + extent.size > limit;
}

static bool path_reaches(const struct spvd_heap_path *path, uint32_t limit)
{
    return path && path->source > SPVD_FROM_HEAP && path->source <= SPVD_FROM_INDIRECT_ADDRESS &&
           path->data_offset >= limit;
}

bool spvd_reads_root_bytes(struct spvd_analysis *analysis, const struct spvd_resources *resources)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t limit = analysis->request->root_offset;
    bool reads = false;
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const spvd_id variable = module->variables.items[i];
        reads |= spvd_kind_of(module, variable) == SPVD_KIND_PUSH &&
                 block_reaches(analysis, spvd_variable_type(module, variable), 0, limit);
    }
    for (const struct spvd_resource *each = resources->items;
         each < resources->items + resources->count; each++)
        reads |= path_reaches(each->path, limit) || path_reaches(each->sampler_path, limit) ||
                 (each->path && each->path->source == SPVD_FROM_PUSH_DATA &&
                  block_reaches(analysis, each->element_type, each->path->data_offset, limit));
    return reads;
}
