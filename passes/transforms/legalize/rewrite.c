#include "passes/transforms/legalize/rewrite.h"

#include "passes/transforms/legalize/results.h"
#include "passes/transforms/legalize/rewriter.h"

static bool is_converted(const struct spvd_rewriter *r, spvd_id id)
{
    return spvd_is_converted(spvd_reference_of(r->trace, id));
}

static bool is_rematerialized(const struct spvd_rewriter *r, spvd_id id)
{
    return spvd_is_rematerialized(spvd_reference_of(r->trace, id));
}

/* Gives a copied instruction that defines a converted join its new type. */
static void retype(struct spvd_rewriter *r, uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    inst[1] = spvd_encoded_type(r, spvd_reference_of(r->trace, inst[2]));
    if (op != SpvOpFunction)
        spvd_forget(r->b, inst[2]);
    for (uint32_t word = 3; op == SpvOpPhi && word < spvd_inst_words(inst); word += 2)
        inst[word] = spvd_encoded_id(r, inst[word]);
    if (op != SpvOpVariable)
        return;
    inst[1] = spvd_type(r->b, SpvOpTypePointer, inst[3], inst[1]);
    if (spvd_inst_words(inst) > 4)
        inst[4] = spvd_encoded_id(r, inst[4]);
}

/* For what the builder copies unseen: a function's heading, its variables, and phis. */
static void retype_copied(struct spvd_rewriter *r, uint32_t start)
{
    struct spvd_builder *b = r->b;
    for (uint32_t at = start; at < b->code.count; at += spvd_inst_words(b->code.items + at)) {
        uint32_t *inst = b->code.items + at;
        if (is_converted(r, spvd_inst_result(inst)))
            retype(r, inst);
        for (uint32_t word = 5; spvd_is_debug_info(r->module, inst) && word < spvd_inst_words(inst);
             word++)
            if (is_rematerialized(r, inst[word]) && !is_converted(r, inst[word]))
                inst[word] = spvd_constant(b, SpvOpUndef, b->u32);
    }
}

static void retype_function(struct spvd_rewriter *r, uint32_t start)
{
    struct spvd_builder *b = r->b;
    retype_copied(r, start);
    struct spvd_words types = { 0 };
    bool changed = false;
    for (uint32_t at = start; at < b->code.count; at += spvd_inst_words(b->code.items + at)) {
        const uint32_t *inst = b->code.items + at;
        if (at == start || spvd_inst_op(inst) == SpvOpFunctionParameter) {
            *spvd_extend(b, &types, 1) = inst[1];
            changed |= is_converted(r, inst[2]);
        }
    }
    if (changed)
        b->code.items[start + 4] = spvd_type_function(b, types.items, types.count);
}

/* The instruction's copy in the output, to be changed before anything else is emitted. */
static uint32_t *keep(struct spvd_builder *b, const uint32_t *inst)
{
    spvd_cursor_after(b, inst);
    return b->code.items + b->code.count - spvd_inst_words(inst);
}

static void rewrite_derived(struct spvd_rewriter *r, struct spvd_reference *reference)
{
    if (spvd_is_rematerialized(reference)) {
        spvd_drop(r->b, reference->inst);
        spvd_forget(r->b, reference->id);
    } else {
        uint32_t *copy = keep(r->b, reference->inst);
        uint32_t word, count = spvd_descriptor_indices(reference, &word);
        for (uint32_t i = 0; reference->folded && i < count; i++)
            copy[word + i] = spvd_u32(r->b, reference->folded[i]);
    }
    if (reference->is_encoded)
        spvd_encode(r, reference);
}

static void rewrite_call(struct spvd_rewriter *r, const uint32_t *call)
{
    const uint32_t *inst = spvd_def(r->module, spvd_function_of(r->module, call[3]) ? call[3] : 0);
    uint32_t *copy = keep(r->b, call);
    for (uint32_t word = 4; word < spvd_inst_words(call) && (inst = spvd_next_parameter(inst));
         word++)
        if (is_converted(r, inst[2]))
            copy[word] = spvd_encoded_id(r, call[word]);
    if (is_converted(r, call[2]))
        retype(r, copy);
}

