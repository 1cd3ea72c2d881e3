/* Values whose making depends on a type. */
#include "passes/ir/builder.h"

static spvd_id as_index(struct spvd_builder *b, spvd_id value, spvd_id type)
{
    if (type == b->u32)
        return value;
    uint32_t width = spvd_inst_word(spvd_def(b->module, type), 2);
    if (width != 64)
        return spvd_value(b, width == 32 ? SpvOpBitcast : SpvOpSConvert, b->u32, value);

    spvd_id pair = spvd_value(b, SpvOpBitcast, b->uvec2, value);
    spvd_id low = spvd_extract(b, pair, 0);
    spvd_id high = spvd_extract(b, pair, 1);
    spvd_id is_negative = spvd_test_k(b, SpvOpSLessThan, high, 0);
    spvd_id all_ones = spvd_u32(b, UINT32_MAX);
    spvd_id positive = spvd_select(b, spvd_test_k(b, SpvOpIEqual, high, 0), low, all_ones);
    spvd_id sign = spvd_math_k(b, SpvOpShiftRightArithmetic, low, 31);
    spvd_id fits = spvd_test(b, SpvOpIEqual, high, sign);
    spvd_id negative = spvd_select(b, fits, low, spvd_u32(b, (uint32_t)INT32_MIN));
    return spvd_select(b, is_negative, negative, positive);
}

spvd_id spvd_index_value(struct spvd_builder *b, spvd_id value)
{
    return as_index(b, value, spvd_type_of(b->module, value));
}

spvd_id spvd_length_value(struct spvd_builder *b, spvd_id length)
{
    return spvd_scalar_bits(b->module, spvd_type_of(b->module, length)) < 32
               ? spvd_value(b, SpvOpUConvert, b->u32, length)
               : spvd_index_value(b, length);
}

struct spvd_scalar spvd_component(struct spvd_builder *b, spvd_id value, uint32_t index)
{
    uint32_t count;
    spvd_id type = spvd_scalar_of(b->module, spvd_type_of(b->module, value), &count)[1];
    if (count > 1)
        value = spvd_value(b, SpvOpCompositeExtract, type, value, index);
    return (struct spvd_scalar){ value, type, spvd_scalar_bits(b->module, type) };
}

spvd_id spvd_index_component(struct spvd_builder *b, spvd_id value, uint32_t index)
{
    struct spvd_scalar scalar = spvd_component(b, value, index);
    return as_index(b, scalar.id, scalar.type);
}

struct spvd_scalar spvd_float_component(struct spvd_builder *b, spvd_id value, spvd_id type,
                                        uint32_t index)
{
    uint32_t count;
    struct spvd_scalar scalar = { value, spvd_scalar_of(b->module, type, &count)[1],
                                  spvd_scalar_bits(b->module, type) };
    /* As a whole, since a type that may only be stored cannot be taken apart. */
    if (scalar.bits < 32) {
        scalar.type = spvd_type(b, SpvOpTypeFloat, scalar.bits = 32, 0);
        scalar.id = spvd_value(b, SpvOpFConvert, spvd_type_vector(b, scalar.type, count), value);
    }
    if (count > 1)
        scalar.id = spvd_value(b, SpvOpCompositeExtract, scalar.type, scalar.id, index);
    return scalar;
}

spvd_id spvd_float(struct spvd_builder *b, struct spvd_scalar like, double value)
{
    float single = (float)value;
    uint32_t word;
    uint64_t pair;
    memcpy(&word, &single, sizeof(word));
    memcpy(&pair, &value, sizeof(pair));
    return spvd_number(b, like.type, like.bits == 64 ? pair : word);
}

spvd_id spvd_zero(struct spvd_builder *b, spvd_id type)
{
    const uint32_t *def = spvd_def(b->module, type);
    uint32_t op = spvd_inst_op(def);
    if (op != SPVD_OP_TYPE_MATRIX_KHR && op != SpvOpTypeCooperativeMatrixNV)
        return spvd_constant(b, SpvOpConstantNull, type);
    /* The form that compilers emit, and so the one that drivers have met. */
    spvd_id element = spvd_constant(b, SpvOpConstantNull, def[2]);
    return spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpConstantComposite, type,
                          &element, 1);
}

bool spvd_can_select(const struct spvd_module *module, spvd_id type, uint32_t *count)
{
    uint32_t op = spvd_inst_op(spvd_scalar_of(module, type, count));
    return (op == SpvOpTypeInt || op == SpvOpTypeFloat || op == SpvOpTypeBool) && *count <= 4;
}

