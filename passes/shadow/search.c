#include "passes/shadow/search.h"

#include "passes/shadow/blame.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/float_ops.h"
#include "passes/shadow/function_names.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/retrace.h"
#include "passes/shadow/shared_table.h"

/* A longer search keeps too many operands in their registers. */
#define MAX_STEPS 24u
/* A value with several users gets a test of its own if each would repeat this many. */
#define MAX_REPEATED_STEPS 3u
#define MAX_MOVES 16u /* between a product and its sum */

static struct spvd_deferred *deferred_of(struct spvd_tracer *t, spvd_id value)
{
    return t->ids[value < t->module->bound ? value : 0].deferred;
}

static spvd_id is_not_below(struct spvd_tracer *t, const struct spvd_scalar_name *names,
                            uint64_t which, uint32_t limit)
{
    spvd_id most = 0;
    for (uint32_t i = 0; i < SPVD_MAX_FLOATS; i++)
        if (which >> i & 1)
            most = spvd_join(t->b, most, spvd_tested_magnitude(t, names[i]));
    /* The search of a scan needs every invocation, and not only those whose sums are spoilt. */
    const uint32_t *def = spvd_def(t->module, names[__builtin_ctzll(which)].value);
    if (def == t->inst && spvd_flow_of(t->analysis, def) == SPVD_FLOW_REDUCE &&
        (def[4] == SpvGroupOperationInclusiveScan || def[4] == SpvGroupOperationExclusiveScan))
        most = spvd_value(t->b, SpvOpGroupNonUniformUMax, t->b->u32, def[3],
                          SpvGroupOperationReduce, most);
    return spvd_test_k(t->b, SpvOpUGreaterThanEqual, most, limit);
}

static struct spvd_if begin_search(struct spvd_tracer *t, const struct spvd_scalar_name *names,
                                   uint64_t which, uint32_t limit)
{
    spvd_retrace_begin(t, names, which);
    return spvd_if_begin(t->b, is_not_below(t, names, which, limit),
                         SpvSelectionControlDontFlattenMask);
}

/* in_search may be NULL, and gets the shadows as they were. */
static void end_search(struct spvd_tracer *t, struct spvd_if *branch, uint64_t which,
                       struct spvd_shadow *out, spvd_id *in_search)
{
    struct spvd_builder *b = t->b;
    const struct spvd_shadow found = *out;
    for (uint32_t i = 0; i < out->count; i++)
        if (which >> i & 1)
            out->words[i] = spvd_only_if_made(b, out->words[i]);
    spvd_if_end(b, branch);
    for (uint32_t i = 0; i < out->count; i++) {
        if (!(which >> i & 1))
            continue;
        out->words[i] = spvd_if_phi(b, branch, 0, b->u32, out->words[i], spvd_u32(b, 0));
        if (in_search)
            in_search[i] = spvd_if_phi(b, branch, 0, b->u32, found.words[i], spvd_u32(b, 0));
    }
}

/* Returns a bit for each scalar that has a name. */
static uint64_t name_scalars(struct spvd_tracer *t, spvd_id value, struct spvd_scalar_name *names)
{
    uint64_t named = 0;
    for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, value); i++) {
        names[i] = spvd_first_name(t, (struct spvd_scalar_name){ value, i });
        named |= (uint64_t)(names[i].value != 0) << i;
    }
    return named;
}

void spvd_search_settle(struct spvd_tracer *t, spvd_id value, struct spvd_shadow *out)
{
    struct spvd_scalar_name names[SPVD_MAX_FLOATS];
    uint64_t open = 0;
    if (!deferred_of(t, value))
        return;
    name_scalars(t, value, names);
    for (uint32_t i = 0; i < out->count; i++)
        open |= (uint64_t)!spvd_is_settled(t, names[i], &out->words[i]) << i;
    if (!open)
        return;
    struct spvd_if branch = begin_search(t, names, open, SPVD_INFINITE_MAGNITUDE);
    for (uint32_t i = 0; i < out->count; i++)
        if (open >> i & 1)
            out->words[i] = spvd_retrace(t, names[i]);
    spvd_id in_search[SPVD_MAX_FLOATS];
    end_search(t, &branch, open, out, in_search);
    for (uint32_t i = 0; i < out->count; i++)
        if (open >> i & 1)
            deferred_of(t, names[i].value)->scalars[names[i].index].settled =
                (struct spvd_settled){ out->words[i], in_search[i], spvd_point_here(t) };
}

