#include "passes/analysis/touched.h"

#include "passes/analysis/demand.h"
#include "passes/analysis/scalars.h"

/* An untyped pointer may be read as any type. */
struct spvd_memory_object spvd_object_accessed(const struct spvd_module *module,
                                               const struct spvd_access *access)
{
    const uint32_t *inst = access->inst;
    uint32_t op = spvd_inst_op(inst);
    spvd_id type = spvd_pointee(module, spvd_type_of(module, inst[access->word]));
    if (!type)
        type = op == SpvOpCopyMemory    ? spvd_copied_type(module, inst)
               : op == SpvOpStore       ? spvd_type_of(module, inst[2])
               : op == SpvOpAtomicStore ? spvd_type_of(module, inst[4])
                                        : inst[1];
    return type == access->origin->object.type ? access->origin->object
                                               : (struct spvd_memory_object){ .type = type };
}

/* Compilers load a whole vector or struct for a part of it, and drivers leave out the rest. */
static uint64_t scalars_touched(struct spvd_analysis *analysis, const uint32_t *inst)
{
    if (spvd_inst_op(inst) != SpvOpLoad || spvd_scalars_of(analysis, inst[2]) < 2)
        return UINT64_MAX;
    uint64_t used = spvd_value_demands(analysis, SPVD_DEMAND_KEPT)[inst[2]].maybe;
    return used ? used : UINT64_MAX;
}

const char *spvd_runs_of_access(struct spvd_analysis *analysis, const struct spvd_access *access,
                                bool has_layout, struct spvd_runs *out)
{
    const uint32_t *inst = access->inst;
    if (spvd_op_info(spvd_inst_op(inst))->flags & SPVD_OP_COOPERATIVE)
        return "which invocation touches which element is not known";
    if (spvd_inst_op(inst) == SpvOpCopyMemorySized ||
        !spvd_runs_of(analysis, spvd_object_accessed(analysis->module, access), has_layout,
                      scalars_touched(analysis, inst), out))
        return "it touches too many scalars at once, or too many apart";
    return NULL;
}

/* Both ranges have the same four forms twice: with a reference in the third and fourth. */
bool spvd_read_sampling(uint32_t op, struct spvd_sampling *out)
{
    if (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather)
        op -= SpvOpImageSparseSampleImplicitLod - SpvOpImageSampleImplicitLod;
    if (op < SpvOpImageSampleImplicitLod || op > SpvOpImageDrefGather || op == SpvOpImageFetch)
        return false;
    const uint32_t form = op - SpvOpImageSampleImplicitLod;
    out->gathers = op >= SpvOpImageGather;
    out->projects = !out->gathers && form >= 4;
    out->operands_word = out->gathers || form % 4 >= 2 ? 6 : 5;
    return true;
}

bool spvd_origin_is_sampler(const struct spvd_origin *origin)
{
    return (origin->resource && origin->resource->row.type == SPVD_DESCRIPTOR_SAMPLER) ||
           origin->descriptor % 2 == SPVD_PART_SAMPLER;
}

/* Whether its bytes lie in a set, in push data or in a shader record. */
static bool is_inline(const struct spvd_resource *resource)
{
    const uint32_t source = resource->path ? resource->path->source : SPVD_FROM_HEAP;
    return resource->row.type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK ||
           source == SPVD_FROM_PUSH_DATA || source == SPVD_FROM_RECORD_DATA;
}

const uint32_t *spvd_image_touched(const struct spvd_module *module,
                                   const struct spvd_access *access)
{
    const uint32_t *inst = access->inst;
    struct spvd_sampling sampling;
    if (access->kind != SPVD_ACCESS_ATOMIC && !spvd_op_names_texel(spvd_inst_op(inst)) &&
        !spvd_read_sampling(spvd_inst_op(inst), &sampling))
        return NULL;
    if (spvd_origin_is_sampler(access->origin))
        return NULL;
    const uint32_t *image = spvd_image_type(module, spvd_type_of(module, inst[access->word]));
    return image ? image : spvd_image_type(module, access->origin->object.type);
}

bool spvd_touches_memory(const struct spvd_module *module, const struct spvd_access *access)
{
    const struct spvd_resource *resource = access->origin->resource;
    if (spvd_access_has_handle(module, access))
        return spvd_image_touched(module, access);
    return access->footprint != SPVD_FOOTPRINT_DESCRIPTOR && !(resource && is_inline(resource));
}
