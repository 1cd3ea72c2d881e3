#include "passes/runtime/written_images.h"

#include <spvd/hazard.h>

/* Some of a view's levels, or of its layers. */
struct stretch {
    spvd_id first, count;
};

static spvd_id levels_of(struct spvd_builder *b, spvd_id view)
{
    return spvd_math_k(b, SpvOpBitwiseAnd, SPVD_VIEW_FIELD(b, view, extent),
                       (1u << SPVD_VIEW_LAYERS_SHIFT) - 1);
}

/* A 3D image has one layer, which all its slices are in. */
static struct stretch layers_of(struct spvd_builder *b, spvd_id view, spvd_id layer)
{
    spvd_id count = spvd_math_k(b, SpvOpShiftRightLogical, SPVD_VIEW_FIELD(b, view, extent),
                                SPVD_VIEW_LAYERS_SHIFT);
    spvd_id first = spvd_select(b, spvd_test_k(b, SpvOpIEqual, count, 0), count, layer);
    return (struct stretch){ first, spvd_glsl(b, GLSLstd450UMax, count, spvd_u32(b, 1)) };
}

static spvd_id word_of_level(struct spvd_builder *b, spvd_id view, spvd_id level, spvd_id layer)
{
    spvd_id word = spvd_math(b, SpvOpIMul, level, SPVD_VIEW_FIELD(b, view, stride));
    word = spvd_math(b, SpvOpIAdd, word, layer);
    return spvd_math(b, SpvOpIAdd, word, SPVD_VIEW_FIELD(b, view, first));
}

/* That many from the first, or the last that many; or all. */
static struct stretch choose(struct spvd_builder *b, spvd_id is_any, spvd_id first, spvd_id count,
                             spvd_id all)
{
    count = spvd_select(b, is_any, all, spvd_min(b, count, all));
    return (struct stretch){ spvd_min(b, first, spvd_math(b, SpvOpISub, all, count)), count };
}

static struct stretch levels_meant(struct spvd_runtime *rt, spvd_id detail, spvd_id all)
{
    struct spvd_builder *b = rt->b;
    spvd_id level = spvd_math_k(b, SpvOpBitwiseAnd, detail, SPVD_ANY_LEVEL);
    spvd_id sure = spvd_sure_levels(rt);
    sure = spvd_select(b, spvd_has_bits(b, detail, SPVD_DETAIL_IS_ASKED_FOR), sure,
                       spvd_u32(b, SPVD_ANY_LEVEL));
    return choose(b, spvd_test(b, SpvOpUGreaterThanEqual, level, sure), level, spvd_u32(b, 1), all);
}

static void build_is_level_unwritten(struct spvd_runtime *rt, spvd_id id, uint32_t is_clamped)
{
    enum { FACES = 6 };
    struct spvd_builder *b = rt->b;
    spvd_id parameters[3], no = spvd_constant(b, SpvOpConstantFalse, b->bool_type);
    spvd_function_add(b, id, "spvd_is_level_unwritten",
                      SPVD_WORDS(b->bool_type, b->uvec4, b->u32, b->u32), parameters);
    const spvd_id view = parameters[0], detail = parameters[1];
    const struct spvd_written_shadow shadow = spvd_written_begin_read(rt, view, no);
    spvd_id level_count = levels_of(b, view);
    struct stretch layers = layers_of(b, view, parameters[2]);
    spvd_id is_judged =
        spvd_test(b, SpvOpULessThan, is_clamped ? spvd_u32(b, 0) : detail, level_count);
    if (!is_clamped)
        is_judged =
            spvd_and(b, is_judged, spvd_test(b, SpvOpULessThan, layers.first, layers.count));
    spvd_return_if(b, spvd_not(b, is_judged), no);

    const struct stretch levels = levels_meant(rt, detail, level_count);
    spvd_id faces = spvd_select(b, spvd_has_bits(b, detail, SPVD_DETAIL_IS_CUBE),
                                spvd_u32(b, FACES), spvd_u32(b, 1));
    spvd_id is_any = spvd_test_k(b, SpvOpIEqual, layers.first, SPVD_ANY_LAYER);
    layers = choose(b, is_any, spvd_math(b, SpvOpIMul, layers.first, faces), faces, layers.count);
    spvd_id first = word_of_level(b, view, levels.first, layers.first);
    spvd_id count = spvd_math(b, SpvOpIMul, levels.count, layers.count);
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0)));
    spvd_id index = spvd_math(b, SpvOpIMul, spvd_math(b, SpvOpUDiv, loop.values[0], layers.count),
                              SPVD_VIEW_FIELD(b, view, stride));
    index = spvd_math(b, SpvOpIAdd, index, spvd_math(b, SpvOpUMod, loop.values[0], layers.count));
    spvd_id bits = spvd_written_bits(rt, &shadow, spvd_math(b, SpvOpIAdd, first, index));
    spvd_id is_written = spvd_test_k(b, SpvOpINotEqual, bits, 0);
    spvd_id next = spvd_math_k(b, SpvOpIAdd, loop.values[0], 1);
    spvd_id goes_on = spvd_test(b, SpvOpULessThan, next, count);
    spvd_loop_end(b, &loop, spvd_and(b, goes_on, spvd_not(b, is_written)), &next);
    spvd_return_if(b, is_written, no);
    spvd_function_return(b, spvd_not(b, spvd_written_is_excused(rt, &shadow)));
}

spvd_id spvd_is_level_unwritten(struct spvd_runtime *rt, spvd_id view, spvd_id level, spvd_id layer,
                                bool is_clamped)
{
    return spvd_value(rt->b, SpvOpFunctionCall, rt->b->bool_type,
                      spvd_helper(rt, build_is_level_unwritten, is_clamped), view, level, layer);
}

static void build_mark_level(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id parameters[3];
    spvd_function_add(b, id, "spvd_mark_level", SPVD_WORDS(b->void_type, b->uvec4, b->u32, b->u32),
                      parameters);
    const struct spvd_written_shadow shadow = spvd_written_begin_store(rt, parameters[0]);
    const struct stretch layers = layers_of(b, parameters[0], parameters[2]);
    spvd_return_if(b, spvd_test(b, SpvOpUGreaterThanEqual, layers.first, layers.count), 0);
    spvd_written_add_bits(rt, &shadow, word_of_level(b, parameters[0], parameters[1], layers.first),
                          spvd_u32(b, SPVD_ALL_WRITTEN));
    spvd_function_return(b, 0);
}

void spvd_mark_level(struct spvd_runtime *rt, spvd_id view, spvd_id level, spvd_id layer)
{
    spvd_call(rt->b, spvd_helper(rt, build_mark_level, 0), view, level, layer);
}
