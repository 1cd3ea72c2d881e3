#include "passes/analysis/declarations.h"

#include <spvd/heaps.h>

#include "passes/analysis/heap_chains.h"
#include "passes/analysis/mappings.h"

#define CAPABILITY_DESCRIPTOR_HEAP 5128u
#define DESCRIPTOR_TENSOR 1000460000u

enum { VIEW_1D, VIEW_2D, VIEW_3D, VIEW_CUBE, VIEW_1D_ARRAY, VIEW_CUBE_ARRAY = 6 };

const uint32_t *spvd_image_type(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    if (spvd_inst_op(def) == SpvOpTypeSampledImage)
        def = spvd_def(module, def[2]);
    return spvd_inst_op(def) == SpvOpTypeImage ? def : NULL;
}

uint32_t spvd_view_type_of(const uint32_t *image)
{
    static const uint32_t view_types[][2] = {
        [SpvDim1D] = { VIEW_1D, VIEW_1D_ARRAY },
        [SpvDim2D] = { VIEW_2D, SPVD_VIEW_TYPE_2D_ARRAY },
        [SpvDim3D] = { VIEW_3D, VIEW_3D },
        [SpvDimCube] = { VIEW_CUBE, VIEW_CUBE_ARRAY },
    };
    const uint32_t dim = image[SPVD_IMAGE_DIM];
    return dim < ARRAY_LEN(view_types) ? view_types[dim][image[SPVD_IMAGE_ARRAYED] != 0]
                                       : SPVD_NO_VIEW_TYPE;
}

static void describe_image(const struct spvd_module *module, const uint32_t *image, bool combined,
                           struct spvd_variable *row)
{
    const uint32_t *texel = spvd_def(module, image[SPVD_IMAGE_SAMPLED_TYPE]);
    row->texel_kind = spvd_inst_op(texel) != SpvOpTypeInt ? SPVD_SCALAR_FLOAT
                      : texel[3]                          ? SPVD_SCALAR_SIGNED
                                                          : SPVD_SCALAR_UNSIGNED;
    uint32_t dim = image[SPVD_IMAGE_DIM];
    bool is_storage = image[SPVD_IMAGE_SAMPLED] == 2;
    row->multisampled = image[SPVD_IMAGE_MULTISAMPLED] != 0;
    row->view_type = spvd_view_type_of(image);
    if (dim == SpvDimBuffer)
        row->type = is_storage ? SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                               : SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    else if (dim == SpvDimSubpassData)
        row->type = SPVD_DESCRIPTOR_INPUT_ATTACHMENT;
    else if (combined)
        row->type = SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    else
        row->type = is_storage ? SPVD_DESCRIPTOR_STORAGE_IMAGE : SPVD_DESCRIPTOR_SAMPLED_IMAGE;
}

/* Returns false if it is no handle. */
static bool describe_handle(const struct spvd_module *module, spvd_id type,
                            struct spvd_variable *row)
{
    const uint32_t *def = spvd_def(module, type), *image = spvd_image_type(module, type);
    if (image)
        describe_image(module, image, image != def, row);
    else if (spvd_inst_op(def) == SpvOpTypeSampler)
        row->type = SPVD_DESCRIPTOR_SAMPLER;
    else if (spvd_inst_op(def) == SpvOpTypeAccelerationStructureKHR)
        row->type = SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE;
    else if (spvd_inst_op(def) == SPVD_OP_TYPE_TENSOR)
        row->type = DESCRIPTOR_TENSOR;
    else
        return false;
    return true;
}

static void count_elements(const struct spvd_module *module, struct spvd_resource *resource)
{
    struct spvd_variable *row = &resource->row;
    int64_t length = 0;
    if (row->arrayed && spvd_constant_value(module, resource->length, &length))
        row->count = (uint32_t)MIN((uint64_t)length, UINT32_MAX);
    else if (row->arrayed)
        row->count = UINT32_MAX;
    resource->length_is_specialized = resource->length && row->count == UINT32_MAX;
}

/* Returns false for a variable that no descriptor can back, such as an OpenGL uniform. */
static bool describe(const struct spvd_analysis *analysis, spvd_id id,
                     struct spvd_resource *resource)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_variable *row = &resource->row;
    *row = (struct spvd_variable){ .id = id, .count = 1, .view_type = SPVD_NO_VIEW_TYPE };
    spvd_id type = spvd_variable_type(module, id);
    const uint32_t *def = spvd_def(module, type);
    if (spvd_is_array(def)) {
        row->arrayed = 1;
        resource->length = spvd_inst_word(def, 3);
        type = def[2];
        def = spvd_def(module, type);
    }
    resource->element_type = type;
    if (spvd_is_array(def))
        resource->problem = "the variable is an array of arrays of descriptors";
    for (int depth = 0; spvd_is_array(def) && depth < 8; depth++) {
        type = def[2];
        def = spvd_def(module, type);
    }

    uint32_t storage_class = spvd_storage_class(module, spvd_type_of(module, id));
    if (storage_class == SpvStorageClassStorageBuffer ||
        spvd_info(module, type)->flags & SPVD_ID_BUFFER_BLOCK)
        row->type = SPVD_DESCRIPTOR_STORAGE_BUFFER;
    else if (storage_class == SpvStorageClassUniform)
        row->type = SPVD_DESCRIPTOR_UNIFORM_BUFFER;
    else if (!describe_handle(module, type, row))
        return false;

    if (!spvd_find_decoration(module, id, SPVD_NO_MEMBER, SpvDecorationDescriptorSet, &row->set) ||
        !spvd_find_decoration(module, id, SPVD_NO_MEMBER, SpvDecorationBinding, &row->binding))
        resource->problem = "the variable has no set or no binding";
    else if (row->set >= SPVD_MAX_SETS && !spvd_uses_heaps(analysis->request))
        resource->problem = "the variable's set number is above 31";

    count_elements(module, resource);
    spvd_resource_map(analysis, resource);
    return true;
}

