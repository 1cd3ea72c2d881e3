#include "passes/shadow/undefined.h"

#include "passes/analysis/locations.h"
#include "passes/guard/describe.h"
#include "passes/runtime/command_state.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/cells.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/poison.h"

struct undefined {
    struct spvd_map computed; /* by a shadow's id: it is no copy's */
    struct spvd_map judged;   /* likewise: where a sink has had it, as a place in blocks, from 1 */
    SPVD_LIST(struct spvd_mark) blocks;
};

static struct undefined *state_of(struct spvd_tracer *t)
{
    return spvd_rules_state(t, sizeof(struct undefined));
}

/* Bits are not followed one by one, so a word that is filled field by field is taken for good, and
 * so is a matrix that is filled element by element. */
static bool passes_on(struct spvd_tracer *t, const uint32_t *inst, uint32_t word)
{
    uint32_t op = spvd_inst_op(inst);
    return !(op == SpvOpBitFieldInsert && word == 3) &&
           !(op == SpvOpCompositeInsert && word == 4) &&
           !(op == SpvOpBitwiseOr && spvd_def_op(t->module, inst[word]) == SpvOpBitwiseAnd);
}

static bool is_sink(struct spvd_tracer *t, const uint32_t *inst, struct spvd_use use)
{
    (void)t, (void)inst;
    return use.kind != SPVD_USE_CONVERTED;
}

/* Whether that scalar of an operand lets the other operand through. 0 if it always does. */
static spvd_id lets_through(struct spvd_tracer *t, const uint32_t *inst, spvd_id operand,
                            uint32_t index)
{
    struct spvd_builder *b = t->b;
    uint32_t op = spvd_inst_op(inst);
    bool is_logical = op == SpvOpLogicalAnd || op == SpvOpLogicalOr;
    int64_t mask = op == SpvOpBitwiseOr ? -1 : 0;
    if ((!is_logical && op != SpvOpBitwiseAnd && op != SpvOpBitwiseOr && op != SpvOpIMul) ||
        spvd_is_cooperative(t->module, inst[1]) ||
        (!is_logical && !spvd_may_lie_in(t->module, operand, mask, mask)))
        return 0;
    struct spvd_scalar scalar = spvd_component(b, operand, index);
    return op == SpvOpLogicalAnd  ? scalar.id
           : op == SpvOpLogicalOr ? spvd_not(b, scalar.id)
                                  : spvd_test(b, SpvOpINotEqual, scalar.id,
                                              spvd_number(b, scalar.type, (uint64_t)mask));
}

/* Only a defined operand masks the other. */
static spvd_id unless_masked(struct spvd_tracer *t, const uint32_t *inst, uint32_t word,
                             uint32_t index, spvd_id shadow, spvd_id other_shadow)
{
    struct spvd_builder *b = t->b;
    spvd_id passes = shadow ? lets_through(t, inst, inst[7 - word], index) : 0;
    return passes ? spvd_select(b, passes, shadow, spvd_or_zero(b, other_shadow)) : shadow;
}

static spvd_id as_computed(struct spvd_tracer *t, spvd_id shadow, bool may_be_copy)
{
    if (shadow && may_be_copy)
        shadow = spvd_math_k(t->b, SpvOpBitwiseAnd, shadow, ~SPVD_SHADOW_IS_COPY);
    if (shadow)
        *spvd_map_at(t->g->context, &state_of(t)->computed, shadow) = true;
    return shadow;
}

static bool may_be_copy(struct spvd_tracer *t, spvd_id value, const struct spvd_shadow *shadow)
{
    for (uint32_t i = 0; spvd_traced(t, value)->checks & t->unwritten_check && i < shadow->count;
         i++)
        if (shadow->words[i] && !spvd_map_get(&state_of(t)->computed, shadow->words[i]))
            return true;
    return false;
}

