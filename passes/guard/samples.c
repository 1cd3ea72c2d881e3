#include "passes/guard/samples.h"

#include "passes/guard/handles.h"

/* A NaN gives 0. */
static spvd_id to_index(struct spvd_builder *b, struct spvd_scalar number, uint32_t most)
{
    spvd_id least = spvd_float(b, number, 0), greatest = spvd_float(b, number, most);
    spvd_id within = spvd_value(b, SpvOpExtInst, number.type, spvd_glsl_import(b), GLSLstd450NClamp,
                                number.id, least, greatest);
    return spvd_min(b, spvd_value(b, SpvOpConvertFToU, b->u32, within), spvd_u32(b, most));
}

static struct spvd_scalar float_at(struct spvd_guard *g, spvd_id value, uint32_t index)
{
    return spvd_float_component(g->b, value, spvd_type_of(g->module, value), index);
}

static spvd_id rounded(struct spvd_builder *b, struct spvd_scalar number)
{
    return spvd_value(b, SpvOpExtInst, number.type, spvd_glsl_import(b), GLSLstd450RoundEven,
                      number.id);
}

/* Between two levels the sampler chooses, and so may it halfway between two layers. */
static spvd_id whole_or(struct spvd_builder *b, struct spvd_scalar number, double tolerance,
                        uint32_t otherwise)
{
    struct spvd_scalar whole = number;
    whole.id = rounded(b, number);
    spvd_id off = spvd_value(b, SpvOpFSub, number.type, number.id, whole.id);
    off = spvd_value(b, SpvOpExtInst, number.type, spvd_glsl_import(b), GLSLstd450FAbs, off);
    spvd_id is_near = spvd_test(b, SpvOpFOrdLessThanEqual, off, spvd_float(b, number, tolerance));
    spvd_id index = to_index(b, whole, otherwise);
    return spvd_select(b, is_near, index, spvd_u32(b, otherwise));
}

/* The driver says which level it reads. A quad agrees on may_ask, since the descriptor is fixed. */
static spvd_id query_level(struct spvd_guard *g, const struct spvd_access *access, spvd_id may_ask)
{
    struct spvd_builder *b = g->b;
    spvd_id single = spvd_type(b, SpvOpTypeFloat, 32, 0);
    spvd_require_capability(b, SpvCapabilityImageQuery);
    struct spvd_if asks = spvd_if_begin(b, may_ask, 0);
    spvd_id image = spvd_handle_here(g, access->inst[3]);
    spvd_id levels =
        spvd_value(b, SpvOpImageQueryLod, spvd_type_vector(b, single, 2), image, access->inst[4]);
    const struct spvd_scalar accessed = { spvd_value(b, SpvOpCompositeExtract, single, levels, 0),
                                          single, 32 };
    spvd_id level = to_index(b, accessed, SPVD_ANY_LEVEL);
    spvd_if_end(b, &asks);
    return spvd_if_phi(b, &asks, 0, b->u32, level, spvd_u32(b, SPVD_ANY_LEVEL));
}

static bool can_query_level(struct spvd_guard *g, const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    const struct spvd_entry_point *entry = spvd_lone_entry(g->analysis);
    return entry && entry->model == SpvExecutionModelFragment &&
           spvd_op_info(spvd_inst_op(access->inst))->flags & SPVD_OP_IMPLICIT_LOD &&
           origin->kind == SPVD_ORIGIN_RESOURCE && !origin->index &&
           origin->resource->row.type == SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER &&
           spvd_scalar_bits(g->module, spvd_type_of(g->module, access->inst[4])) == 32;
}

static spvd_id level_of_sample(struct spvd_guard *g, const struct spvd_access *access,
                               spvd_id may_ask, struct spvd_sampling sampling)
{
    struct spvd_builder *b = g->b;
    const uint32_t operands = spvd_inst_word(access->inst, sampling.operands_word);
    const uint32_t choosers = SpvImageOperandsBiasMask | SpvImageOperandsLodMask |
                              SpvImageOperandsGradMask | SpvImageOperandsMinLodMask;
    if (sampling.gathers)
        return spvd_u32(b, operands & choosers ? SPVD_ANY_LEVEL : 0);
    if ((operands & choosers) == SpvImageOperandsLodMask) {
        spvd_id lod = spvd_inst_word(access->inst, sampling.operands_word + 1);
        return spvd_math_k(b, SpvOpBitwiseOr, whole_or(b, float_at(g, lod, 0), 0, SPVD_ANY_LEVEL),
                           SPVD_DETAIL_IS_ASKED_FOR);
    }
    return !(operands & choosers) && !sampling.projects && can_query_level(g, access)
               ? query_level(g, access, may_ask)
               : spvd_u32(b, SPVD_ANY_LEVEL);
}

struct spvd_sampled spvd_locate_sample(struct spvd_guard *g, const struct spvd_access *access,
                                       struct spvd_sampling sampling, spvd_id may_ask)
{
    struct spvd_builder *b = g->b;
    const uint32_t *image = spvd_image_touched(g->module, access);
    const uint32_t dim = image[SPVD_IMAGE_DIM];
    struct spvd_sampled at = { .level = level_of_sample(g, access, may_ask, sampling) };
    if (dim == SpvDimCube)
        at.level = spvd_math_k(b, SpvOpBitwiseOr, at.level, SPVD_DETAIL_IS_CUBE);
    const uint32_t axis = dim == SpvDimCube ? 3 : dim == SpvDim1D ? 1 : 2;
    at.layer = image[SPVD_IMAGE_ARRAYED]
                   ? whole_or(b, float_at(g, access->inst[4], axis), 0.49, SPVD_ANY_LAYER)
                   : spvd_u32(b, 0);
    return at;
}

spvd_id spvd_layer_of_texel(struct spvd_builder *b, const struct spvd_texel *texel)
{
    if (!texel->is_arrayed && !texel->is_cube && texel->dimensions < 3)
        return spvd_u32(b, 0);
    return spvd_index_component(b, texel->coordinate, MIN(texel->dimensions, 2));
}
