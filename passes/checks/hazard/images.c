#include "passes/checks/hazard/images.h"

#include "passes/analysis/texels.h"
#include "passes/guard/handles.h"
#include "passes/guard/texel_numbers.h"
#include "passes/runtime/places.h"

/* What a sampling instruction takes after its coordinate. */
struct sampling {
    uint32_t operands_word;
    bool projects, gathers;
};

/* Both ranges have the same four forms twice: with a reference in the third and fourth. */
static bool read_sampling(uint32_t op, struct sampling *out)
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

const uint32_t *spvd_image_touched(const struct spvd_module *module,
                                   const struct spvd_access *access)
{
    const uint32_t *inst = access->inst;
    struct sampling sampling;
    if (access->kind != SPVD_ACCESS_ATOMIC && !spvd_op_names_texel(spvd_inst_op(inst)) &&
        !read_sampling(spvd_inst_op(inst), &sampling))
        return NULL;
    const struct spvd_resource *resource = access->origin->resource;
    if ((resource && resource->row.type == SPVD_DESCRIPTOR_SAMPLER) ||
        access->origin->descriptor % 2 == SPVD_PART_SAMPLER)
        return NULL;
    const uint32_t *image = spvd_image_type(module, spvd_type_of(module, inst[access->word]));
    return image ? image : spvd_image_type(module, access->origin->object.type);
}

static spvd_id is_live(struct spvd_guard *g, const struct spvd_descriptor *descriptor)
{
    spvd_id state = spvd_load_place(g->rt, descriptor->fields[SPVD_FIELD_SLOT]).state;
    spvd_id fits = spvd_fits_state(g->b, spvd_u32(g->b, 1), state);
    return spvd_and(g->b, fits, spvd_names_descriptor(g, descriptor));
}

static spvd_id layer_of_texel(struct spvd_builder *b, const struct spvd_texel *texel)
{
    if (!texel->is_arrayed && !texel->is_cube && texel->dimensions < 3)
        return spvd_u32(b, 0);
    spvd_id layer = spvd_index_component(b, texel->coordinate, MIN(texel->dimensions, 2));
    return spvd_min(b, layer, spvd_u32(b, SPVD_ANY_LAYER));
}

static spvd_id flag_if(struct spvd_builder *b, spvd_id word, spvd_id condition, uint32_t flag)
{
    return spvd_select(b, condition, spvd_math_k(b, SpvOpBitwiseOr, word, flag), word);
}

static struct spvd_image_touch locate_texel(struct spvd_guard *g, const struct spvd_access *access,
                                            const struct spvd_descriptor *descriptor,
                                            const struct spvd_texel *texel)
{
    struct spvd_builder *b = g->b;
    const struct spvd_numbered_texel numbered =
        spvd_number_texel(g, access, is_live(g, descriptor));
    struct spvd_image_touch touch = { .form = SPVD_FORM_TEXEL, .number = numbered.number };
    touch.is_inside = spvd_test_k(b, SpvOpINotEqual, numbered.number, UINT32_MAX);
    touch.layer = layer_of_texel(b, texel);
    spvd_id at = spvd_index_component(b, texel->coordinate, 0);
    if (texel->dimensions > 1) {
        spvd_id row = spvd_index_component(b, texel->coordinate, 1);
        at = spvd_math(b, SpvOpBitwiseOr, at,
                       spvd_math_k(b, SpvOpShiftLeftLogical, row, SPVD_DETAIL_ROW_SHIFT));
    }
    spvd_id any = texel->dimensions == 3 ? spvd_math(b, SpvOpBitwiseOr, at, touch.layer) : at;
    at = flag_if(b, at, spvd_test_k(b, SpvOpIEqual, any, 0), SPVD_DETAIL_IS_FIRST);
    touch.detail = flag_if(b, at, numbered.is_last, SPVD_DETAIL_IS_LAST);
    return touch;
}

static bool is_first_level(const struct spvd_module *module, const struct spvd_texel *texel)
{
    int64_t level = 0;
    return (!texel->level || spvd_constant_value(module, texel->level, &level)) && level == 0;
}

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

/* The driver says which level it reads. A quad agrees on whether a fixed descriptor is live. */
static spvd_id query_level(struct spvd_guard *g, const struct spvd_access *access,
                           const struct spvd_descriptor *descriptor)
{
    struct spvd_builder *b = g->b;
    spvd_id single = spvd_type(b, SpvOpTypeFloat, 32, 0);
    spvd_require_capability(b, SpvCapabilityImageQuery);
    struct spvd_if asks = spvd_if_begin(b, is_live(g, descriptor), 0);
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
                               const struct spvd_descriptor *descriptor, struct sampling sampling)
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
               ? query_level(g, access, descriptor)
               : spvd_u32(b, SPVD_ANY_LEVEL);
}

static struct spvd_image_touch locate_sample(struct spvd_guard *g, const struct spvd_access *access,
                                             const struct spvd_descriptor *descriptor,
                                             struct sampling sampling)
{
    struct spvd_builder *b = g->b;
    const uint32_t *image = spvd_image_touched(g->module, access);
    const uint32_t dim = image[SPVD_IMAGE_DIM];
    spvd_id zero = spvd_u32(b, 0);
    struct spvd_image_touch touch = { .form = SPVD_FORM_LEVEL, .number = zero, .layer = zero };
    touch.detail = level_of_sample(g, access, descriptor, sampling);
    if (dim == SpvDimCube)
        touch.detail = spvd_math_k(b, SpvOpBitwiseOr, touch.detail, SPVD_DETAIL_IS_CUBE);
    if (image[SPVD_IMAGE_ARRAYED]) {
        uint32_t axis = dim == SpvDimCube ? 3 : dim == SpvDim1D ? 1 : 2;
        touch.layer = whole_or(b, float_at(g, access->inst[4], axis), 0.49, SPVD_ANY_LAYER);
    }
    return touch;
}

struct spvd_image_touch spvd_locate_in_image(struct spvd_guard *g, const struct spvd_access *access,
                                             const struct spvd_descriptor *descriptor)
{
    struct spvd_builder *b = g->b;
    struct sampling sampling;
    struct spvd_texel texel;
    if (read_sampling(spvd_inst_op(access->inst), &sampling))
        return locate_sample(g, access, descriptor, sampling);
    spvd_id zero = spvd_u32(b, 0);
    struct spvd_image_touch touch = { .form = SPVD_FORM_LEVEL, .number = zero, .detail = zero };
    touch.layer = spvd_u32(b, SPVD_ANY_LAYER);
    if (!spvd_texel_of(g->module, access, &texel) || texel.problem)
        return touch;
    if (is_first_level(g->module, &texel) && !texel.offset && !spvd_why_no_query(g, access))
        return locate_texel(g, access, descriptor, &texel);
    if (texel.level)
        touch.detail =
            spvd_min(b, spvd_index_value(b, texel.level), spvd_u32(b, SPVD_ANY_LEVEL - 1));
    touch.layer = layer_of_texel(b, &texel);
    return touch;
}
