#include "passes/shadow/carry.h"

#include "passes/guard/describe.h"
#include "passes/shadow/cells.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/slice.h"

static uint32_t scalars_behind(struct spvd_tracer *t, spvd_id pointer)
{
    return spvd_scalars_in(t->analysis, spvd_pointee(t->module, spvd_type_of(t->module, pointer)));
}

static bool has_cells(struct spvd_tracer *t, spvd_id pointer)
{
    return spvd_in_slice(t, pointer) && spvd_is_followed(spvd_local_of(t->analysis, pointer));
}

/* What nothing wrote has no source until it is read. */
static void read_memory(struct spvd_tracer *t, spvd_id pointer, struct spvd_shadow *out)
{
    struct spvd_builder *b = t->b;
    if (!has_cells(t, pointer))
        return;
    spvd_cells_read(t, pointer, out);
    if (!t->unwritten || !spvd_may_read_unwritten(t->analysis, t->inst))
        return;
    struct spvd_site site = spvd_site_of(t->g, t->inst, t->unwritten_check);
    site.access = SPVD_ACCESS_READ;
    spvd_site_describe(t->g, spvd_origin_of(t->analysis, pointer, t->inst), &site);
    spvd_id own = spvd_source_shadow(t, &site, t->unwritten);
    for (uint32_t i = 0; i < out->count; i++)
        out->words[i] = spvd_select(b, spvd_test_k(b, SpvOpIEqual, out->words[i], t->unwritten),
                                    own, out->words[i]);
}

void spvd_shadow_of(struct spvd_tracer *t, spvd_id value, struct spvd_shadow *out)
{
    if (spvd_kind_of(t->module, value) == SPVD_KIND_LOCAL) {
        spvd_shadow_clear(out, scalars_behind(t, value));
        read_memory(t, value, out);
        return;
    }
    spvd_shadow_clear(out, spvd_scalars_of(t->analysis, value));
    if (!spvd_in_slice(t, value) || !out->count)
        return;
    if (t->ids[value].shadow) {
        memcpy(out->words, t->ids[value].shadow, out->count * sizeof(spvd_id));
    } else if (spvd_def_op(t->module, value) == SpvOpUndef) {
        struct spvd_site site = spvd_site_of(t->g, t->inst, t->unwritten_check);
        site.access = SPVD_ACCESS_READ;
        spvd_id own = spvd_source_shadow(t, &site, t->unwritten);
        for (uint32_t i = 0; i < out->count; i++)
            out->words[i] = own;
    } else if (t->rules->settle) {
        t->rules->settle(t, value, out);
    }
}

static void keep(struct spvd_tracer *t, spvd_id value, const struct spvd_shadow *shadow)
{
    t->ids[value].shadow = SPVD_NEW(t->g->context, spvd_id, shadow->count + 1);
    memcpy(t->ids[value].shadow, shadow->words, shadow->count * sizeof(spvd_id));
}

/* What an undefined condition chooses is undefined, as with a select. */
static void add_condition(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *chosen)
{
    struct spvd_shadow condition;
    spvd_shadow_of(t, spvd_followed_choice(t, inst), &condition);
    for (uint32_t i = 0; condition.count && i < chosen->count; i++)
        chosen->words[i] = spvd_merge(t, chosen->words[i], condition.words[0]);
}

static void receive(struct spvd_tracer *t, spvd_id value, spvd_id owner)
{
    struct spvd_shadow shadow;
    spvd_shadow_clear(&shadow, spvd_scalars_of(t->analysis, value));
    if (!shadow.count || !spvd_in_slice(t, value))
        return;
    if (spvd_in_slice(t, owner))
        spvd_cells_read(t, owner, &shadow);
    if (t->rules->confirm_element && shadow.words[0] && shadow.count == 1 &&
        spvd_def_op(t->module, value) == SpvOpFunctionParameter &&
        t->ids[t->b->function->id].is_per_element)
        shadow.words[0] = t->rules->confirm_element(t, value, shadow.words[0]);
    add_condition(t, spvd_def(t->module, value), &shadow);
    keep(t, value, &shadow);
}

