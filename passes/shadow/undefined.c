#include "passes/shadow/undefined.h"

#include "passes/analysis/locations.h"
#include "passes/guard/describe.h"
#include "passes/runtime/command_state.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/cells.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/poison.h"
#include "passes/shadow/spread.h"

struct undefined {
    struct spvd_map computed; /* by a shadow's id: it is no copy's */
    struct spvd_map judged;   /* likewise: where a sink has had it, as a place in blocks, from 1 */
    SPVD_LIST(struct spvd_code_point) blocks;
};

static struct undefined *state_of(struct spvd_tracer *t)
{
    return spvd_rules_state(t, sizeof(struct undefined));
}

static bool is_sink(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use)
{
    if (spvd_inst_op(inst) == SpvOpBranchConditional)
        return !spvd_followed_choice(t, inst);
    return use.kind == SPVD_USE_DECIDES || use.kind == SPVD_USE_STORED ||
           use.kind == SPVD_USE_COMBINED || use.kind == SPVD_USE_GATHERED ||
           (use.kind == SPVD_USE_SHARED && spvd_can_poison(t, inst));
}

static spvd_id as_computed(struct spvd_tracer *t, spvd_id shadow, bool may_be_copy)
{
    if (shadow && may_be_copy)
        shadow = spvd_math_k(t->b, SpvOpBitwiseAnd, shadow, ~SPVD_SHADOW_IS_COPY);
    if (shadow)
        *spvd_map_at(t->g->context, &state_of(t)->computed, shadow) = true;
    return shadow;
}

static bool may_be_copy(struct spvd_tracer *t, spvd_id value)
{
    const struct spvd_traced *traced = spvd_traced(t, value);
    for (uint32_t i = 0; traced->shadow && i < spvd_scalars_of(t->analysis, value); i++)
        if (traced->shadow[i] && !spvd_map_get(&state_of(t)->computed, traced->shadow[i]))
            return traced->checks & t->checks_finding_unwritten;
    return !traced->shadow && traced->checks & t->checks_finding_unwritten;
}

static spvd_id as_element(struct spvd_tracer *t, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    return shadow ? spvd_shadow_if(b, spvd_test_k(b, SpvOpINotEqual, shadow, 0),
                                   spvd_math_k(b, SpvOpBitwiseOr, shadow, SPVD_SHADOW_IS_PARTIAL))
                  : 0;
}

static void compute(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    bool clears_copy = false;
    spvd_spread(t, inst, out);
    if (spvd_inst_op(inst) == SpvOpCompositeInsert)
        out->words[0] = as_element(t, out->words[0]);
    for (uint32_t word = inputs.first; word < inputs.end; word++)
        clears_copy |= may_be_copy(t, inst[word]);
    for (uint32_t i = 0; i < out->count; i++) {
        if (out->words[i] && spvd_flow_of(t->analysis, inst) == SPVD_FLOW_REDUCE)
            out->words[i] = spvd_group_word(t, inst, SpvOpGroupNonUniformUMax, out->words[i]);
        if (spvd_inst_op(inst) != SpvOpBitcast)
            out->words[i] = as_computed(t, out->words[i], clears_copy);
    }
}

/* A sink that every way here has passed has seen it already. */
static bool is_judged(struct spvd_tracer *t, spvd_id shadow)
{
    struct undefined *state = state_of(t);
    uint32_t *at = spvd_map_at(t->g->context, &state->judged, shadow);
    if (*at && spvd_is_past(t, state->blocks.items[*at - 1]))
        return true;
    *SPVD_APPEND(t->g->context, state->blocks) = spvd_point_here(t);
    *at = state->blocks.count;
    return false;
}

/* NULL if the use is a sink, or the value goes on with its shadow. */
static const char *why_lost(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use)
{
    if (use.kind == SPVD_USE_OUTPUT)
        return "an undefined value is not followed into an output that invocations share";
    if (use.kind == SPVD_USE_SHARED &&
        !(spvd_can_poison(t, inst) && spvd_points_to_poison(t->analysis, inst[1])))
        return "an undefined value is not followed into this shared memory";
    return use.kind == SPVD_USE_LOST ? "an undefined value cannot be followed from here" : NULL;
}

