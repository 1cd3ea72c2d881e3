/* nan: a NaN or an infinity that an instruction made, and that reaches a buffer, an image, an
 * output or a conversion to an integer. It only reports. */
#include "passes/analysis/subgroups.h"
#include "passes/checks/nan/attachments.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/bits.h"
#include "passes/shadow/blame.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/engine.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/float_ops.h"
#include "passes/shadow/matrices.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/search.h"
#include "passes/shadow/shared_table.h"
#include "passes/shadow/slice.h"

struct nan {
    struct spvd_map selected; /* by id: a conversion to an integer that a select takes */
    bool has_colours;
};

static struct nan *state_of(struct spvd_guard *g)
{
    return spvd_check_state(g, SPVD_CHECK_NAN, sizeof(struct nan));
}

static bool is_source(struct spvd_guard *g, const uint32_t *inst)
{
    if (spvd_inst_op(inst) == SpvOpSelect)
        for (uint32_t word = 4; word <= 5; word++)
            if (spvd_def_op(g->module, inst[word]) == SpvOpConvertFToS ||
                spvd_def_op(g->module, inst[word]) == SpvOpConvertFToU)
                *spvd_map_at(g->context, &state_of(g)->selected, inst[word]) = true;
    if (spvd_stores_colour(g->analysis, inst))
        return state_of(g)->has_colours = true;
    /* A search must repeat every product, since to use one would keep it from being fused. */
    return spvd_float_role_of(g->analysis, inst) >=
           (spvd_is_product(inst) ? SPVD_FLOAT_KEEPS : SPVD_FLOAT_MAKES);
}

/* Translators convert first, and then select another integer for a NaN. Such an integer is followed
 * like cast bits. */
static bool is_selected(struct spvd_tracer *t, const uint32_t *inst)
{
    return spvd_map_get(&state_of(t->g)->selected, inst[2]);
}

static bool passes_on(struct spvd_tracer *t, const uint32_t *inst, uint32_t word)
{
    (void)word;
    return spvd_float_role_of(t->analysis, inst) != SPVD_FLOAT_OTHER || is_selected(t, inst);
}

static bool is_sink(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use)
{
    if (spvd_stores_traced_tensor(t->analysis, inst))
        return use.value == inst[2];
    return use.kind == SPVD_USE_STORED || use.kind == SPVD_USE_COMBINED ||
           use.kind == SPVD_USE_OUTPUT || (use.kind == SPVD_USE_CONVERTED && !is_selected(t, inst));
}

static bool stores_shared_floats(struct spvd_tracer *t, const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpStore && spvd_float_type_of(t->module, inst[2]) &&
           spvd_names_shared_floats(t->analysis, inst[1]);
}

static void link_instruction(struct spvd_tracer *t, const uint32_t *inst)
{
    spvd_search_note_sum(t, inst);
    bool has_tile = spvd_has_traced_tile(t->analysis, inst);
    if (stores_shared_floats(t, inst) || (has_tile && !spvd_inst_result(inst)))
        spvd_link(t, inst[2], inst[1]);
    else if (has_tile ||
             (spvd_inst_op(inst) == SpvOpLoad && spvd_names_shared_floats(t->analysis, inst[3])))
        spvd_link(t, inst[3], inst[2]);
}

static void pack_halves(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_builder *b = t->b;
    struct spvd_shadow halves;
    spvd_shadow_clear(&halves, 2);
    spvd_search_narrowed(t, inst[5], &halves);
    /* A driver that rounds towards zero makes no infinity. */
    for (uint32_t i = 0; i < 2 && halves.words[i]; i++) {
        spvd_id half =
            spvd_half_magnitude(b, spvd_math_k(b, SpvOpShiftRightLogical, inst[2], 16 * i));
        halves.words[i] =
            spvd_select(b, spvd_test_k(b, SpvOpULessThan, half, SPVD_INFINITE_MAGNITUDE),
                        spvd_u32(b, 0), halves.words[i]);
    }
    out->words[0] = spvd_merge_some(t, &halves, UINT64_MAX);
}