/* Returns false unless the instruction moves a value into or out of a converted join. */
static bool rewrite_flow(struct spvd_rewriter *r, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpFunctionCall) {
        rewrite_call(r, inst);
    } else if (op == SpvOpSelect && is_converted(r, inst[2])) {
        spvd_drop(r->b, inst);
        spvd_forget(r->b, inst[2]);
        spvd_encode_select(r, inst);
    } else if (is_converted(r, spvd_inst_result(inst))) {
        retype(r, keep(r->b, inst));
    } else if (op == SpvOpReturnValue && is_converted(r, r->b->function->id)) {
        keep(r->b, inst)[1] = spvd_encoded_id(r, inst[1]);
    } else if (op == SpvOpStore && spvd_kind_of(r->module, inst[1]) == SPVD_KIND_INDIRECT &&
               is_converted(r, inst[1])) {
        keep(r->b, inst)[2] = spvd_encoded_id(r, inst[2]);
    } else {
        return false;
    }
    return true;
}

/* Finishes a load or store with a copy's memory operands at word, but for the one of the other. */
static void add_memory_operands(uint32_t *inst, const uint32_t *copy, uint32_t word, uint32_t other)
{
    const uint32_t with_operand[] = { SpvMemoryAccessAlignedMask,
                                      SpvMemoryAccessMakePointerAvailableMask,
                                      SpvMemoryAccessMakePointerVisibleMask };
    uint32_t mask = spvd_inst_word(copy, word++);
    uint32_t count = spvd_inst_words(inst);
    if (!mask)
        return;
    inst[count++] = mask & ~other &
                    ~(SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask);
    for (size_t i = 0; i < ARRAY_LEN(with_operand); i++) {
        if (mask & with_operand[i] & ~other)
            inst[count++] = spvd_inst_word(copy, word);
        word += (mask & with_operand[i]) != 0;
    }
    inst[0] = count << SpvWordCountShift | spvd_inst_op(inst);
}

/* As a load and a store, so that two choices do not multiply, and a miss copies zero. */
static void split_copy(struct spvd_rewriter *r, const uint32_t *copy)
{
    uint32_t alignment, second = spvd_skip_memory_operands(copy, 3, &alignment);
    uint32_t load[8] = { 4 << SpvWordCountShift | SpvOpLoad, spvd_copied_type(r->module, copy),
                         spvd_new_id(r->b), copy[2] };
    uint32_t store[8] = { 3 << SpvWordCountShift | SpvOpStore, copy[1], load[2] };
    add_memory_operands(load, copy, second < spvd_inst_words(copy) ? second : 3,
                        SpvMemoryAccessMakePointerAvailableMask);
    add_memory_operands(store, copy, 3, SpvMemoryAccessMakePointerVisibleMask);
    spvd_emit_use(r, load, 3);
    spvd_emit_use(r, store, 1);
}

/* modf and frexp give their first result even where the second has nowhere to go. */
static void split_second_result(struct spvd_rewriter *r, const uint32_t *inst, spvd_id type)
{
    struct spvd_builder *b = r->b;
    spvd_id local = spvd_variable(b, SpvStorageClassFunction, type, 0, "second_result");
    spvd_emit_copy(b, inst)[6] = local;
    const uint32_t store[] = { 3 << SpvWordCountShift | SpvOpStore, inst[6],
                               spvd_value(b, SpvOpLoad, type, local) };
    spvd_emit_use(r, store, 1);
}

static void rewrite_use(struct spvd_rewriter *r, const uint32_t *inst, uint32_t word)
{
    const struct spvd_module *module = r->module;
    spvd_id pointee = spvd_pointee(module, spvd_type_of(module, inst[word]));
    spvd_drop(r->b, inst);
    if (spvd_inst_op(inst) == SpvOpCopyMemory && word <= 2)
        split_copy(r, inst);
    else if (spvd_is_glsl(module, inst) && word == 6 && pointee)
        split_second_result(r, inst, pointee);
    else
        spvd_emit_use(r, inst, word);
}

/* An OpSampledImage must stand in its user's block, which a switch may have ended. */
static void repeat_sampled_image(struct spvd_rewriter *r, const uint32_t *inst, uint32_t word)
{
    struct spvd_builder *b = r->b;
    const uint32_t *def = spvd_def(r->module, inst[word]);
    if (spvd_inst_op(def) != SpvOpSampledImage || spvd_inst_offset(r->module, def) >= r->split ||
        b->copied > spvd_inst_offset(r->module, inst))
        return;
    spvd_cursor_before(b, inst);
    spvd_id again = spvd_value(b, SpvOpSampledImage, def[1], def[3], def[4]);
    spvd_decorate_as(b, again, def[2], true);
    keep(b, inst)[word] = again;
}