static void send(struct spvd_tracer *t, spvd_id value, spvd_id owner)
{
    struct spvd_shadow shadow;
    if (!spvd_in_slice(t, owner))
        return;
    spvd_shadow_of(t, value, &shadow);
    spvd_cells_write(t, owner, &shadow);
}

/* From an element's shadow to that of the matrix in the owner's cells, once it holds the element.
 */
static spvd_id with_element(struct spvd_tracer *t, spvd_id owner, spvd_id shadow)
{
    struct spvd_shadow others = { .count = 1 };
    if (t->rules->confirm_element)
        spvd_cells_read(t, owner, &others);
    if (t->rules->as_element)
        shadow = t->rules->as_element(t, shadow);
    return spvd_join(t->b, shadow, others.words[0]);
}

/* The function of a per-element operation returns the elements of one matrix in turn. */
static void send_result(struct spvd_tracer *t, spvd_id value)
{
    const spvd_id function = t->b->function->id;
    struct spvd_shadow shadow;
    if (!spvd_in_slice(t, function))
        return;
    spvd_shadow_of(t, value, &shadow);
    if (t->ids[function].is_per_element)
        shadow.words[0] = with_element(t, function, shadow.words[0]);
    spvd_cells_write(t, function, &shadow);
}

static void clear_result(struct spvd_tracer *t, spvd_id function)
{
    if (spvd_in_slice(t, function) && t->ids[function].is_per_element)
        spvd_cells_write(t, function, &(struct spvd_shadow){ .count = 1 });
}

void spvd_carry_into_block(struct spvd_tracer *t)
{
    const struct spvd_block *block = t->g->cfg->nodes[t->g->rpo].block;
    if (t->g->rpo == 0)
        for (const uint32_t *parameter = t->module->words + t->b->function->start;
             (parameter = spvd_next_parameter(parameter));)
            receive(t, parameter[2], parameter[2]);
    SPVD_EACH_INST (t->module, inst, block->start, block->body)
        if (spvd_inst_op(inst) == SpvOpPhi)
            receive(t, inst[2], inst[2]);
}

void spvd_carry_out_of_block(struct spvd_tracer *t, const struct spvd_counted_loop *loop)
{
    if (spvd_inst_op(t->inst) == SpvOpReturnValue)
        send_result(t, t->inst[1]);
    for (const struct spvd_phi_input *input =
             spvd_phi_inputs_from(t, t->g->cfg->nodes[t->g->rpo].block);
         input; input = input->next)
        if (!loop || spvd_loop_def(loop, input->phi))
            send(t, input->value, input->phi);
}

/* As it is: what is unwritten stays so. */
static void copy_cells(struct spvd_tracer *t, spvd_id from, spvd_id to)
{
    struct spvd_shadow shadow;
    if (scalars_behind(t, to) > SPVD_MAX_VALUE_SCALARS) {
        spvd_cells_copy(t, has_cells(t, from) ? from : 0, to);
        return;
    }
    spvd_shadow_clear(&shadow, scalars_behind(t, to));
    if (has_cells(t, from))
        spvd_cells_read(t, from, &shadow);
    spvd_cells_write(t, to, &shadow);
}

static void pass_arguments(struct spvd_tracer *t, const uint32_t *call, bool is_after)
{
    const uint32_t *parameter = spvd_def(t->module, call[3]);
    if (!is_after)
        clear_result(t, call[3]);
    for (uint32_t word = 4;
         word < spvd_inst_words(call) && (parameter = spvd_next_parameter(parameter)); word++) {
        if (!spvd_in_slice(t, parameter[2]))
            continue;
        if (!is_after && has_cells(t, parameter[2]))
            copy_cells(t, call[word], parameter[2]);
        else if (!is_after)
            send(t, call[word], parameter[2]);
        else if (has_cells(t, call[word]) && spvd_local_of(t->analysis, parameter[2])->write_count)
            copy_cells(t, parameter[2], call[word]);
    }
}

static void pass_elements(struct spvd_tracer *t, const uint32_t *inst)
{
    const uint32_t *parameter = spvd_element_parameter(t->module, inst);
    if (!parameter)
        return;
    clear_result(t, inst[4]);
    send(t, inst[3], parameter[2]);
    for (uint32_t word = 5;
         word < spvd_inst_words(inst) && (parameter = spvd_next_parameter(parameter)); word++)
        if (spvd_scalars_of(t->analysis, parameter[2]))
            send(t, inst[word], parameter[2]);
}