void spvd_search_narrowed(struct spvd_tracer *t, spvd_id value, struct spvd_shadow *out)
{
    struct spvd_builder *b = t->b;
    struct spvd_scalar_name names[SPVD_MAX_FLOATS];
    uint64_t named = name_scalars(t, value, names) & spvd_first_bits(out->count);
    if (!named)
        return;
    struct spvd_site site = spvd_site_of(t->g, t->inst, t->checks);
    site.size = 1;
    uint32_t number = spvd_number_site(t, &site);
    struct spvd_if branch = begin_search(t, names, named, SPVD_HALF_OVERFLOW_MAGNITUDE);
    for (uint32_t i = 0; i < out->count; i++) {
        if (!(named >> i & 1))
            continue;
        struct spvd_step_result step = { .inherited = spvd_retrace(t, names[i]),
                                         .number = number,
                                         .keeps_class = true };
        step.operands[0] =
            spvd_value(b, SpvOpBitcast, b->u32,
                       spvd_float_at(b, names[i].value, names[i].value, names[i].index));
        spvd_id own = spvd_math_k(b, SpvOpBitwiseAnd, step.operands[0], INT32_MAX);
        spvd_id fits = spvd_test_k(b, SpvOpULessThan, own, SPVD_HALF_OVERFLOW_MAGNITUDE);
        step.magnitude =
            spvd_select(b, fits, own, spvd_join(b, own, spvd_u32(b, SPVD_INFINITE_MAGNITUDE)));
        out->words[i] = spvd_blame(t, &step);
    }
    end_search(t, &branch, named, out, NULL);
}

/* A value that no instruction made is entered too, so that no earlier one's maker is blamed. */
void spvd_search_shared(struct spvd_tracer *t, const uint32_t *store)
{
    struct spvd_scalar_name names[SPVD_MAX_FLOATS];
    uint64_t named = name_scalars(t, store[2], names);
    if (!named)
        return;
    struct spvd_if branch = begin_search(t, names, named, SPVD_INFINITE_MAGNITUDE);
    spvd_id shadows[SPVD_MAX_FLOATS] = { 0 };
    uint32_t count = spvd_scalars_of(t->analysis, store[2]);
    for (uint32_t i = 0; i < count; i++)
        shadows[i] = named >> i & 1 ? spvd_retrace(t, names[i]) : spvd_u32(t->b, 0);
    spvd_shared_put(t, store[1], shadows, count);
    spvd_if_end(t->b, &branch);
}

/* Returns whether the scalar is a product, looking through moves and negations. */
static bool mark_product(struct spvd_tracer *t, struct spvd_scalar_name name, uint32_t moves)
{
    const uint32_t *def = spvd_def(t->module, name.value);
    if (moves == 0 || name.index >= spvd_scalars_of(t->analysis, name.value))
        return false;
    if (spvd_is_move(t->analysis, def))
        return mark_product(t, spvd_came_from(t->analysis, def, name.index), moves - 1);
    bool is_product =
        spvd_inst_op(def) == SpvOpFNegate
            ? mark_product(t, (struct spvd_scalar_name){ def[3], name.index }, moves - 1)
            : spvd_is_product(def);
    return t->ids[name.value].is_added |= is_product;
}

void spvd_search_note_sum(struct spvd_tracer *t, const uint32_t *inst)
{
    if (spvd_inst_op(inst) != SpvOpFAdd && spvd_inst_op(inst) != SpvOpFSub)
        return;
    for (uint32_t word = 3; word <= 4; word++)
        for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, inst[word]); i++)
            mark_product(t, (struct spvd_scalar_name){ inst[word], i }, MAX_MOVES);
}

static void settle_now(struct spvd_tracer *t, spvd_id value)
{
    struct spvd_shadow shadow;
    spvd_shadow_of(t, value, &shadow);
    deferred_of(t, value)->steps = 0;
}

/* The values that a search of the instruction goes on to. Returns how many there are. */
static uint32_t list_inputs(struct spvd_tracer *t, const uint32_t *inst,
                            spvd_id inputs[SPVD_MAX_FLOATS])
{
    struct spvd_inputs words = spvd_inputs_of(t->analysis, inst);
    uint32_t count = 0;
    inputs[0] = spvd_forwarded_to(t->analysis, inst).value;
    if (inputs[0])
        return 1;
    for (uint32_t word = words.first; word < words.end && count < SPVD_MAX_FLOATS; word++)
        if (count == 0 || inputs[count - 1] != inst[word])
            inputs[count++] = inst[word];
    return count;
}

