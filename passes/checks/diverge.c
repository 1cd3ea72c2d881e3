/* diverge: what needs its neighbours and runs without them: a barrier, a derivative, a shuffle, or
 * a descriptor's index that is not NonUniform. It only reports: the middle two once their values
 * are used. */
#include "passes/analysis/uniform.h"
#include "passes/checks/diverge/barriers.h"
#include "passes/checks/diverge/lanes.h"
#include "passes/guard/describe.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/faults.h"
#include "passes/guard/forecast.h"
#include "passes/guard/handles.h"
#include "passes/shadow/engine.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/undefined.h"

static bool is_plain_derivative(uint32_t op)
{
    return op >= SpvOpDPdx && op <= SpvOpFwidthCoarse;
}

static bool may_lack_quad(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    return (is_plain_derivative(op) || spvd_op_info(op)->flags & SPVD_OP_IMPLICIT_LOD) &&
           !spvd_all_run_here(g);
}

static bool names_lane(const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    return op == SpvOpGroupNonUniformBroadcast || op == SpvOpGroupNonUniformQuadBroadcast ||
           op == SpvOpGroupNonUniformQuadSwap ||
           (op >= SpvOpGroupNonUniformShuffle && op <= SpvOpGroupNonUniformShuffleDown);
}

static bool is_source(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_lanes *lanes = spvd_lanes_of(g);
    bool spoils = !lanes->problem && (names_lane(inst) || may_lack_quad(g, inst));
    lanes->is_needed |=
        spvd_barriers_note(g, inst) || (spoils && (lanes->is_fragment || !names_lane(inst)));
    return spoils;
}

static void spoil(struct spvd_tracer *t, spvd_id shadow)
{
    for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, t->inst[2]); i++)
        spvd_spoil(t, i, shadow);
}

/* The tracer, if the instruction is a source whose value may be used and has no shadow yet. */
static struct spvd_tracer *tracer_for(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_tracer *t =
        spvd_can_ask_lanes(g, inst) ? spvd_tracer_of_source(g, inst, SPVD_CHECK_DIVERGE) : NULL;
    return t && spvd_in_slice(t, inst[2]) && !t->fresh.count ? t : NULL;
}

static spvd_id source_lane(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    spvd_id given = spvd_index_value(b, inst[5]);
    if (spvd_inst_op(inst) == SpvOpGroupNonUniformBroadcast ||
        spvd_inst_op(inst) == SpvOpGroupNonUniformShuffle)
        return given;
    spvd_id own = spvd_own_lane(b);
    switch (spvd_inst_op(inst)) {
    case SpvOpGroupNonUniformShuffleXor:
        return spvd_math(b, SpvOpBitwiseXor, own, given);
    case SpvOpGroupNonUniformShuffleUp:
        return spvd_math(b, SpvOpISub, own, given);
    case SpvOpGroupNonUniformShuffleDown:
        return spvd_math(b, SpvOpIAdd, own, given);
    case SpvOpGroupNonUniformQuadSwap:
        return spvd_math(b, SpvOpBitwiseXor, own, spvd_math_k(b, SpvOpIAdd, given, 1));
    default:
        return spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpBitwiseAnd, own, ~3u), given);
    }
}

/* In a fragment shader, a lane that no ballot ever had may be a helper. */
static void check_shuffle(struct spvd_tracer *t, const uint32_t *inst)
{
    struct spvd_guard *g = t->g;
    struct spvd_builder *b = g->b;
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_DIVERGE);
    bool is_fragment = spvd_lanes_of(g)->is_fragment;
    spvd_id ballot = is_fragment ? spvd_missing_lanes(g) : spvd_active_lanes(g);
    spvd_id has_bit = spvd_has_bits(b, spvd_bits_from(b, ballot, source_lane(g, inst)), 1);
    spoil(t, spvd_shadow_if(b, is_fragment ? has_bit : spvd_not(b, has_bit),
                            spvd_source_shadow(t, &site, SPVD_ERROR_SHADOW(SPVD_INACTIVE_LANE))));
}

/* With one level, the derivatives of a sample choose nothing but its filter. */
static spvd_id may_have_one_level(struct spvd_guard *g, const struct spvd_probe *probe,
                                  spvd_id matters)
{
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = probe->access;
    const uint32_t *type = spvd_def(g->module, spvd_type_of(g->module, access->inst[3]));
    spvd_id index = access->origin->index;
    if (access->origin->kind == SPVD_ORIGIN_UNKNOWN || spvd_why_no_query(g, access) ||
        spvd_inst_op(type) != SpvOpTypeSampledImage)
        return spvd_constant(b, SpvOpConstantTrue, b->bool_type);
    spvd_require_capability(b, SpvCapabilityImageQuery);
    struct spvd_if asks = spvd_if_begin(
        b,
        spvd_and(b, matters, probe->descriptor ? spvd_descriptor_is_live(g, probe->descriptor) : 0),
        SpvSelectionControlDontFlattenMask);
    spvd_id image = spvd_value(b, SpvOpImage, type[2], spvd_image_here(g, access));
    if (index && !spvd_is_plainly_uniform(g->analysis, index))
        spvd_decorate(b, image, SpvDecorationNonUniform);
    spvd_id levels = spvd_value(b, SpvOpImageQueryLevels, b->u32, image);
    spvd_if_end(b, &asks);
    return spvd_test_k(b, SpvOpULessThanEqual,
                       spvd_if_phi(b, &asks, 0, b->u32, levels, spvd_u32(b, 0)), 1);
}

