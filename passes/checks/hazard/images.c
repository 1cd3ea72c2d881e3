#include "passes/checks/hazard/images.h"

#include "passes/guard/handles.h"
#include "passes/guard/samples.h"
#include "passes/guard/texel_numbers.h"
#include "passes/runtime/places.h"

static spvd_id is_live(struct spvd_guard *g, const struct spvd_descriptor *descriptor)
{
    spvd_id state = spvd_load_place(g->rt, descriptor->fields[SPVD_FIELD_SLOT]).state;
    spvd_id fits = spvd_fits_state(g->b, spvd_u32(g->b, 1), state);
    return spvd_and(g->b, fits, spvd_names_descriptor(g, descriptor));
}

static spvd_id layer_of_texel(struct spvd_builder *b, const struct spvd_texel *texel)
{
    spvd_id layer = spvd_layer_of_texel(b, texel);
    return layer == spvd_u32(b, 0) ? layer : spvd_min(b, layer, spvd_u32(b, SPVD_ANY_LAYER));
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

struct spvd_image_touch spvd_locate_in_image(struct spvd_guard *g, const struct spvd_access *access,
                                             const struct spvd_descriptor *descriptor)
{
    struct spvd_builder *b = g->b;
    struct spvd_sampling sampling;
    struct spvd_texel texel;
    spvd_id zero = spvd_u32(b, 0);
    struct spvd_image_touch touch = { .form = SPVD_FORM_LEVEL, .number = zero, .detail = zero };
    if (spvd_read_sampling(spvd_inst_op(access->inst), &sampling)) {
        const struct spvd_sampled at =
            spvd_locate_sample(g, access, sampling, is_live(g, descriptor));
        touch.detail = at.level;
        touch.layer = at.layer;
        return touch;
    }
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