static void compute(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_builder *b = t->b;
    struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    struct spvd_shadow given[4];
    uint32_t count = MIN(inputs.end - inputs.first, ARRAY_LEN(given));
    bool clears_copy = false;
    for (uint32_t k = 0; k < count; k++) {
        spvd_id value = passes_on(t, inst, inputs.first + k) ? inst[inputs.first + k] : 0;
        spvd_shadow_of(t, value, &given[k]);
        clears_copy |= may_be_copy(t, value, &given[k]);
    }
    for (uint32_t i = 0; i < out->count; i++) {
        spvd_id own[ARRAY_LEN(given)], all = 0;
        for (uint32_t k = 0; k < count; k++)
            own[k] = spvd_join_some(b, &given[k],
                                    spvd_depends_on(t->analysis, inst, inputs.first + k, i));
        for (uint32_t k = 0; k < count; k++)
            all = spvd_join(b, all,
                            inputs.first == 3 && count == 2
                                ? unless_masked(t, inst, 3 + k, i, own[k], own[1 - k])
                                : own[k]);
        if (all && spvd_flow_of(t->analysis, inst) == SPVD_FLOW_REDUCE)
            all = spvd_group_word(t, inst, SpvOpGroupNonUniformUMax, all);
        out->words[i] = spvd_inst_op(inst) == SpvOpBitcast ? all : as_computed(t, all, clears_copy);
    }
}

/* A sink that every way here has passed has seen it already. */
static bool is_judged(struct spvd_tracer *t, spvd_id shadow)
{
    struct undefined *state = state_of(t);
    uint32_t *at = spvd_map_at(t->g->context, &state->judged, shadow);
    if (*at && spvd_is_past(t, state->blocks.items[*at - 1]))
        return true;
    *SPVD_APPEND(t->g->context, state->blocks) = spvd_mark_here(t);
    *at = state->blocks.count;
    return false;
}

static spvd_id if_strict(struct spvd_builder *b, spvd_id shadow)
{
    return shadow ? spvd_shadow_if(b, spvd_has_bits(b, shadow, SPVD_SHADOW_IS_STRICT), shadow) : 0;
}

static void judge_use(struct spvd_tracer *t, const uint32_t *inst, struct spvd_use use)
{
    struct spvd_builder *b = t->b;
    uint32_t checks = spvd_traced(t, use.value)->checks;
    if (use.kind == SPVD_USE_CONVERTED || !spvd_in_slice(t, use.value))
        return;
    bool is_followed_on = use.kind == SPVD_USE_SHARED && spvd_can_poison(t, inst);
    if (use.kind >= SPVD_USE_OUTPUT && !(checks & t->strict_checks) && !is_followed_on)
        return;
    struct spvd_shadow shadow;
    spvd_shadow_of(t, use.value, &shadow);
    if (is_followed_on)
        spvd_poison_store(t, inst, &shadow);
    /* An image without a format may have one component. */
    if (use.kind == SPVD_USE_STORED && spvd_inst_op(inst) == SpvOpImageWrite &&
        spvd_written_format(t->module, inst) == SpvImageFormatUnknown)
        use.count = 1;
    spvd_id all = 0;
    bool skips_copies = use.kind == SPVD_USE_STORED && may_be_copy(t, use.value, &shadow);
    for (uint32_t i = 0; i < MIN(use.count, shadow.count); i++) {
        spvd_id own = shadow.words[i];
        if (own && use.kind >= SPVD_USE_OUTPUT && checks & ~t->strict_checks)
            own = checks & t->strict_checks ? if_strict(b, own) : 0;
        else if (own && skips_copies)
            own = spvd_glsl(b, GLSLstd450SMax, own, spvd_u32(b, 0));
        else if (own && is_judged(t, own))
            own = 0;
        all = spvd_join(b, all, own);
    }
    if (all)
        spvd_sink(t, all, spvd_number_sink(t, checks));
}

static void prepare_output(struct spvd_tracer *t, const struct spvd_local_variable *output)
{
    if (!t->ids[output->id].holds_unwritten)
        return;
    struct spvd_site site = spvd_site_of(t->g, t->inst, t->unwritten_check);
    site.access = SPVD_ACCESS_READ;
    spvd_site_describe(t->g, spvd_origin_of(t->analysis, output->id, t->inst), &site);
    spvd_cells_of(t, output->id)->number = spvd_number_site(t, &site);
}