spvd_id spvd_select_typed(struct spvd_builder *b, spvd_id result, spvd_id type, uint32_t count,
                          spvd_id condition, spvd_id yes, spvd_id no)
{
    if (count > 1 && b->module->version < SPVD_SPIRV_VERSION(1, 4)) {
        const spvd_id copies[] = { condition, condition, condition, condition };
        condition = spvd_put_value(b, b->out, SpvOpCompositeConstruct,
                                   spvd_type_vector(b, b->bool_type, count), copies, MIN(count, 4));
    }
    result = result ? result : spvd_new_id(b);
    spvd_emit(b, SpvOpSelect, type, result, condition, yes, no);
    return result;
}

spvd_id spvd_wide_type(struct spvd_builder *b, spvd_id type)
{
    uint32_t count;
    const uint32_t *scalar = spvd_scalar_of(b->module, type, &count);
    bool is_int = spvd_inst_op(scalar) == SpvOpTypeInt;
    spvd_id wide = spvd_type(b, is_int ? SpvOpTypeInt : SpvOpTypeFloat, 32, is_int ? scalar[3] : 0);
    return spvd_type_vector(b, wide, count);
}

spvd_id spvd_convert(struct spvd_builder *b, spvd_id result, spvd_id type, spvd_id value,
                     spvd_id like)
{
    uint32_t count;
    const uint32_t *scalar = spvd_scalar_of(b->module, like, &count);
    uint32_t op = spvd_inst_op(scalar) != SpvOpTypeInt ? SpvOpFConvert
                  : scalar[3]                          ? SpvOpSConvert
                                                       : SpvOpUConvert;
    result = result ? result : spvd_new_id(b);
    spvd_emit(b, op, type, result, value);
    return result;
}

static bool is_storage_only(const struct spvd_module *module, spvd_id type)
{
    return spvd_info(module, type)->flags & SPVD_ID_STORAGE_ONLY;
}

bool spvd_has_address_bits(const struct spvd_module *module, spvd_id type)
{
    return module->has_int64 || !is_storage_only(module, type);
}

spvd_id spvd_address_bits(struct spvd_builder *b, spvd_id pointer, spvd_id type)
{
    if (is_storage_only(b->module, type))
        pointer = spvd_value(b, SpvOpConvertPtrToU, spvd_type(b, SpvOpTypeInt, 64, 0), pointer);
    return spvd_value(b, SpvOpBitcast, b->uvec2, pointer);
}

spvd_id spvd_address_from_bits(struct spvd_builder *b, spvd_id type, spvd_id bits)
{
    if (!is_storage_only(b->module, type))
        return spvd_value(b, SpvOpBitcast, type, bits);
    spvd_id whole = spvd_value(b, SpvOpBitcast, spvd_type(b, SpvOpTypeInt, 64, 0), bits);
    return spvd_value(b, SpvOpConvertUToPtr, type, whole);
}

spvd_id spvd_add_bytes(struct spvd_builder *b, spvd_id left, spvd_id right, uint32_t ceiling)
{
    if (!left)
        return right;
    spvd_id room = spvd_math(b, SpvOpISub, spvd_u32(b, ceiling), right);
    return spvd_math(b, SpvOpIAdd, spvd_min(b, left, room), right);
}

spvd_id spvd_scale_bytes(struct spvd_builder *b, spvd_id count, uint32_t stride, uint32_t ceiling)
{
    spvd_id most = spvd_min(b, count, spvd_u32(b, ceiling / MAX(stride, 1)));
    return stride == 1 ? most : spvd_math_k(b, SpvOpIMul, most, stride);
}

spvd_id spvd_multiply_bytes(struct spvd_builder *b, spvd_id left, spvd_id right)
{
    spvd_id high;
    spvd_id low = spvd_wide_math(b, SpvOpUMulExtended, left, right, &high);
    spvd_id most = spvd_u32(b, SPVD_MOST_BYTES);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, high, 0), spvd_min(b, low, most), most);
}

spvd_id spvd_constant_by_bit(struct spvd_builder *b, spvd_id which, const uint32_t *words,
                             uint32_t count)
{
    spvd_id value = 0;
    for (uint32_t i = 0, done = 0; i < count; i++) {
        uint32_t equal = 0;
        for (uint32_t k = i; !(done >> i & 1) && k < count; k++)
            equal |= (uint32_t)(words[k] == words[i]) << k;
        done |= equal;
        if (!value) {
            value = spvd_u32(b, words[i]);
        } else if (equal) {
            spvd_id is_other =
                spvd_test_k(b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, which, equal), 0);
            value = spvd_select(b, is_other, value, spvd_u32(b, words[i]));
        }
    }
    return value;
}
