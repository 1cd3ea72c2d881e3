#include "passes/guard/handles.h"

#include "passes/analysis/uniform.h"

#define MAX_HANDLE_DEPTH 8

static spvd_id copy_handle(struct spvd_guard *g, spvd_id handle, int depth)
{
    const struct spvd_module *module = g->module;
    const uint32_t *def = spvd_def(module, handle);
    uint32_t op = spvd_inst_op(def);
    bool is_load = op == SpvOpLoad && spvd_kind_of(module, def[3]) == SPVD_KIND_HANDLE_POINTER;
    bool forwards = op == SpvOpSampledImage || op == SpvOpImage || op == SpvOpCopyObject;
    if (depth == MAX_HANDLE_DEPTH || !(is_load || forwards))
        return handle;
    spvd_id first = forwards ? copy_handle(g, def[3], depth + 1) : def[3];
    spvd_id sampler = op == SpvOpSampledImage ? copy_handle(g, def[4], depth + 1) : 0;
    spvd_id id = spvd_new_id(g->b);
    uint32_t *copy = spvd_emit_copy(g->b, def);
    copy[2] = id;
    copy[3] = first;
    if (sampler)
        copy[4] = sampler;
    spvd_inherit(g->b, id, handle);
    return id;
}

spvd_id spvd_handle_here(struct spvd_guard *g, spvd_id handle)
{
    return copy_handle(g, handle, 0);
}

bool spvd_is_non_uniform(const struct spvd_module *module, const struct spvd_access *access)
{
    const uint32_t *texel_pointer = access->origin->texel_pointer;
    return (spvd_info(module, access->inst[access->word])->flags |
            spvd_info(module, texel_pointer ? texel_pointer[3] : 0)->flags) &
           SPVD_ID_NON_UNIFORM;
}

/* lavapipe aborts on a query of an image whose index it cannot see to be uniform, though it can
 * access that image. NonUniform on the query cures that. */
static bool query_needs_non_uniform(struct spvd_guard *g, const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    if (!origin->index && origin->kind != SPVD_ORIGIN_DYNAMIC)
        return false;
    return origin->index ? !spvd_is_plainly_uniform(g->analysis, origin->index)
                         : !spvd_indexes_uniformly(
                               g->analysis, spvd_type_of(g->module, access->inst[access->word]));
}

/* It takes Vulkan 1.2 or descriptor indexing, but no feature. */
static bool may_add_non_uniform(const struct spvd_module *module)
{
    return module->version >= SPVD_SPIRV_VERSION(1, 5) ||
           spvd_find_extension(module, "SPV_EXT_descriptor_indexing");
}

const char *spvd_why_no_query(struct spvd_guard *g, const struct spvd_access *access)
{
    if (spvd_is_non_uniform(g->module, access) || !query_needs_non_uniform(g, access) ||
        may_add_non_uniform(g->module))
        return NULL;
    return "to ask this element of an array for its size takes SPIR-V 1.5 or descriptor indexing";
}

spvd_id spvd_image_here(struct spvd_guard *g, const struct spvd_access *access)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    spvd_id operand = access->inst[access->word];
    bool is_handle = spvd_kind_of(module, operand) == SPVD_KIND_HANDLE;
    spvd_id type = is_handle ? spvd_type_of(module, operand) : access->origin->object.type;
    spvd_id image = is_handle ? spvd_handle_here(g, operand)
                              : spvd_value(b, SpvOpLoad, type, access->origin->texel_pointer[3]);
    if (spvd_is_non_uniform(module, access) ? is_handle : !query_needs_non_uniform(g, access))
        return image;
    /* The id may be the module's own, or have the decoration already. */
    if (is_handle)
        image = spvd_value(b, SpvOpCopyObject, type, image);
    spvd_require_capability(b, SpvCapabilityShaderNonUniform);
    spvd_decorate(b, image, SpvDecorationNonUniform);
    return image;
}