static void store(struct spvd_tracer *t, const uint32_t *inst)
{
    struct spvd_builder *b = t->b;
    struct spvd_shadow shadow;
    if (scalars_behind(t, inst[1]) > SPVD_MAX_VALUE_SCALARS) {
        copy_cells(t, spvd_copied_whole(t->analysis, inst), inst[1]);
        return;
    }
    spvd_shadow_of(t, inst[2], &shadow);
    shadow.count = scalars_behind(t, inst[1]);
    add_condition(t, inst, &shadow);
    if (spvd_points_into_matrix(t->analysis, inst[1]))
        shadow.words[0] = with_element(t, inst[1], shadow.words[0]);
    spvd_cells_write(t, inst[1], &shadow);
    if (spvd_local_of(t->analysis, inst[1])->storage != SpvStorageClassOutput)
        return;
    spvd_id any = spvd_merge_some(t, &shadow, UINT64_MAX);
    if (!any)
        return;
    struct spvd_cells *cells = spvd_cells_of(t, inst[1]);
    if (!cells->last_store)
        cells->last_store =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_last_store");
    spvd_id before = spvd_value(b, SpvOpLoad, b->u32, cells->last_store);
    spvd_id own = spvd_number_sink(t, spvd_traced(t, inst[2])->checks);
    spvd_emit(b, SpvOpStore, cells->last_store,
              spvd_select(b, spvd_test_k(b, SpvOpIEqual, any, 0), before, own));
}

void spvd_carry_before(struct spvd_tracer *t, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpFunctionCall)
        pass_arguments(t, inst, false);
    else if (op == SPVD_OP_MATRIX_PER_ELEMENT)
        pass_elements(t, inst);
    else if ((op == SpvOpStore || op == SpvOpCopyMemory) && has_cells(t, inst[1]) &&
             !spvd_is_overwritten(t->analysis, inst))
        store(t, inst);
}

static void move(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_scalar_name names[SPVD_MAX_VALUE_SCALARS];
    struct spvd_shadow from;
    for (uint32_t i = 0; i < out->count; i++)
        names[i] = spvd_came_from(t->analysis, inst, i);
    for (uint32_t i = 0; i < out->count; i++) {
        spvd_id value = names[i].value;
        if (!value)
            continue;
        spvd_shadow_of(t, value, &from);
        for (uint32_t k = i; k < out->count; k++)
            if (names[k].value == value) {
                out->words[k] = from.words[names[k].index];
                names[k].value = 0;
            }
    }
}

static spvd_id choose(struct spvd_builder *b, spvd_id condition, spvd_id yes, spvd_id no)
{
    return yes == no ? yes : spvd_select(b, condition, spvd_or_zero(b, yes), spvd_or_zero(b, no));
}

static void select_shadow(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_shadow condition, yes, no;
    spvd_shadow_of(t, inst[3], &condition);
    spvd_shadow_of(t, inst[4], &yes);
    spvd_shadow_of(t, inst[5], &no);
    for (uint32_t i = 0; i < out->count; i++) {
        uint32_t own = condition.count > 1 ? i : 0;
        spvd_id chosen =
            yes.words[i] == no.words[i]
                ? yes.words[i]
                : choose(t->b, spvd_component(t->b, inst[3], own).id, yes.words[i], no.words[i]);
        out->words[i] = spvd_merge(t, chosen, condition.words[own]);
    }
}

static void move_by_index(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_builder *b = t->b;
    bool inserts = spvd_inst_op(inst) == SpvOpVectorInsertDynamic;
    struct spvd_shadow vector, inserted;
    spvd_shadow_of(t, inst[3], &vector);
    spvd_shadow_of(t, inserts ? inst[4] : 0, &inserted);
    spvd_id index = spvd_index_value(b, inst[inserts ? 5 : 4]);
    for (uint32_t i = 0; i < vector.count; i++) {
        spvd_id is_chosen = spvd_test_k(b, SpvOpIEqual, index, i);
        if (inserts)
            out->words[i] = choose(b, is_chosen, inserted.words[0], vector.words[i]);
        else
            out->words[0] = choose(b, is_chosen, vector.words[i], out->words[0]);
    }
}