/* What a search cannot repeat. A float keeps a shadow only if it has that shadow's class. */
static void compute(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_builder *b = t->b;
    uint32_t word = spvd_inputs_of(t->analysis, inst).first;
    struct spvd_shadow input;
    if (spvd_float_role_of(t->analysis, inst) == SPVD_FLOAT_NARROWS) {
        if (spvd_inst_op(inst) == SpvOpFConvert)
            spvd_search_narrowed(t, inst[3], out);
        else
            pack_halves(t, inst, out);
        return;
    }
    if (spvd_is_traced_matrix(t->analysis, inst[2])) {
        out->words[0] =
            spvd_matrix_shadow(t, inst, spvd_float_role_of(t->analysis, inst) == SPVD_FLOAT_MAKES);
        return;
    }
    spvd_shadow_of(t, spvd_inst_word(inst, word), &input);
    for (uint32_t i = 0; i < out->count; i++) {
        out->words[i] = spvd_merge_some(t, &input, spvd_depends_on(t->analysis, inst, word, i));
        if (out->words[i] && spvd_float_type_of(t->module, inst[2]))
            out->words[i] = spvd_confirm(t, out->words[i], spvd_magnitude_at(b, inst[2], i));
    }
}

static spvd_id confirm_element(struct spvd_tracer *t, spvd_id element, spvd_id shadow)
{
    return spvd_float_type_of(t->module, element)
               ? spvd_confirm(t, shadow, spvd_magnitude_at(t->b, element, 0))
               : 0;
}

static void let_out(struct spvd_tracer *t, const struct spvd_shadow *shadow, spvd_id sink)
{
    spvd_id any = spvd_merge_some(t, shadow, UINT64_MAX);
    if (!any)
        return;
    spvd_save_operands(t, any);
    spvd_sink(t, any, sink ? sink : spvd_number_sink(t, t->checks));
}

static void store_tensor(struct spvd_tracer *t, const uint32_t *store)
{
    struct spvd_shadow shadow;
    spvd_id is_whole;
    spvd_shadow_of(t, store[2], &shadow);
    if (!shadow.words[0])
        return;
    const bool is_known = spvd_stores_whole_matrix(t->g, store, &is_whole);
    if (!is_known || is_whole)
        spvd_sites_decline_once(t->g->sites, spvd_site_of(t->g, store, SPVD_CHECK_NAN),
                                "a matrix is not judged where its tensor drops a part of it");
    if (!is_known)
        return;
    shadow.words[0] = spvd_matrix_confirm(
        t, store[2], is_whole ? spvd_shadow_if(t->b, is_whole, shadow.words[0]) : shadow.words[0]);
    let_out(t, &shadow, 0);
}

static void judge_use(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use)
{
    struct spvd_shadow shadow;
    if (use.kind == SPVD_USE_STORED &&
        spvd_float_role_of(t->analysis, inst) == SPVD_FLOAT_NARROWS) {
        spvd_shadow_clear(&shadow, use.count);
        spvd_search_narrowed(t, use.value, &shadow);
        let_out(t, &shadow, 0);
    } else if (spvd_stores_traced_tensor(t->analysis, inst)) {
        if (is_sink(t, inst, use))
            store_tensor(t, inst);
    } else if (is_sink(t, inst, use)) {
        spvd_shadow_of(t, use.value, &shadow);
        shadow.count = MIN(shadow.count, use.count);
        if (shadow.words[0] && spvd_is_cooperative(t->module, spvd_type_of(t->module, use.value)))
            shadow.words[0] = spvd_is_traced_matrix(t->analysis, use.value)
                                  ? spvd_matrix_confirm(t, use.value, shadow.words[0])
                                  : 0;
        let_out(t, &shadow, 0);
    } else if (use.kind == SPVD_USE_SHARED && stores_shared_floats(t, inst)) {
        if (spvd_in_slice(t, inst[1]))
            spvd_search_shared(t, inst);
    } else if (use.kind == SPVD_USE_SHARED && spvd_has_traced_tile(t->analysis, inst)) {
        if (spvd_in_slice(t, inst[1]))
            spvd_matrix_store_shared(t, inst);
    } else if (use.kind >= SPVD_USE_SHARED && spvd_traced(t, use.value)->checks && !*t->copy) {
        spvd_sites_decline(t->g->sites, spvd_site_of(t->g, inst, SPVD_CHECK_NAN),
                           "a NaN cannot be followed from here");
    }
}