static bool can_defer(struct spvd_tracer *t, const uint32_t *inst)
{
    spvd_id inputs[SPVD_MAX_FLOATS];
    if (!spvd_float_type_of(t->module, inst[2]))
        return false;
    bool selects = spvd_inst_op(inst) == SpvOpSelect;
    if (!selects && !spvd_is_move(t->analysis, inst))
        return spvd_inst_op(inst) == SpvOpLoad
                   ? spvd_names_shared_floats(t->analysis, inst[3])
                   : spvd_float_role_of(t->analysis, inst) >= SPVD_FLOAT_PASSES;
    for (uint32_t i = list_inputs(t, inst, inputs); i-- > 0;)
        if (spvd_float_type_of(t->module, inputs[i]) != spvd_float_type_of(t->module, inst[2]) &&
            !(selects && i == 0))
            return false;
    return true;
}

static void number_maker(struct spvd_tracer *t, const uint32_t *inst,
                         struct spvd_deferred *deferred)
{
    struct spvd_site site = spvd_site_of(t->g, inst, t->checks);
    struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    if (spvd_flow_of(t->analysis, inst) == SPVD_FLOW_COMPUTE &&
        spvd_is_componentwise(t->analysis, inst))
        while (site.size < MIN(inputs.end - inputs.first, SPVD_MAX_OPERANDS) &&
               spvd_float_type_of(t->module, inst[inputs.first + site.size]))
            site.size++;
    if (t->checks & SPVD_CHECK_NAN && spvd_is_glsl(t->module, inst))
        site.format = spvd_sites_string(t->g->sites, spvd_glsl_function_name(inst[4]));
    deferred->number = spvd_number_site(t, &site);
    deferred->operand_count = site.size;
}

/* A product is not tested if its operands can be, since its test may have to repeat it. */
static void keep_search_short(struct spvd_tracer *t, const uint32_t *inst,
                              struct spvd_deferred *deferred)
{
    spvd_id inputs[SPVD_MAX_FLOATS];
    uint32_t count = list_inputs(t, inst, inputs), own = !deferred->is_move;
    bool forwards = deferred->is_move || spvd_inst_op(inst) == SpvOpFNegate;
    deferred->is_product = spvd_is_product(inst);
    deferred->steps = own;
    for (uint32_t i = 0; i < count; i++) {
        const struct spvd_deferred *input = deferred_of(t, inputs[i]);
        deferred->steps += input ? input->steps : 0;
        deferred->is_product |= input && forwards && input->is_product;
    }
    if (deferred->steps < (t->ids[inst[2]].users > 1 ? MAX_REPEATED_STEPS : MAX_STEPS))
        return;
    if (!deferred->is_product || deferred->steps >= 2 * MAX_STEPS) {
        settle_now(t, inst[2]);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct spvd_deferred *input = deferred_of(t, inputs[i]);
        if (input && !input->is_product && input->steps > 1) {
            deferred->steps -= MIN(input->steps, deferred->steps - own);
            settle_now(t, inputs[i]);
        }
    }
}

bool spvd_search_defer(struct spvd_tracer *t, const uint32_t *inst)
{
    if (!can_defer(t, inst))
        return false;
    uint32_t count = spvd_scalars_of(t->analysis, inst[2]);
    struct spvd_deferred *deferred =
        spvd_alloc(t->g->context, 1, sizeof(*deferred) + count * sizeof(deferred->scalars[0]));
    deferred->is_move = spvd_is_move(t->analysis, inst);
    for (uint32_t i = 0; deferred->is_move && i < count; i++)
        deferred->scalars[i].moved = spvd_first_name(t, spvd_came_from(t->analysis, inst, i));
    if (spvd_float_role_of(t->analysis, inst) >= SPVD_FLOAT_MAKES)
        number_maker(t, inst, deferred);
    t->ids[inst[2]].deferred = deferred;
    /* Later, other invocations may be active. */
    if (spvd_flow_of(t->analysis, inst) == SPVD_FLOW_REDUCE)
        settle_now(t, inst[2]);
    else
        keep_search_short(t, inst, deferred);
    return true;
}
