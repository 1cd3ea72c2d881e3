#include "passes/runtime/written_buffers.h"

#define IS_ALIGNED 0x100u /* beside a size */

static spvd_id byte_in_buffer(struct spvd_builder *b, spvd_id view, spvd_id offset)
{
    return spvd_math(b, SpvOpIAdd, SPVD_VIEW_FIELD(b, view, first), offset);
}

/* A robust access past the range touches nothing, least of all what lies behind it. */
static spvd_id lies_in_range(struct spvd_builder *b, spvd_id view, spvd_id byte, uint32_t size)
{
    spvd_id end = SPVD_VIEW_FIELD(b, view, extent);
    spvd_id starts_inside = spvd_test(b, SpvOpULessThan, byte, end);
    return spvd_and(b, starts_inside,
                    spvd_test(b, SpvOpULessThanEqual, spvd_math_k(b, SpvOpIAdd, byte, size), end));
}

static void build_unwritten_bytes(struct spvd_runtime *rt, spvd_id id, uint32_t argument)
{
    struct spvd_builder *b = rt->b;
    const uint32_t size = argument & ~IS_ALIGNED;
    const uint32_t words = (size + (argument & IS_ALIGNED ? 3 : 6)) / 4;
    spvd_id parameters[2], zero = spvd_u32(b, 0), written = zero;
    spvd_function_add(b, id, "spvd_unwritten_bytes", SPVD_WORDS(b->u32, b->uvec4, b->u32),
                      parameters);
    const struct spvd_written_shadow shadow = spvd_written_begin_read(rt, parameters[0], zero);
    spvd_id byte = byte_in_buffer(b, parameters[0], parameters[1]);
    spvd_id first = spvd_math_k(b, SpvOpShiftRightLogical, byte, 2);
    for (uint32_t i = 0; i < words; i++) {
        spvd_id bits = spvd_written_bits(rt, &shadow, spvd_math_k(b, SpvOpIAdd, first, i));
        written = spvd_math(b, SpvOpBitwiseOr, written,
                            spvd_math_k(b, SpvOpShiftLeftLogical, bits, 4 * i));
    }
    spvd_id skipped = argument & IS_ALIGNED ? zero : spvd_math_k(b, SpvOpBitwiseAnd, byte, 3);
    spvd_id unwritten =
        spvd_value(b, SpvOpBitFieldUExtract, b->u32, spvd_value(b, SpvOpNot, b->u32, written),
                   skipped, spvd_u32(b, size));
    unwritten = spvd_select(b, lies_in_range(b, parameters[0], byte, size), unwritten, zero);
    spvd_return_if(b, spvd_test_k(b, SpvOpIEqual, unwritten, 0), zero);
    spvd_function_return(b, spvd_select(b, spvd_written_is_excused(rt, &shadow), zero, unwritten));
}

spvd_id spvd_unwritten_bytes(struct spvd_runtime *rt, spvd_id view, spvd_id offset, uint32_t size,
                             bool is_aligned)
{
    return spvd_value(rt->b, SpvOpFunctionCall, rt->b->u32,
                      spvd_helper(rt, build_unwritten_bytes, size | (is_aligned ? IS_ALIGNED : 0)),
                      view, offset);
}

static void build_mark_words(struct spvd_runtime *rt, spvd_id id, uint32_t count)
{
    struct spvd_builder *b = rt->b;
    spvd_id parameters[3];
    spvd_function_add(b, id, "spvd_mark_words", SPVD_WORDS(b->void_type, b->uvec4, b->u32, b->u32),
                      parameters);
    const struct spvd_written_shadow shadow = spvd_written_begin_store(rt, parameters[0]);
    spvd_id byte = byte_in_buffer(b, parameters[0], parameters[1]);
    spvd_id first = spvd_math_k(b, SpvOpShiftRightLogical, byte, 2);
    spvd_return_if(b, spvd_test(b, SpvOpUGreaterThanEqual, first, shadow.word_count), 0);
    spvd_id last = spvd_math_k(b, SpvOpISub, shadow.word_count, 1);
    spvd_id undefined = spvd_select(b, lies_in_range(b, parameters[0], byte, 4 * count),
                                    parameters[2], spvd_u32(b, 0));
    spvd_id written = spvd_math_k(b, SpvOpBitwiseOr, shadow.tag, SPVD_ALL_WRITTEN);
    for (uint32_t i = 0; i < count; i++) {
        spvd_id is_defined =
            spvd_test_k(b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, undefined, 1u << i), 0);
        spvd_id word = spvd_select(b, is_defined, written, shadow.tag);
        spvd_array_store(rt, shadow.words, spvd_min(b, spvd_math_k(b, SpvOpIAdd, first, i), last),
                         word);
    }
    spvd_function_return(b, 0);
}

void spvd_mark_words(struct spvd_runtime *rt, spvd_id view, spvd_id offset, uint32_t count,
                     spvd_id undefined)
{
    spvd_call(rt->b, spvd_helper(rt, build_mark_words, count), view, offset, undefined);
}

static void build_mark_bytes(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id parameters[3];
    spvd_function_add(b, id, "spvd_mark_bytes", SPVD_WORDS(b->void_type, b->uvec4, b->u32, b->u32),
                      parameters);
    const struct spvd_written_shadow shadow = spvd_written_begin_store(rt, parameters[0]);
    spvd_id first = byte_in_buffer(b, parameters[0], parameters[1]);
    spvd_id all = spvd_math_k(b, SpvOpShiftLeftLogical, shadow.word_count, 2);
    spvd_return_if(b, spvd_test(b, SpvOpUGreaterThanEqual, first, all), 0);
    spvd_id end = spvd_math(b, SpvOpIAdd, first,
                            spvd_min(b, parameters[2], spvd_math(b, SpvOpISub, all, first)));
    struct spvd_loop loop = spvd_loop_begin(b, &first, 1);
    spvd_id byte = loop.values[0];
    spvd_id next = spvd_math_k(b, SpvOpIAdd, spvd_math_k(b, SpvOpBitwiseOr, byte, 3), 1);
    spvd_id count = spvd_math(b, SpvOpISub, spvd_min(b, next, end), byte);
    spvd_id skipped = spvd_math_k(b, SpvOpBitwiseAnd, byte, 3), zero = spvd_u32(b, 0);
    spvd_id bits = spvd_value(b, SpvOpBitFieldInsert, b->u32, zero, spvd_u32(b, SPVD_ALL_WRITTEN),
                              skipped, count);
    spvd_written_add_bits(rt, &shadow, spvd_math_k(b, SpvOpShiftRightLogical, byte, 2), bits);
    spvd_loop_end(b, &loop, spvd_test(b, SpvOpULessThan, next, end), &next);
    spvd_function_return(b, 0);
}

void spvd_mark_bytes(struct spvd_runtime *rt, spvd_id view, spvd_id offset, spvd_id size)
{
    spvd_call(rt->b, spvd_helper(rt, build_mark_bytes, 0), view, offset, size);
}