spvd_id spvd_group_word(struct spvd_tracer *t, const uint32_t *inst, uint32_t op, spvd_id word)
{
    uint32_t at = spvd_inputs_of(t->analysis, inst).first;
    uint32_t *copy = spvd_emit_copy(t->b, inst);
    copy[0] = (copy[0] & ~SpvOpCodeMask) | op;
    copy[1] = t->b->u32;
    copy[at] = word;
    return copy[2] = spvd_new_id(t->b);
}

/* An inactive invocation gives any bits, so a checksum travels with the shadows. */
static void shuffle(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_builder *b = t->b;
    struct spvd_shadow own;
    spvd_shadow_of(t, inst[4], &own);
    spvd_id seed = spvd_u32(b, 0x5bd1e995), sent = seed, received = seed;
    for (uint32_t i = 0; i < out->count; i++) {
        if (!own.words[i])
            continue;
        out->words[i] = spvd_group_word(t, inst, spvd_inst_op(inst), own.words[i]);
        sent = spvd_math(b, SpvOpIAdd, sent, own.words[i]);
        received = spvd_math(b, SpvOpIAdd, received, out->words[i]);
    }
    if (sent == seed)
        return;
    spvd_id is_whole =
        spvd_test(b, SpvOpIEqual, spvd_group_word(t, inst, spvd_inst_op(inst), sent), received);
    for (uint32_t i = 0; i < out->count; i++)
        out->words[i] = choose(b, is_whole, out->words[i], 0);
}

static void derive(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    enum spvd_flow flow = spvd_flow_of(t->analysis, inst);
    if (spvd_is_move(t->analysis, inst))
        move(t, inst, out);
    else if (spvd_inst_op(inst) == SpvOpLoad)
        read_memory(t, inst[3], out);
    else if (spvd_inst_op(inst) == SpvOpFunctionCall && spvd_in_slice(t, inst[3]))
        spvd_cells_read(t, inst[3], out);
    else if (spvd_inst_op(inst) == SPVD_OP_MATRIX_PER_ELEMENT && spvd_in_slice(t, inst[4]))
        spvd_cells_read(t, inst[4], out);
    else if (flow == SPVD_FLOW_SELECT)
        select_shadow(t, inst, out);
    else if (flow == SPVD_FLOW_DYNAMIC_MOVE)
        move_by_index(t, inst, out);
    else if (flow >= SPVD_FLOW_SHUFFLE && t->rules->has_masks)
        return; /* a mask means nothing to another invocation */
    else if (flow == SPVD_FLOW_SHUFFLE)
        shuffle(t, inst, out);
    else if (flow != SPVD_FLOW_NONE)
        t->rules->compute(t, inst, out);
}

void spvd_carry_after(struct spvd_tracer *t, const uint32_t *inst)
{
    spvd_id result = spvd_inst_result(inst);
    if (spvd_inst_op(inst) == SpvOpFunctionCall) {
        spvd_cursor_after(t->b, inst);
        pass_arguments(t, inst, true);
    }
    if (!t->ids[result].is_in_slice || spvd_inst_op(inst) == SpvOpUndef ||
        !spvd_scalars_of(t->analysis, result))
        return;
    spvd_cursor_after(t->b, inst);
    if (t->rules->defer && t->rules->defer(t, inst))
        return;
    struct spvd_shadow shadow;
    spvd_shadow_clear(&shadow, spvd_scalars_of(t->analysis, result));
    derive(t, inst, &shadow);
    if (t->rules->confirm_element && spvd_inst_op(inst) == SpvOpLoad && shadow.words[0] &&
        spvd_points_into_matrix(t->analysis, inst[3]))
        shadow.words[0] = t->rules->confirm_element(t, result, shadow.words[0]);
    /* A read that was skipped gives a zero. */
    for (uint32_t i = 0; t->g->has_run && spvd_inst_op(inst) == SpvOpLoad && i < shadow.count; i++)
        shadow.words[i] = choose(t->b, t->g->has_run, shadow.words[i], 0);
    for (uint32_t i = 0; i < t->fresh.count; i++)
        shadow.words[i] = spvd_merge(t, shadow.words[i], t->fresh.words[i]);
    keep(t, result, &shadow);
}