/* Returns false if the chain stops short of a descriptor, or leads to plain data. */
static bool describe_chain(const struct spvd_analysis *analysis,
                           const struct spvd_heap_chain *chain, struct spvd_resource *resource)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t *def = spvd_def(module, chain->type);
    struct spvd_variable *row = &resource->row;
    *row = (struct spvd_variable){ .id = chain->variable,
                                   .set = SPVD_NO_SET,
                                   .binding = chain->heap,
                                   .arrayed = chain->index_word != 0,
                                   .count = 1,
                                   .view_type = SPVD_NO_VIEW_TYPE };
    if (spvd_inst_op(def) == SPVD_OP_TYPE_BUFFER)
        row->type = def[2] == SpvStorageClassUniform ? SPVD_DESCRIPTOR_UNIFORM_BUFFER
                                                     : SPVD_DESCRIPTOR_STORAGE_BUFFER;
    else if (!describe_handle(module, chain->type, row) && !chain->problem)
        return false;
    resource->element_type = chain->type;
    resource->length = chain->length;
    resource->problem = chain->problem;
    resource->heap_offset = chain->offset;
    resource->first_chain = chain->inst;
    resource->index_word = chain->index_word;
    count_elements(module, resource);
    spvd_resource_map_to_heap(analysis, resource, chain->heap);
    return true;
}

static void add_heap_chains(const struct spvd_analysis *analysis, struct spvd_resources *resources)
{
    const struct spvd_module *module = analysis->module;
    SPVD_LIST(struct spvd_resource) all = { resources->items, resources->count, resources->count };
    struct spvd_map by_hash = { 0 };
    struct spvd_heap_chain chain;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count) {
        if (!spvd_read_heap_chain(module, inst, &chain))
            continue;
        uint32_t *known = spvd_map_at(module->context, &by_hash, spvd_heap_chain_hash(&chain));
        if (!*known || !spvd_heap_chains_match(&chain, all.items[*known - 1].first_chain) ||
            all.items[*known - 1].index_word != chain.index_word) {
            struct spvd_resource resource = { .number = all.count };
            if (!describe_chain(analysis, &chain, &resource))
                continue;
            *SPVD_APPEND(module->context, all) = resource;
            *known = all.count;
        }
        *spvd_map_at(module->context, &resources->by_heap_chain, inst[2]) = *known;
    }
    resources->items = all.items;
    resources->count = all.count;
}

/* A pointer into a heap has no type, so its user may take it for another descriptor than its chain
 * names. The catalogue would then be asked for the wrong one. */
static void decline_other_types(const struct spvd_module *module, struct spvd_resources *resources)
{
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count) {
        const uint32_t op = spvd_inst_op(inst);
        const bool is_texel = op == SPVD_OP_UNTYPED_TEXEL_POINTER;
        if (op != SpvOpLoad && op != SpvOpCopyObject && op != SPVD_OP_BUFFER_POINTER && !is_texel)
            continue;
        const uint32_t number =
            spvd_map_get(&resources->by_heap_chain, spvd_inst_word(inst, is_texel ? 4 : 3));
        if (!number)
            continue;
        struct spvd_resource *resource = &resources->items[number - 1];
        const uint32_t *type = spvd_def(module, resource->element_type);
        if (op == SpvOpCopyObject)
            *spvd_map_at(module->context, &resources->by_heap_chain, inst[2]) = number;
        else if (op == SPVD_OP_BUFFER_POINTER ? spvd_inst_op(type) != SPVD_OP_TYPE_BUFFER ||
                                                    type[2] != spvd_storage_class(module, inst[1])
                                              : inst[is_texel ? 3 : 1] != resource->element_type)
            resource->problem =
                "a descriptor in a heap is used as another type than its chain names";
    }
}

void spvd_list_resources(const struct spvd_analysis *analysis, struct spvd_resources *resources)
{
    const struct spvd_module *module = analysis->module;
    uint32_t most = 0;
    for (uint32_t i = 0; i < module->variables.count; i++)
        most += spvd_kind_has_descriptor(spvd_kind_of(module, module->variables.items[i]));
    resources->items = SPVD_NEW(module->context, struct spvd_resource, most);
    for (uint32_t i = 0; i < module->variables.count; i++) {
        spvd_id id = module->variables.items[i];
        struct spvd_resource resource = { .number = resources->count };
        if (spvd_kind_has_descriptor(spvd_kind_of(module, id)) && describe(analysis, id, &resource))
            resources->items[resources->count++] = resource;
    }
    if (analysis->request->flags & SPVD_REQUEST_BOUND_HEAPS &&
        spvd_has_capability(module, CAPABILITY_DESCRIPTOR_HEAP)) {
        add_heap_chains(analysis, resources);
        decline_other_types(module, resources);
    }
}
