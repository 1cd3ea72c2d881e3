#include "passes/checks/operand/rays.h"

#include "passes/checks/operand/expect.h"
#include "passes/runtime/command_state.h"

#define INFINITY_BITS 0x7f800000u
#define ONE_BITS 0x3f800000u
#define SIGN_BIT 0x80000000u

/* The words of an instruction's operands. The mask follows the flags. */
static const struct ray_form {
    uint16_t op;
    uint8_t flags, origin;
    bool has_time;
} forms[] = {
    { SpvOpRayQueryInitializeKHR, 3, 5, false },
    { SpvOpTraceRayKHR, 2, 7, false },
    { SpvOpTraceNV, 2, 7, false },
    { SpvOpTraceMotionNV, 2, 7, true },
    { SpvOpTraceRayMotionNV, 2, 7, true },
    { SpvOpHitObjectTraceRayNV, 3, 8, false },
    { SpvOpHitObjectTraceRayMotionNV, 3, 8, true },
    { SPVD_OP_HIT_OBJECT_TRACE, 3, 8, false },
    { SPVD_OP_HIT_OBJECT_TRACE_MOTION, 3, 8, true },
    { SPVD_OP_HIT_OBJECT_TRACE_REORDER, 3, 8, false },
    { SPVD_OP_HIT_OBJECT_TRACE_MOTION_REORDER, 3, 8, true },
};
enum { ORIGIN, NEAREST, DIRECTION, FURTHEST, TIME }; /* from the origin's word on */

static const struct ray_form *form_of(const uint32_t *inst)
{
    for (const struct ray_form *form = forms; form < forms + ARRAY_LEN(forms); form++)
        if (form->op == spvd_inst_op(inst) &&
            spvd_inst_words(inst) > form->origin + FURTHEST + (uint32_t)form->has_time)
            return form;
    return NULL;
}

bool spvd_starts_ray(const uint32_t *inst)
{
    return form_of(inst);
}

/* Floats are judged by their bits, since a driver may assume that there is no NaN. */
static spvd_id bits_of(struct spvd_builder *b, spvd_id value, uint32_t component)
{
    return spvd_value(b, SpvOpBitcast, b->u32, spvd_component(b, value, component).id);
}

static spvd_id magnitude_of(struct spvd_builder *b, spvd_id bits)
{
    return spvd_math_k(b, SpvOpBitwiseAnd, bits, ~SIGN_BIT);
}

static spvd_id is_finite(struct spvd_builder *b, spvd_id vector)
{
    spvd_id most = magnitude_of(b, bits_of(b, vector, 0));
    for (uint32_t i = 1; i < 3; i++)
        most = spvd_glsl(b, GLSLstd450UMax, most, magnitude_of(b, bits_of(b, vector, i)));
    return spvd_test_k(b, SpvOpULessThan, most, INFINITY_BITS);
}

/* Bits that are in the order of the floats from zero up, and greater for any other float. */
static spvd_id rank_of(struct spvd_builder *b, spvd_id value)
{
    spvd_id bits = bits_of(b, value, 0);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, bits, SIGN_BIT), spvd_u32(b, 0), bits);
}

static spvd_id has_at_most_one(struct spvd_builder *b, spvd_id flags, uint32_t group)
{
    spvd_id count =
        spvd_value(b, SpvOpBitCount, b->u32, spvd_math_k(b, SpvOpBitwiseAnd, flags, group));
    return spvd_test_k(b, SpvOpULessThanEqual, count, 1);
}

static spvd_id flags_agree(struct spvd_guard *g, const uint32_t *inst, spvd_id flags)
{
    static const uint32_t groups[] = {
        SpvRayFlagsSkipTrianglesKHRMask | SpvRayFlagsSkipAABBsKHRMask,
        SpvRayFlagsSkipTrianglesKHRMask | SpvRayFlagsCullBackFacingTrianglesKHRMask |
            SpvRayFlagsCullFrontFacingTrianglesKHRMask,
        SpvRayFlagsOpaqueKHRMask | SpvRayFlagsNoOpaqueKHRMask | SpvRayFlagsCullOpaqueKHRMask |
            SpvRayFlagsCullNoOpaqueKHRMask,
    };
    struct spvd_builder *b = g->b;
    spvd_id agree = 0;
    for (size_t i = 0; i < ARRAY_LEN(groups); i++)
        agree = spvd_and(b, agree, has_at_most_one(b, flags, groups[i]));
    if (spvd_inst_op(inst) == SpvOpRayQueryInitializeKHR)
        return agree;
    spvd_id forbidden = spvd_extract(b, SPVD_LIMITS(g->rt, forbidden_ray_flags), 0);
    return spvd_and(
        b, agree, spvd_test_k(b, SpvOpIEqual, spvd_math(b, SpvOpBitwiseAnd, flags, forbidden), 0));
}

/* What a traversal does with a bad ray is undefined, and it may never end. So the ray becomes one
 * of no length that can hit nothing. Its flags stay, since drivers specialize on constant ones. */
static void miss_unless(struct spvd_guard *g, const uint32_t *inst, const struct ray_form *form,
                        spvd_id is_safe)
{
    struct spvd_builder *b = g->b;
    const uint32_t words[] = { form->flags + 1u, form->origin + ORIGIN, form->origin + NEAREST,
                               form->origin + DIRECTION, form->origin + FURTHEST };
    spvd_id one = spvd_number(b, spvd_type_of(g->module, inst[form->origin + NEAREST]), ONE_BITS);
    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        spvd_id type = spvd_type_of(g->module, inst[words[i]]);
        uint32_t count;
        spvd_scalar_of(g->module, type, &count);
        spvd_id other = count > 1 ? spvd_value(b, SpvOpCompositeConstruct, type, one, one, one)
                                  : spvd_zero(b, type);
        spvd_replace_operand(g, words[i],
                             spvd_select_typed(b, 0, type, count, is_safe, inst[words[i]], other));
    }
}

void spvd_check_ray(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    const struct ray_form *form = form_of(inst);
    const uint32_t *ray = inst + form->origin;
    spvd_cursor_before(b, inst);
    spvd_id nearest = rank_of(b, ray[NEAREST]), furthest = rank_of(b, ray[FURTHEST]);
    spvd_id holds[SPVD_RAY_TIME + 1] = { 0 };
    holds[SPVD_RAY_ORIGIN] = is_finite(b, ray[ORIGIN]);
    holds[SPVD_RAY_DIRECTION] = is_finite(b, ray[DIRECTION]);
    holds[SPVD_RAY_RANGE] = spvd_test(b, SpvOpULessThanEqual, nearest, furthest);
    holds[SPVD_RAY_RANGE] = spvd_and(b, holds[SPVD_RAY_RANGE],
                                     spvd_test_k(b, SpvOpULessThanEqual, furthest, INFINITY_BITS));
    holds[SPVD_RAY_FLAGS] = flags_agree(g, inst, spvd_index_value(b, inst[form->flags]));
    if (form->has_time)
        holds[SPVD_RAY_TIME] = spvd_test_k(b, SpvOpULessThanEqual, rank_of(b, ray[TIME]), ONE_BITS);

    spvd_id all = 0, what = spvd_u32(b, 0);
    for (uint32_t fault = SPVD_RAY_TIME; fault >= SPVD_RAY_ORIGIN; fault--) {
        all = spvd_and(b, all, holds[fault]);
        what = holds[fault] ? spvd_select(b, holds[fault], what, spvd_u32(b, fault)) : what;
    }
    miss_unless(g, inst, form, spvd_expect_operand(g, inst, all, spvd_run_time(what), 0, 0));
}
