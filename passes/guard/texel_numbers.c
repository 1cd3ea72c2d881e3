#include "passes/guard/texel_numbers.h"

#include "passes/analysis/texels.h"
#include "passes/guard/handles.h"

static struct spvd_numbered_texel number_live_texel(struct spvd_guard *g,
                                                    const struct spvd_access *access)
{
    struct spvd_builder *b = g->b;
    struct spvd_texel texel = { .dimensions = 1, .coordinate = access->operand };
    spvd_texel_of(g->module, access, &texel);
    uint32_t sizes = texel.dimensions + texel.is_arrayed;
    spvd_require_capability(b, SpvCapabilityImageQuery);
    spvd_id image = spvd_image_here(g, access), number = spvd_u32(b, 0), is_inside = 0, is_last = 0;
    spvd_id type = spvd_type_vector(b, b->u32, sizes);
    spvd_id size = texel.has_levels ? spvd_value(b, SpvOpImageQuerySizeLod, type, image, number)
                                    : spvd_value(b, SpvOpImageQuerySize, type, image);
    for (uint32_t i = texel.dimensions + (texel.is_arrayed || texel.is_cube); i-- > 0;) {
        spvd_id side = i >= sizes ? spvd_u32(b, 1) : sizes > 1 ? spvd_extract(b, size, i) : size;
        if (texel.is_cube && i == texel.dimensions)
            side = spvd_math_k(b, SpvOpIMul, side, 6);
        spvd_id coordinate = spvd_index_component(b, texel.coordinate, i);
        is_inside = spvd_and(b, is_inside, spvd_test(b, SpvOpULessThan, coordinate, side));
        if (i < texel.dimensions)
            is_last =
                spvd_and(b, is_last,
                         spvd_test(b, SpvOpIEqual, spvd_math_k(b, SpvOpIAdd, coordinate, 1), side));
        number = spvd_math(b, SpvOpIAdd, spvd_math(b, SpvOpIMul, number, side), coordinate);
    }
    if (texel.sample) {
        spvd_id samples = spvd_value(b, SpvOpImageQuerySamples, b->u32, image);
        spvd_id sample = spvd_index_value(b, texel.sample);
        is_inside = spvd_and(b, is_inside, spvd_test(b, SpvOpULessThan, sample, samples));
        number = spvd_math(b, SpvOpIAdd, spvd_math(b, SpvOpIMul, number, samples), sample);
    }
    return (struct spvd_numbered_texel){ spvd_select(b, is_inside, number, spvd_u32(b, UINT32_MAX)),
                                         is_last };
}

struct spvd_numbered_texel spvd_number_texel(struct spvd_guard *g, const struct spvd_access *access,
                                             spvd_id is_live)
{
    struct spvd_builder *b = g->b;
    struct spvd_if asks = spvd_if_begin(b, is_live, 0);
    struct spvd_numbered_texel texel = number_live_texel(g, access);
    spvd_if_end(b, &asks);
    texel.number = spvd_if_phi(b, &asks, 0, b->u32, texel.number, spvd_u32(b, UINT32_MAX));
    texel.is_last = spvd_if_phi(b, &asks, 0, b->bool_type, texel.is_last,
                                spvd_constant(b, SpvOpConstantFalse, b->bool_type));
    return texel;
}
