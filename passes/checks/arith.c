/* arith: arithmetic and conversions whose result is undefined, and NaN or infinity in a position or
 * a colour. It only reports: a shift, a conversion or a float once its value is used. */
#include "passes/analysis/outputs.h"
#include "passes/checks/arith/domains.h"
#include "passes/guard/faults.h"
#include "passes/guard/forecast.h"
#include "passes/runtime/command_state.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/bits.h"
#include "passes/shadow/engine.h"
#include "passes/shadow/faulty_values.h"

/* Each of these says whether one component is sound. */

static spvd_id divides_by_something(struct spvd_guard *g, const uint32_t *inst, uint32_t i)
{
    struct spvd_builder *b = g->b;
    struct spvd_scalar divisor = spvd_component(b, inst[4], i);
    return spvd_test(b, SpvOpINotEqual, divisor.id, spvd_zero(b, divisor.type));
}

static spvd_id has_quotient(struct spvd_guard *g, const uint32_t *inst, uint32_t i)
{
    struct spvd_builder *b = g->b;
    struct spvd_scalar dividend = spvd_component(b, inst[3], i),
                       divisor = spvd_component(b, inst[4], i);
    spvd_id least = spvd_number(b, dividend.type, 1ull << (dividend.bits - 1));
    spvd_id is_other = spvd_test(b, SpvOpINotEqual, dividend.id, least);
    return spvd_test(
        b, SpvOpLogicalOr, is_other,
        spvd_test(b, SpvOpINotEqual, divisor.id, spvd_number(b, divisor.type, UINT64_MAX)));
}

static spvd_id shifts_within_width(struct spvd_guard *g, const uint32_t *inst, uint32_t i)
{
    struct spvd_builder *b = g->b;
    struct spvd_scalar shift = spvd_component(b, inst[4], i);
    return spvd_test(b, SpvOpULessThan, shift.id,
                     spvd_number(b, shift.type, spvd_scalar_bits(b->module, inst[1])));
}

static spvd_id fits_integer(struct spvd_guard *g, const uint32_t *inst, uint32_t i)
{
    struct spvd_builder *b = g->b;
    struct spvd_scalar value =
        spvd_float_component(b, inst[3], spvd_type_of(b->module, inst[3]), i);
    bool is_signed = spvd_inst_op(inst) == SpvOpConvertFToS;
    double end = (double)(1ull << (spvd_scalar_bits(b->module, inst[1]) - 1)) * (is_signed ? 1 : 2);
    spvd_id whole =
        spvd_value(b, SpvOpExtInst, value.type, spvd_glsl_import(b), GLSLstd450Trunc, value.id);
    spvd_id is_above =
        spvd_test(b, SpvOpFOrdGreaterThanEqual, whole, spvd_float(b, value, is_signed ? -end : 0));
    return spvd_and(b, is_above, spvd_test(b, SpvOpFOrdLessThan, whole, spvd_float(b, value, end)));
}

/* By its bits, since a driver may take OpIsNan to be false. */
static spvd_id stores_finite(struct spvd_guard *g, const uint32_t *store, uint32_t i)
{
    struct spvd_builder *b = g->b;
    const uint32_t exponent = 0x7f800000;
    /* A conversion with a rounding mode may only be stored. */
    bool is_rounded = spvd_find_decoration(b->module, store[2], SPVD_NO_MEMBER,
                                           SpvDecorationFPRoundingMode, NULL);
    spvd_id value = is_rounded ? spvd_inst_word(spvd_def(b->module, store[2]), 3) : store[2];
    spvd_id type = spvd_type_of(b->module, value);
    if (spvd_inst_op(store) == SpvOpCopyMemory) {
        type = spvd_stored_type(b->module, store);
        value = spvd_value(b, SpvOpLoad, type, value);
    }
    spvd_id bits = spvd_value(b, SpvOpBitcast, b->u32, spvd_float_component(b, value, type, i).id);
    return spvd_test_k(b, SpvOpINotEqual, spvd_math_k(b, SpvOpBitwiseAnd, bits, exponent),
                       exponent);
}

