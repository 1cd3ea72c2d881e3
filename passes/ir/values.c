/* Values whose making depends on a type. */
#include "passes/ir/builder.h"

spvd_id spvd_index_value(struct spvd_builder *b, spvd_id value)
{
    spvd_id type = spvd_type_of(b->module, value);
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

spvd_id spvd_select_typed(struct spvd_builder *b, spvd_id type, uint32_t count, spvd_id condition,
                          spvd_id yes, spvd_id no)
{
    if (count > 1 && b->module->version < SPVD_SPIRV_VERSION(1, 4)) {
        const spvd_id copies[] = { condition, condition, condition, condition };
        condition = spvd_put_value(b, b->out, SpvOpCompositeConstruct,
                                   spvd_type_vector(b, b->bool_type, count), copies, MIN(count, 4));
    }
    return spvd_value(b, SpvOpSelect, type, condition, yes, no);
}
