#include "passes/checks/nan/attachments.h"

#include "passes/analysis/locations.h"
#include "passes/runtime/command_state.h"
#include "passes/shadow/bits.h"
#include "passes/shadow/blame.h"
#include "passes/shadow/engine.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/pending.h"

/* The outputs that such stores write, each with a private word: the shadow of the last store of too
 * great a value. No two share a first component. */
struct colours {
    struct colour {
        const struct spvd_local_variable *output;
        spvd_id last_overflow;
    } items[4 * SPVD_COLOUR_LOCATIONS];
};

static struct colours *colours_of(struct spvd_tracer *t)
{
    return spvd_rules_state(t, sizeof(struct colours));
}

/* The type of an output's elements, or its own if it is no array. */
static spvd_id element_of(const struct spvd_module *module, spvd_id type)
{
    return spvd_def_op(module, type) == SpvOpTypeArray ? spvd_def(module, type)[2] : type;
}

/* A constant is taken for a marker that is meant to be out of range. */
bool spvd_stores_colour(struct spvd_analysis *analysis, const uint32_t *inst)
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_entry_point *entry = spvd_lone_entry(analysis);
    if (spvd_inst_op(inst) != SpvOpStore || !entry || entry->model != SpvExecutionModelFragment ||
        spvd_is_constant(module, inst[2]) || !spvd_float_type_of(module, inst[2]))
        return false;
    const struct spvd_local_variable *output = spvd_local_of(analysis, inst[1]);
    if (!spvd_is_followed(output) || output->storage != SpvStorageClassOutput)
        return false;
    uint32_t width;
    const uint32_t *scalar = spvd_scalar_of(module, element_of(module, output->type), &width);
    return spvd_inst_op(scalar) == SpvOpTypeFloat && scalar[2] == 32 &&
           spvd_interface_place(analysis, output->id, 0) < 4 * SPVD_COLOUR_LOCATIONS;
}

static spvd_id overflows(struct spvd_builder *b, spvd_id bits)
{
    spvd_id excess = spvd_math_k(b, SpvOpISub, spvd_math_k(b, SpvOpBitwiseAnd, bits, INT32_MAX),
                                 SPVD_HALF_OVERFLOW_MAGNITUDE);
    return spvd_test_k(b, SpvOpULessThan, excess,
                       SPVD_INFINITE_MAGNITUDE - SPVD_HALF_OVERFLOW_MAGNITUDE);
}

static struct colour *colour_of(struct spvd_tracer *t, const struct spvd_local_variable *output)
{
    struct spvd_builder *b = t->b;
    struct colour *colour = &colours_of(t)->items[spvd_interface_place(t->analysis, output->id, 0)];
    if (!colour->output)
        *colour = (struct colour){ output, spvd_variable(b, SpvStorageClassPrivate, b->u32,
                                                         spvd_u32(b, 0), "spvd_last_overflow") };
    return colour;
}

void spvd_colour_note_store(struct spvd_tracer *t, const uint32_t *store)
{
    struct spvd_builder *b = t->b;
    const struct colour *colour = colour_of(t, spvd_local_of(t->analysis, store[1]));
    struct spvd_site site = spvd_site_of(t->g, store, SPVD_CHECK_NAN);
    site.size = 1;
    struct spvd_step_result step = { spvd_u32(b, SPVD_INFINITE_MAGNITUDE),
                                     .number = spvd_number_site(t, &site) };
    spvd_cursor_before(b, store);
    spvd_id great = spvd_u32(b, 0);
    uint32_t place = spvd_fixed_place(t->analysis, store[1]);
    for (uint32_t i = spvd_scalars_of(t->analysis, store[2]); i-- > 0;) {
        spvd_id bits = spvd_value(b, SpvOpBitcast, b->u32, spvd_float_at(b, store[2], store[2], i));
        uint32_t location = place == UINT32_MAX
                                ? SPVD_NO_LOCATION
                                : spvd_interface_place(t->analysis, colour->output->id, place + i);
        uint32_t may_be_at = location < 4 * SPVD_COLOUR_LOCATIONS ? 1u << location : UINT32_MAX;
        spvd_id is_half = spvd_has_bits(b, SPVD_COMMAND_WORD(t->g->rt, half_colours, 0), may_be_at);
        great = spvd_select(b, spvd_and(b, is_half, overflows(b, bits)), bits, great);
    }
    struct spvd_if has_great = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, great, 0), 0);
    step.operands[0] = great;
    spvd_emit(b, SpvOpStore, colour->last_overflow, spvd_blame(t, &step));
    spvd_if_end(b, &has_great);
}

/* The shadow of its last great store, if the output still has such a value in a half. */
static spvd_id judge_colour(struct spvd_tracer *t, const struct colour *colour)
{
    struct spvd_builder *b = t->b;
    const struct spvd_local_variable *output = colour->output;
    spvd_id element = element_of(t->module, output->type), great = spvd_u32(b, 0);
    spvd_id whole = spvd_value(b, SpvOpLoad, output->type, output->id), words = 0;
    uint32_t width = spvd_scalars_in(t->analysis, element);
    for (uint32_t i = 0; i < spvd_scalars_in(t->analysis, output->type); i++) {
        uint32_t location = spvd_interface_place(t->analysis, output->id, i);
        if (location >= 4 * SPVD_COLOUR_LOCATIONS)
            break;
        if (i % width == 0)
            words = spvd_value(b, SpvOpBitcast, spvd_type_vector(b, b->u32, width),
                               element == output->type ? whole
                                                       : spvd_value(b, SpvOpCompositeExtract,
                                                                    element, whole, i / width));
        spvd_id is_great = overflows(b, width > 1 ? spvd_extract(b, words, i % width) : words);
        great = spvd_math(b, SpvOpBitwiseOr, great,
                          spvd_shadow_if(b, is_great, spvd_u32(b, 1u << location)));
    }
    great = spvd_math(b, SpvOpBitwiseAnd, great, SPVD_COMMAND_WORD(t->g->rt, half_colours, 0));
    spvd_id is_lost = spvd_test_k(b, SpvOpINotEqual, great, 0);
    return spvd_shadow_if(b, is_lost, spvd_value(b, SpvOpLoad, b->u32, colour->last_overflow));
}

static void build_judge(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    struct spvd_tracer *t = spvd_tracer_of(rt->user, SPVD_CHECK_NAN);
    const struct colours *colours = colours_of(t);
    spvd_function_add(b, id, "spvd_judge_colours", &b->void_type, 1, NULL);
    spvd_id shadow = 0;
    for (size_t i = 0; i < ARRAY_LEN(colours->items); i++)
        if (colours->items[i].output)
            shadow = spvd_join(b, shadow, judge_colour(t, &colours->items[i]));
    if (shadow) {
        spvd_save_operands(t, shadow);
        spvd_sink(t, shadow, spvd_math_k(b, SpvOpBitwiseAnd, shadow, SPVD_SHADOW_NUMBER));
    }
    spvd_function_return(b, 0);
}

void spvd_colours_judge(struct spvd_tracer *t)
{
    const struct spvd_block *block = t->g->cfg->nodes[t->g->rpo].block;
    if (spvd_inst_op(t->module->words + block->terminator) != SpvOpReturn ||
        !spvd_is_in_entry(t->g))
        return;
    spvd_pending_reserve(t);
    spvd_cursor_to(t->b, block->tail);
    spvd_call(t->b, spvd_helper(t->g->rt, build_judge, 0));
}