static bool is_fragment_shader(const struct spvd_tracer *t)
{
    for (uint32_t i = 0; i < t->module->entry_points.count; i++)
        if (t->g->calls->chosen[i] &&
            t->module->entry_points.items[i].model != SpvExecutionModelFragment)
            return false;
    return true;
}

/* The shadow, if the fragment shader uses that output. unwritten stands for what nothing wrote. */
static spvd_id if_consumed_next(struct spvd_tracer *t, spvd_id shadow, uint32_t location,
                                uint32_t unwritten)
{
    struct spvd_builder *b = t->b;
    struct spvd_runtime *rt = t->g->rt;
    spvd_id stage = spvd_extract(b, spvd_shared_value(rt, &rt->memory->invocation), 0);
    spvd_id is_last = spvd_test(b, SpvOpIEqual, spvd_math_k(b, SpvOpIAdd, stage, 1),
                                SPVD_COMMAND_WORD(rt, last_stage, 0));
    spvd_id always = is_last, maybe = is_last;
    if (location != SPVD_AT_POSITION) {
        always = spvd_and(b, is_last,
                          spvd_has_bits(b, SPVD_COMMAND_WORD(rt, inputs.always_used, location / 32),
                                        1u << location % 32));
        maybe = spvd_and(b, is_last,
                         spvd_has_bits(b, SPVD_COMMAND_WORD(rt, inputs.used, location / 32),
                                       1u << location % 32));
    }
    spvd_id consumed = spvd_shadow_if(b, always, shadow);
    if (!unwritten)
        return consumed;
    spvd_id own =
        spvd_select(b, always, spvd_u32(b, SPVD_SHADOW_WHAT(SPVD_MEMORY_OUTPUT) | unwritten),
                    spvd_u32(b, SPVD_SHADOW_WHAT(SPVD_MEMORY_OUTPUT_MAYBE_USED) | unwritten));
    own = spvd_shadow_if(b, spvd_and(b, maybe, spvd_not(b, spvd_is_off(rt, t->unwritten_check))),
                         own);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, shadow, t->unwritten), own, consumed);
}

/* A shader does not know its attachments, so of its colours only the first's red counts. */
static void judge_output(struct spvd_tracer *t, const struct spvd_local_variable *output,
                         const struct spvd_shadow *shadow, spvd_id store)
{
    struct spvd_builder *b = t->b;
    const struct spvd_traced *traced = &t->ids[output->id];
    bool is_last = is_fragment_shader(t),
         may_be_lenient = traced->checks & ~t->strict_checks || traced->holds_unwritten;
    spvd_id all = 0;
    for (uint32_t i = 0; i < shadow->count; i++) {
        uint32_t location = spvd_location_at(t->analysis, output->id, i);
        spvd_id own = shadow->words[i], consumed = 0;
        if (!may_be_lenient || (is_last && (location == 0 || location == SPVD_AT_DEPTH)))
            consumed = own;
        else if (!is_last && location != SPVD_NO_LOCATION && location != SPVD_AT_DEPTH)
            consumed = if_consumed_next(t, own, location, spvd_cells_of(t, output->id)->number);
        if (consumed != own && traced->checks & t->strict_checks)
            consumed = spvd_join(b, consumed, if_strict(b, own));
        all = spvd_join(b, all, consumed);
    }
    if (all)
        spvd_sink(t, all, store);
}

static spvd_id describe(struct spvd_tracer *t, spvd_id shadow, spvd_id values[SPVD_FAULT_VALUES])
{
    (void)values;
    return spvd_unless_vetoed(t, shadow);
}

const struct spvd_rules spvd_undefined_rules = {
    .passes_on = passes_on,
    .is_sink = is_sink,
    .compute = compute,
    .use = judge_use,
    .prepare_output = prepare_output,
    .output = judge_output,
    .describe = describe,
    .may_cause_hang = true,
};