static void rewrite_inst(struct spvd_rewriter *r, const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    struct spvd_reference *result = spvd_reference_of(r->trace, spvd_inst_result(inst));
    if (result && result->kind == SPVD_REFERENCE_DERIVED) {
        rewrite_derived(r, result);
        return;
    }
    bool is_debug_info = spvd_follow_debug_info(r->b, inst);
    if (rewrite_flow(r, inst))
        return;
    if (spvd_inst_op(inst) == SpvOpStore && spvd_is_reloaded(r, spvd_def(r->module, inst[2]))) {
        spvd_drop(r->b, inst);
        spvd_dispatch_copy(r, spvd_def(r->module, inst[2]), inst);
        return;
    }
    for (uint32_t word = info->result_at + 1; word < spvd_inst_words(inst); word++) {
        if (!spvd_op_word_is_id(info, word))
            continue;
        if (!is_rematerialized(r, inst[word])) {
            repeat_sampled_image(r, inst, word);
            continue;
        }
        if (is_debug_info) {
            spvd_drop(r->b, inst);
            spvd_forget(r->b, spvd_inst_result(inst));
        } else if (info->op_class == SPVD_CLASS_ACCESS || info->op_class == SPVD_CLASS_EXTENDED) {
            rewrite_use(r, inst, word);
        }
        return;
    }
}

static void rewrite_function(struct spvd_rewriter *r, const struct spvd_function *function)
{
    struct spvd_builder *b = r->b;
    uint32_t start = b->code.count;
    spvd_function_enter(b, function);
    retype_function(r, start);
    for (uint32_t i = 0; i < function->block_count; i++) {
        const struct spvd_block *block = &r->module->blocks.items[function->first_block + i];
        start = b->code.count;
        spvd_block_enter(b, block);
        retype_copied(r, start);
        r->split = 0;
        SPVD_EACH_INST (r->module, inst, block->body, block->tail)
            rewrite_inst(r, inst);
        if (spvd_inst_op(r->module->words + block->tail) == SpvOpReturnValue)
            rewrite_flow(r, r->module->words + block->tail);
        spvd_block_leave(b);
    }
    spvd_function_leave(b);
}

/* A private variable that holds a pointer moves to after the type that it now holds. */
static void retype_globals(struct spvd_rewriter *r)
{
    for (uint32_t i = 0; i < r->module->variables.count; i++) {
        const uint32_t *variable = spvd_def(r->module, r->module->variables.items[i]);
        if (!is_converted(r, variable[2]))
            continue;
        uint32_t words = spvd_inst_words(variable);
        uint32_t *copy = SPVD_NEW(r->b->context, uint32_t, words);
        retype(r, memcpy(copy, variable, words * sizeof(*copy)));
        spvd_replace_global(r->b, variable, 0);
        spvd_put(r->b, &r->b->sections[SPVD_SECTION_GLOBALS], SpvOpVariable, copy + 1, words - 1);
    }
}

/* A function that several entry points share now names the variables of all their calls. */
static void complete_interface(struct spvd_rewriter *r, const struct spvd_entry_point *entry)
{
    const struct spvd_module *module = r->module;
    uint32_t words = spvd_inst_words(entry->inst);
    struct spvd_words missing = { 0 };
    for (uint32_t i = 0; i < module->variables.count; i++) {
        spvd_id id = module->variables.items[i];
        bool is_missing = r->switched[id];
        for (uint32_t word = entry->interface_at; is_missing && word < words; word++)
            is_missing = entry->inst[word] != id;
        if (is_missing)
            *spvd_extend(r->b, &missing, 1) = id;
    }
    if (missing.count == 0)
        return;
    if (words + missing.count > SPVD_MAX_INST_WORDS)
        spvd_fail(r->b->context, SPVD_ERROR_LIMIT, "OpEntryPoint would have too many operands");
    uint32_t *longer = spvd_replace_global(r->b, entry->inst, words + missing.count);
    memcpy(longer, entry->inst, words * sizeof(*longer));
    memcpy(longer + words, missing.items, missing.count * sizeof(*longer));
    longer[0] += missing.count << SpvWordCountShift;
}

void spvd_rewrite_module(struct spvd_builder *b, struct spvd_trace *trace)
{
    const struct spvd_module *module = trace->module;
    struct spvd_rewriter r = { .b = b, .module = module, .trace = trace };
    r.switched = SPVD_NEW(b->context, bool, module->bound);
    retype_globals(&r);
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (module->functions.items[i].block_count)
            rewrite_function(&r, &module->functions.items[i]);
    if (module->version >= SPVD_SPIRV_VERSION(1, 4))
        for (uint32_t i = 0; i < module->entry_points.count; i++)
            complete_interface(&r, &module->entry_points.items[i]);
}