static void judge_use(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use)
{
    struct spvd_builder *b = t->b;
    uint32_t checks = spvd_traced(t, use.value)->checks;
    const char *reason = checks ? why_lost(t, inst, use) : NULL;
    if (reason)
        spvd_sites_decline_once(t->g->sites, spvd_site_of(t->g, inst, checks), reason);
    if (!is_sink(t, inst, use) || !spvd_in_slice(t, use.value))
        return;
    struct spvd_shadow shadow;
    spvd_shadow_of(t, use.value, &shadow);
    if (use.kind == SPVD_USE_SHARED) {
        spvd_poison_store(t, inst, &shadow);
        return;
    }
    /* An image without a format may have one component. */
    if (use.kind == SPVD_USE_STORED && spvd_inst_op(inst) == SpvOpImageWrite &&
        spvd_written_format(t->module, inst) == SpvImageFormatUnknown)
        use.count = 1;
    spvd_id all = 0;
    bool skips_copies = use.kind == SPVD_USE_STORED && may_be_copy(t, use.value);
    for (uint32_t i = 0; i < MIN(use.count, shadow.count); i++) {
        spvd_id own = shadow.words[i];
        if (own && skips_copies)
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

/* Whether what follows the shader takes one scalar of an output. Neither holds if both are 0. */
struct consumption {
    spvd_id always, maybe;
    enum spvd_memory_kind if_unwritten; /* and always taken */
};

static spvd_id is_colour_consumed(struct spvd_runtime *rt, uint32_t location)
{
    return spvd_has_bits(rt->b, SPVD_COMMAND_WORD(rt, consumed_colours, 0), 1u << location);
}

static struct consumption by_fragment_shader(struct spvd_runtime *rt, uint32_t location)
{
    struct spvd_builder *b = rt->b;
    if (location == SPVD_NO_LOCATION || location == SPVD_AT_DEPTH)
        return (struct consumption){ 0 };
    spvd_id stage = spvd_extract(b, spvd_own_invocation(rt), 0);
    spvd_id is_last = spvd_test(b, SpvOpIEqual, spvd_math_k(b, SpvOpIAdd, stage, 1),
                                SPVD_COMMAND_WORD(rt, last_stage, 0));
    if (location == SPVD_AT_POSITION)
        return (struct consumption){ is_last, is_last, SPVD_MEMORY_OUTPUT };
    uint32_t word = location / 32, bit = 1u << location % 32;
    /* An input is always used also if it is sure to reach the first red, which may go nowhere. */
    spvd_id always = spvd_and(b, is_last, is_colour_consumed(rt, 0));
    always =
        spvd_and(b, always, spvd_has_bits(b, SPVD_COMMAND_WORD(rt, inputs.always_used, word), bit));
    spvd_id maybe =
        spvd_and(b, is_last, spvd_has_bits(b, SPVD_COMMAND_WORD(rt, inputs.used, word), bit));
    return (struct consumption){ always, maybe, SPVD_MEMORY_OUTPUT };
}

/* A component that no path writes is like one that a vec3 lacks: its attachment may have room for
 * more than the program wants of it. */
static struct consumption by_attachment(struct spvd_runtime *rt, uint32_t location,
                                        bool is_written_somewhere)
{
    spvd_id is_taken = 0;
    if (location == SPVD_AT_DEPTH)
        is_taken = spvd_has_bits(rt->b, SPVD_COMMAND_WORD(rt, consumes_depth, 0), 1);
    else if (location < 4 * SPVD_COLOUR_LOCATIONS)
        is_taken = is_colour_consumed(rt, location);
    return (struct consumption){ is_taken, is_taken,
                                 is_written_somewhere ? SPVD_MEMORY_FRAGMENT_OUTPUT
                                                      : SPVD_MEMORY_OUTPUT_MAYBE_USED };
}

/* The shadow, if its scalar is consumed. unwritten numbers the site for what nothing wrote. */
static spvd_id if_consumed(struct spvd_tracer *t, spvd_id shadow, struct consumption by,
                           uint32_t unwritten)
{
    struct spvd_builder *b = t->b;
    spvd_id consumed = spvd_shadow_if(b, by.always, shadow);
    if (!unwritten)
        return consumed;
    const uint32_t warning = SPVD_SHADOW_WHAT(SPVD_MEMORY_OUTPUT_MAYBE_USED);
    uint32_t if_always = by.if_unwritten == SPVD_MEMORY_OUTPUT_MAYBE_USED
                             ? warning
                             : SPVD_ERROR_SHADOW(by.if_unwritten);
    spvd_id own = spvd_select(b, by.always, spvd_u32(b, if_always | unwritten),
                              spvd_u32(b, warning | unwritten));
    own = spvd_shadow_if(
        b, spvd_and(b, by.maybe, spvd_not(b, spvd_is_off(t->g->rt, t->unwritten_check))), own);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, shadow, t->unwritten), own, consumed);
}

static void judge_output(struct spvd_tracer *t, const struct spvd_local_variable *output,
                         const struct spvd_shadow *shadow, spvd_id store)
{
    bool is_last = is_fragment_shader(t);
    spvd_id all = 0;
    for (uint32_t i = 0; i < shadow->count; i++) {
        uint32_t location = spvd_interface_place(t->analysis, output->id, i);
        struct consumption by =
            is_last ? by_attachment(t->g->rt, location, output->written_somewhere >> i & 1)
                    : by_fragment_shader(t->g->rt, location);
        if (by.maybe)
            all = spvd_join(
                t->b, all,
                if_consumed(t, shadow->words[i], by, spvd_cells_of(t, output->id)->number));
    }
    if (all)
        spvd_sink(t, all, store);
}

static spvd_id describe(struct spvd_tracer *t, spvd_id shadow, spvd_id values[SPVD_FAULT_VALUES])
{
    (void)values;
    return spvd_poison_origin(t, shadow);
}

const struct spvd_rules spvd_undefined_rules = {
    .passes_on = spvd_spreads_from,
    .is_sink = is_sink,
    .link = spvd_poison_link,
    .compute = compute,
    .as_element = as_element,
    .use = judge_use,
    .prepare_output = prepare_output,
    .output = judge_output,
    .describe = describe,
    .list_queues = spvd_pending_list_queue,
    .follows_choices = true,
};