static void judge_output(struct spvd_tracer *t, const struct spvd_local_variable *output,
                         const struct spvd_shadow *shadow, spvd_id store)
{
    (void)output;
    let_out(t, shadow, store);
}

static spvd_id describe(struct spvd_tracer *t, spvd_id shadow, spvd_id values[SPVD_FAULT_VALUES])
{
    shadow = spvd_shared_resolve(t, shadow);
    spvd_describe_operands(t, shadow, values);
    return spvd_select(t->b, spvd_is_off(t->g->rt, SPVD_CHECK_NAN), spvd_u32(t->b, 0), shadow);
}

/* Arithmetic on a cooperative vector, or on floats of another encoding. */
static void decline_other_floats(struct spvd_guard *g, const uint32_t *inst)
{
    const struct spvd_module *module = g->module;
    uint32_t op = spvd_inst_op(inst);
    const uint32_t *type = spvd_def(module, spvd_type_of(module, spvd_inst_result(inst)));
    bool is_cooperative = spvd_inst_op(type) == SPVD_OP_TYPE_MATRIX_KHR ||
                          spvd_inst_op(type) == SPVD_OP_TYPE_VECTOR_ID ||
                          spvd_inst_op(type) == SpvOpTypeCooperativeMatrixNV;
    bool computes =
        (op >= SpvOpFAdd && op <= SpvOpDot) || spvd_op_info(op)->flags & SPVD_OP_COOPERATIVE;
    if (is_cooperative && computes && spvd_def_op(module, type[2]) == SpvOpTypeFloat &&
        !is_source(g, inst))
        spvd_sites_decline_once(
            g->sites, spvd_site_of(g, inst, SPVD_CHECK_NAN),
            spvd_may_add_subgroup_arithmetic(g->analysis)
                ? "only a cooperative matrix of IEEE floats is followed"
                : "subgroup arithmetic is not known to be available in this stage");
}

static void check_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    if (spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_ARITHMETIC)
        decline_other_floats(g, inst);
    else if (state_of(g)->has_colours && spvd_stores_colour(g->analysis, inst))
        spvd_colour_note_store(spvd_tracer_of(g, SPVD_CHECK_NAN), inst);
}

static void follow_matrix_load(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_tracer *t = spvd_tracer_of(g, SPVD_CHECK_NAN);
    if (!t || spvd_inst_op(inst) != SPVD_OP_MATRIX_LOAD_KHR)
        return;
    if (spvd_in_slice(t, inst[2])) {
        spvd_cursor_after(g->b, inst);
        spvd_spoil(t, 0, spvd_matrix_load_shared(t, inst));
    } else if (spvd_traced(t, inst[3])->checks && !spvd_has_traced_tile(g->analysis, inst)) {
        spvd_sites_decline_once(g->sites, spvd_site_of(g, inst, SPVD_CHECK_NAN),
                                "a NaN cannot be followed into this matrix");
    }
}

static void end_block(struct spvd_guard *g)
{
    if (state_of(g)->has_colours)
        spvd_colours_judge(spvd_tracer_of(g, SPVD_CHECK_NAN));
}

static const struct spvd_rules rules = {
    .passes_on = passes_on,
    .is_sink = is_sink,
    .link = link_instruction,
    .defer = spvd_search_defer,
    .settle = spvd_search_settle,
    .compute = compute,
    .confirm_element = confirm_element,
    .use = judge_use,
    .output = judge_output,
    .describe = describe,
    .list_queues = spvd_pending_list_queue,
};

const struct spvd_hooks spvd_nan_hooks = {
    .classes = SPVD_CLASS_BIT(ARITHMETIC) | SPVD_CLASS_BIT(ACCESS),
    .instruction = check_instruction,
    .after_instruction = follow_matrix_load,
    .block_end = end_block,
    .tracing = &(const struct spvd_tracing){ &rules, is_source, .names_use = true },
};