/* Between two shaders a position is data like any other, and Mesa packs varyings into it. */
static spvd_id feeds_another_stage(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    spvd_id stage = spvd_extract(b, spvd_own_invocation(rt), 0);
    spvd_id feeding = spvd_math_k(b, SpvOpBitwiseOr, SPVD_COMMAND_WORD(rt, feeding_stages, 0),
                                  1u << SpvExecutionModelTessellationControl);
    return spvd_has_bits(b,
                         spvd_math(b, SpvOpShiftRightLogical, feeding,
                                   spvd_min(b, stage, spvd_u32(b, SpvExecutionModelGeometry))),
                         1);
}

static void expect(struct spvd_guard *g, const uint32_t *inst, spvd_id type,
                   enum spvd_arithmetic_fault what,
                   spvd_id (*is_sound)(struct spvd_guard *g, const uint32_t *inst, uint32_t i))
{
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_ARITH);
    uint32_t count;
    if (!spvd_can_select(g->module, type, &count)) {
        spvd_sites_decline(g->sites, site, "the value is no scalar or vector");
        return;
    }
    if (is_sound == spvd_is_in_domain)
        spvd_cursor_after(g->b, inst);
    else
        spvd_cursor_before(g->b, inst);
    struct spvd_tracer *t = spvd_tracer_of_source(g, inst, SPVD_CHECK_ARITH);
    if (t) {
        spvd_id sound[4];
        if (!spvd_in_slice(t, inst[2]))
            return;
        for (uint32_t i = 0; i < count; i++)
            sound[i] = is_sound(g, inst, i);
        spvd_expect_when_used(t, &site, what, sound, count);
        return;
    }
    spvd_id all = is_sound(g, inst, 0);
    for (uint32_t i = 1; i < count; i++)
        all = spvd_and(g->b, all, is_sound(g, inst, i));
    if (what == SPVD_ARITHMETIC_POSITION && spvd_writes_records(g))
        all = spvd_test(g->b, SpvOpLogicalOr, all, feeds_another_stage(g->rt));
    spvd_expect_if_on(g, &site, all,
                      (struct spvd_operand[SPVD_FAULT_VALUES]){ [SPVD_VALUE_WHAT].word = what });
}

static void check_output(struct spvd_guard *g, const uint32_t *store)
{
    enum spvd_output_role role = spvd_role_of_store(g->analysis, store);
    if (role == SPVD_OUTPUT_OTHER)
        return;
    if (spvd_inst_op(store) == SpvOpCopyMemory &&
        spvd_kind_of(g->module, store[2]) != SPVD_KIND_LOCAL) {
        struct spvd_site site = spvd_site_of(g, store, SPVD_CHECK_ARITH);
        spvd_sites_decline(g->sites, site, "it is copied straight from a buffer or push constants");
        return;
    }
    expect(g, store, spvd_stored_type(g->module, store),
           role == SPVD_OUTPUT_POSITION ? SPVD_ARITHMETIC_POSITION : SPVD_ARITHMETIC_COLOUR,
           stores_finite);
}

/* These say whether an instruction in the block at rpo may have that fault. */

static bool is_signed_division(uint32_t op)
{
    return op == SpvOpSDiv || op == SpvOpSRem || op == SpvOpSMod;
}

static bool may_divide_by_zero(struct spvd_guard *g, const uint32_t *inst, uint32_t rpo)
{
    uint32_t op = spvd_inst_op(inst);
    return (is_signed_division(op) || op == SpvOpUDiv || op == SpvOpUMod) &&
           spvd_may_lie_in(g->module, inst[4], 0, 0) &&
           spvd_range_at(g->analysis, g->cfg, inst[4], rpo).least == 0;
}

static bool may_overflow(struct spvd_guard *g, const uint32_t *inst, uint32_t rpo)
{
    return is_signed_division(spvd_inst_op(inst)) && spvd_may_lie_in(g->module, inst[4], -1, -1) &&
           spvd_range_at(g->analysis, g->cfg, inst[4], rpo).most == UINT32_MAX;
}

