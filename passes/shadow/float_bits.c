#include "passes/shadow/float_bits.h"

spvd_id spvd_float_type_of(const struct spvd_module *module, spvd_id value)
{
    spvd_id type = spvd_type_of(module, value);
    /* A conversion with a rounding mode may only be stored. */
    bool is_rounded =
        spvd_def_op(module, value) == SpvOpFConvert &&
        spvd_find_decoration(module, value, SPVD_NO_MEMBER, SpvDecorationFPRoundingMode, NULL);
    return is_rounded || spvd_info(module, type)->flags & SPVD_ID_STORAGE_ONLY
               ? 0
               : spvd_float_type_in(module, type);
}

spvd_id spvd_float_at(struct spvd_builder *b, spvd_id value, spvd_id like, uint32_t index)
{
    const uint32_t *type = spvd_def(b->module, spvd_type_of(b->module, like));
    uint32_t rows;
    if (spvd_inst_op(type) == SpvOpTypeVector)
        return spvd_value(b, SpvOpCompositeExtract, type[2], value, index);
    if (spvd_inst_op(type) != SpvOpTypeMatrix)
        return value;
    spvd_id scalar = spvd_scalar_of(b->module, type[2], &rows)[1];
    return spvd_value(b, SpvOpCompositeExtract, scalar, value, index / rows, index % rows);
}

spvd_id spvd_floats_joined(struct spvd_builder *b, const spvd_id *scalars, spvd_id like)
{
    const uint32_t *type = spvd_def(b->module, spvd_type_of(b->module, like));
    spvd_id columns[4];
    uint32_t rows;
    if (spvd_inst_op(type) == SpvOpTypeFloat)
        return scalars[0];
    if (spvd_inst_op(type) == SpvOpTypeMatrix) {
        spvd_scalar_of(b->module, type[2], &rows);
        for (size_t i = 0; i < type[3]; i++)
            columns[i] = spvd_put_value(b, b->out, SpvOpCompositeConstruct, type[2],
                                        scalars + i * rows, rows);
        scalars = columns;
    }
    return spvd_put_value(b, b->out, SpvOpCompositeConstruct, type[1], scalars, type[3]);
}

spvd_id spvd_half_magnitude(struct spvd_builder *b, spvd_id word)
{
    return spvd_math_k(b, SpvOpIAdd, spvd_math_k(b, SpvOpBitwiseAnd, word, 0x7fff),
                       SPVD_INFINITE_MAGNITUDE - 0x7c00);
}

spvd_id spvd_bits_of_pair(struct spvd_builder *b, spvd_id type, spvd_id low, spvd_id high)
{
    return spvd_value(
        b, SpvOpBitcast, b->u32,
        spvd_value(b, SpvOpCompositeConstruct, spvd_type_vector(b, type, 2), low, high));
}

spvd_id spvd_magnitude(struct spvd_builder *b, spvd_id scalar, spvd_id type)
{
    const uint32_t wider_exponent = 0x7ff00000 - SPVD_INFINITE_MAGNITUDE;
    uint32_t bits = spvd_scalar_bits(b->module, type);
    if (bits == 32)
        return spvd_math_k(b, SpvOpBitwiseAnd, spvd_value(b, SpvOpBitcast, b->u32, scalar),
                           INT32_MAX);
    /* As a pair, which needs no 16-bit integer. A driver may undo a narrowing that is widened. */
    if (bits < 32)
        return spvd_half_magnitude(b, spvd_bits_of_pair(b, type, scalar, scalar));
    /* Arithmetic gives only quiet NaNs, which differ from infinity in their high word. */
    spvd_id high = spvd_extract(b, spvd_value(b, SpvOpBitcast, b->uvec2, scalar), 1);
    high = spvd_math_k(b, SpvOpBitwiseAnd, high, INT32_MAX);
    return spvd_math_k(b, SpvOpISub,
                       spvd_glsl(b, GLSLstd450UMax, high, spvd_u32(b, wider_exponent)),
                       wider_exponent);
}

spvd_id spvd_magnitude_at(struct spvd_builder *b, spvd_id value, uint32_t index)
{
    return spvd_magnitude(b, spvd_float_at(b, value, value, index),
                          spvd_float_type_of(b->module, value));
}

spvd_id spvd_class_of(struct spvd_builder *b, spvd_id magnitude)
{
    _Static_assert(SPVD_NON_FINITE_INFINITY == 1 && SPVD_NON_FINITE_NAN == 2, "in this order");
    spvd_id near = spvd_value(b, SpvOpExtInst, b->u32, spvd_glsl_import(b), GLSLstd450UClamp,
                              magnitude, spvd_u32(b, SPVD_INFINITE_MAGNITUDE - 1),
                              spvd_u32(b, SPVD_INFINITE_MAGNITUDE + 1));
    return spvd_math_k(b, SpvOpShiftLeftLogical,
                       spvd_math_k(b, SpvOpISub, near, SPVD_INFINITE_MAGNITUDE - 1),
                       SPVD_SHADOW_WHAT_SHIFT);
}

spvd_id spvd_single_bits(struct spvd_builder *b, spvd_id scalar, spvd_id type)
{
    if (spvd_scalar_bits(b->module, type) != 32)
        scalar = spvd_value(b, SpvOpFConvert, spvd_type(b, SpvOpTypeFloat, 32, 0), scalar);
    return spvd_value(b, SpvOpBitcast, b->u32, scalar);
}