/* probe is NULL unless it samples. */
static void check_quad(struct spvd_tracer *t, const uint32_t *inst, const struct spvd_probe *probe)
{
    struct spvd_guard *g = t->g;
    struct spvd_builder *b = g->b;
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_DIVERGE);
    spvd_id first = spvd_math_k(b, SpvOpBitwiseAnd, spvd_own_lane(b), ~3u);
    spvd_id is_broken = spvd_has_bits(b, spvd_bits_from(b, spvd_missing_lanes(g), first), 0xf);
    bool is_excused = spvd_lanes_of(g)->kills;
    spvd_id excuse = probe && !is_excused ? may_have_one_level(g, probe, is_broken) : 0;
    const uint32_t warning = SPVD_SHADOW_WHAT(SPVD_DERIVATIVE_EXCUSED),
                   error = SPVD_ERROR_SHADOW(SPVD_DIVERGENT_DERIVATIVE);
    spvd_id shadow = spvd_source_shadow(t, &site, is_excused ? warning : error);
    if (excuse)
        shadow = spvd_select(b, spvd_and(b, excuse, spvd_test_k(b, SpvOpINotEqual, shadow, 0)),
                             spvd_math_k(b, SpvOpISub, shadow, error - warning), shadow);
    spoil(t, spvd_shadow_if(b, is_broken, shadow));
}

static void check_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_tracer *t;
    spvd_barriers_check(g, inst);
    if (names_lane(inst) && (t = tracer_for(g, inst)))
        check_shuffle(t, inst);
    else if (is_plain_derivative(spvd_inst_op(inst)) && may_lack_quad(g, inst) &&
             (t = tracer_for(g, inst)))
        check_quad(t, inst, NULL);
}

/* zink casts each constant. */
static bool is_fixed(const struct spvd_module *module, spvd_id value)
{
    const uint32_t *def = spvd_def(module, value);
    return spvd_is_constant(module, spvd_inst_op(def) == SpvOpBitcast ? def[3] : value);
}

static bool needs_uniform_index(struct spvd_guard *g, const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    /* For an atomic, glslang puts what the source says on the index alone. */
    const bool is_on_index = spvd_op_info(spvd_inst_op(access->inst))->flags & SPVD_OP_ATOMIC &&
                             spvd_info(g->module, origin->index)->flags & SPVD_ID_NON_UNIFORM;
    return origin->kind == SPVD_ORIGIN_RESOURCE && origin->index && !is_on_index &&
           !spvd_is_non_uniform(g->module, access) && !is_fixed(g->module, origin->index);
}

/* Whether the index is that of the first active invocation. */
static spvd_id is_uniform(struct spvd_builder *b, spvd_id index)
{
    spvd_require_subgroups(b, SpvCapabilityGroupNonUniformBallot);
    return spvd_test(b, SpvOpIEqual, index,
                     spvd_value(b, SpvOpGroupNonUniformBroadcastFirst, b->u32,
                                spvd_u32(b, SpvScopeSubgroup), index));
}

static void check_access(struct spvd_guard *g, struct spvd_probe *probe)
{
    const struct spvd_access *access = probe->access;
    struct spvd_tracer *t;
    if (may_lack_quad(g, access->inst) && (t = tracer_for(g, access->inst)))
        check_quad(t, access->inst, probe);
    if (!needs_uniform_index(g, access) || !spvd_can_ask_lanes(g, access->inst))
        return;
    struct spvd_site site = spvd_site_of(g, access->inst, SPVD_CHECK_DIVERGE);
    site.access = access->kind;
    spvd_site_describe(g, access->origin, &site);
    spvd_id index = spvd_index_value(g->b, access->origin->index);
    spvd_expect_if_on(
        g, &site, is_uniform(g->b, index),
        (struct spvd_operand[SPVD_FAULT_VALUES]){ [SPVD_VALUE_INDEX] = spvd_run_time(index),
                                                  [SPVD_VALUE_WHAT].word = SPVD_NONUNIFORM_INDEX });
}

/* The test of a run of reads would itself part the subgroup. */
static spvd_id refuse_fast_read(struct spvd_guard *g, const struct spvd_access *access)
{
    return !spvd_lanes_of(g)->problem && needs_uniform_index(g, access)
               ? spvd_constant(g->b, SpvOpConstantFalse, g->b->bool_type)
               : 0;
}

static void foresee_index(struct spvd_guard *g, struct spvd_forecast *forecast,
                          const uint32_t *inst)
{
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    if (spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_ACCESS)
        for (uint32_t i = spvd_accesses_of(g->analysis, inst, accesses); i-- > 0;)
            forecast->is_refused |= needs_uniform_index(g, &accesses[i]);
}

static void enter_block(struct spvd_guard *g)
{
    spvd_lanes_enter_block(g);
    spvd_barriers_enter_block(g);
}

const struct spvd_hooks spvd_diverge_hooks = {
    .access = check_access,
    .fast_read = refuse_fast_read,
    .foresee = foresee_index,
    .classes = SPVD_CLASS_BIT(OTHER),
    .instruction = check_instruction,
    .block_start = enter_block,
    .before_exit = spvd_barriers_compare,
    .tracing = &(const struct spvd_tracing){ &spvd_undefined_rules, is_source, .names_use = true },
};