static bool may_shift_too_far(struct spvd_guard *g, const uint32_t *inst, uint32_t rpo)
{
    uint32_t op = spvd_inst_op(inst);
    if (op < SpvOpShiftRightLogical || op > SpvOpShiftLeftLogical)
        return false;
    uint32_t width = spvd_scalar_bits(g->module, inst[1]);
    return (spvd_may_lie_in(g->module, inst[4], width, INT64_MAX) ||
            spvd_may_lie_in(g->module, inst[4], INT64_MIN, -1)) &&
           spvd_range_at(g->analysis, g->cfg, inst[4], rpo).most >= width;
}

static bool is_conversion(uint32_t op)
{
    return op == SpvOpConvertFToS || op == SpvOpConvertFToU;
}

static bool is_source(struct spvd_guard *g, const uint32_t *inst)
{
    return (is_conversion(spvd_inst_op(inst)) || may_shift_too_far(g, inst, g->rpo) ||
            spvd_domain_fault_of(g->analysis, inst)) &&
           spvd_may_be_dropped(g, inst, true);
}

static void check_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (may_divide_by_zero(g, inst, g->rpo))
        expect(g, inst, inst[1], SPVD_ARITHMETIC_DIVISION_BY_ZERO, divides_by_something);
    if (may_overflow(g, inst, g->rpo))
        expect(g, inst, inst[1], SPVD_ARITHMETIC_DIVISION_OVERFLOW, has_quotient);
    if (may_shift_too_far(g, inst, g->rpo))
        expect(g, inst, inst[1], SPVD_ARITHMETIC_SHIFT, shifts_within_width);
    if (is_conversion(op))
        expect(g, inst, inst[1], SPVD_ARITHMETIC_CONVERSION, fits_integer);

    if (op == SpvOpStore || op == SpvOpCopyMemory)
        check_output(g, inst);
}

static void check_result(struct spvd_guard *g, const uint32_t *inst)
{
    enum spvd_arithmetic_fault what = spvd_domain_fault_of(g->analysis, inst);
    if (what)
        expect(g, inst, inst[1], what, spvd_is_in_domain);
}

static void foresee_instruction(struct spvd_guard *g, struct spvd_forecast *forecast,
                                const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    uint32_t op = spvd_inst_op(inst);
    forecast->is_refused |=
        is_conversion(op) || spvd_domain_fault_of(g->analysis, inst) ||
        (op == SpvOpStore && spvd_role_of_store(g->analysis, inst) != SPVD_OUTPUT_OTHER);
    spvd_id bound;
    if (may_divide_by_zero(g, inst, forecast->rpo) &&
        (bound = spvd_foresee_bound(forecast, inst[4], SPVD_LEAST)))
        spvd_forecast_require(forecast, spvd_test_k(b, SpvOpINotEqual, bound, 0));
    if (may_overflow(g, inst, forecast->rpo) &&
        (bound = spvd_foresee_bound(forecast, inst[4], SPVD_MOST)))
        spvd_forecast_require(forecast, spvd_test_k(b, SpvOpINotEqual, bound, UINT32_MAX));
    if (may_shift_too_far(g, inst, forecast->rpo) &&
        (bound = spvd_foresee_bound(forecast, inst[4], SPVD_MOST)))
        spvd_forecast_require(
            forecast, spvd_test_k(b, SpvOpULessThan, bound, spvd_scalar_bits(g->module, inst[1])));
}

const struct spvd_hooks spvd_arith_hooks = {
    .foresee = foresee_instruction,
    .classes = SPVD_CLASS_BIT(ARITHMETIC) | SPVD_CLASS_BIT(EXTENDED) | SPVD_CLASS_BIT(ACCESS),
    .instruction = check_instruction,
    .after_instruction = check_result,
    .tracing =
        &(const struct spvd_tracing){ .rules = &spvd_faulty_value_rules, .is_source = is_source },
};
