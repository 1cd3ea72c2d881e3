/* Functions and blocks: copying them, splitting them, and repairing what a split disturbs. */
#include "passes/ir/builder.h"

bool spvd_follow_debug_info(struct spvd_builder *b, const uint32_t *inst)
{
    uint32_t debug = spvd_debug_op(b->module, inst);
    if (debug == UINT32_MAX && spvd_op_info(spvd_inst_op(inst))->op_class != SPVD_CLASS_LINE)
        return false;
    b->line = spvd_line_after(b->module, inst, b->line);
    if (debug == SPVD_DEBUG(Scope) || debug == SPVD_DEBUG(NoScope))
        b->scope = debug == SPVD_DEBUG(Scope) ? inst : NULL;
    else if (debug == SPVD_DEBUG(FunctionDefinition) && spvd_block_is_split(b))
        spvd_drop(b, inst); /* spvd_prepare_branch kept it in the first block */
    return true;
}

static void begin_body(struct spvd_builder *b, const struct spvd_function *function)
{
    b->function = function;
    b->body_number++;
    b->block = NULL;
    b->line = b->scope = NULL;
    b->phis.count = 0;
    b->body = (struct spvd_body){
        .code.start = b->code.count,
        .locals.start = b->locals.count,
        .hoisted.start = b->hoisted.count,
    };
}

static struct spvd_body end_body(struct spvd_builder *b)
{
    spvd_start_inst(b, &b->code, SpvOpFunctionEnd, 0);
    b->body.code.end = b->code.count;
    b->body.locals.end = b->locals.count;
    b->body.hoisted.end = b->hoisted.count;
    b->function = NULL;
    b->block = NULL;
    return b->body;
}

void spvd_function_enter(struct spvd_builder *b, const struct spvd_function *function)
{
    begin_body(b, function);
    b->copied = function->start;
    spvd_cursor_to(b, b->module->blocks.items[function->first_block].start);
}

void spvd_block_enter(struct spvd_builder *b, const struct spvd_block *block)
{
    const struct spvd_module *module = b->module;
    uint32_t after_label = block->start + spvd_inst_words(module->words + block->start);
    uint32_t start = b->code.count + after_label - block->start;
    b->block = block;
    b->label = block->label;
    b->line = b->scope = NULL;
    b->copied = block->start;
    spvd_cursor_to(b, block->body);

    if (block == &module->blocks.items[b->function->first_block]) {
        b->body.locals_at = start;
        b->body.hoisted_at = b->code.count;
    } else if (block->body > after_label) {
        *SPVD_APPEND(b->context, b->phis) = (struct spvd_span){ start, b->code.count };
    }
    SPVD_EACH_INST (module, inst, after_label, block->body)
        spvd_follow_debug_info(b, inst);
}

static void copy_terminator(struct spvd_builder *b)
{
    const uint32_t *terminator = b->module->words + b->block->terminator;
    spvd_cursor_after(b, terminator);
    for (uint32_t i = 0; i < ARRAY_LEN(b->terminator_operands); i++) {
        if (b->terminator_operands[i])
            b->code.items[b->code.count - spvd_inst_words(terminator) + 1 + i] =
                b->terminator_operands[i];
        b->terminator_operands[i] = 0;
    }
}

/* The header's own branch now stands in a plain block, which may branch two ways without a merge
 * only if one way leaves the loop's body. */
static void leave_split_header(struct spvd_builder *b, const uint32_t *merge)
{
    const uint32_t *branch = b->module->words + b->block->terminator;
    spvd_drop(b, merge);
    bool needs_merge = spvd_inst_op(branch) == SpvOpBranchConditional && branch[2] != branch[3];
    for (int i = 2; needs_merge && i <= 3; i++)
        needs_merge = branch[i] != merge[1] && branch[i] != merge[2];
    if (!needs_merge)
        return;
    spvd_id nowhere = spvd_new_id(b);
    spvd_cursor_before(b, branch);
    spvd_emit(b, SpvOpSelectionMerge, nowhere, SpvSelectionControlMaskNone);
    copy_terminator(b);
    spvd_emit(b, SpvOpLabel, nowhere);
    spvd_start_inst(b, &b->code, SpvOpUnreachable, 0);
}

void spvd_block_leave(struct spvd_builder *b)
{
    const uint32_t *tail = b->module->words + b->block->tail;
    if (spvd_block_is_split(b)) {
        b->last_labels[b->block - b->module->blocks.items] = b->label;
        if (spvd_inst_op(tail) == SpvOpLoopMerge)
            leave_split_header(b, tail);
    }
    if (b->terminator_operands[0])
        copy_terminator(b);
    spvd_cursor_to(b, b->block->end);
}

static void repair_phi(const struct spvd_builder *b, uint32_t *phi)
{
    for (uint32_t word = 4; word < spvd_inst_words(phi); word += 2) {
        if (spvd_def_op(b->module, phi[word]) != SpvOpLabel)
            continue;
        spvd_id last = b->last_labels[spvd_info(b->module, phi[word])->slot];
        if (last)
            phi[word] = last;
    }
}

void spvd_function_leave(struct spvd_builder *b)
{
    for (uint32_t i = 0; i < b->phis.count; i++)
        for (uint32_t at = b->phis.items[i].start; at < b->phis.items[i].end;
             at += spvd_inst_words(b->code.items + at))
            if (spvd_inst_op(b->code.items + at) == SpvOpPhi)
                repair_phi(b, b->code.items + at);
    struct spvd_body *slot = &b->bodies[b->function - b->module->functions.items];
    *slot = end_body(b);
}

void spvd_hoist_begin(struct spvd_builder *b, const struct spvd_function *function)
{
    b->bodies[function - b->module->functions.items].hoisted.start = b->hoisted.count;
    b->out = &b->hoisted;
}

void spvd_hoist_end(struct spvd_builder *b, const struct spvd_function *function)
{
    b->bodies[function - b->module->functions.items].hoisted.end = b->hoisted.count;
    b->out = &b->code;
}

void spvd_label(struct spvd_builder *b, spvd_id label)
{
    spvd_emit(b, SpvOpLabel, label);
    b->label = label;
}

void spvd_function_add(struct spvd_builder *b, spvd_id id, const char *name, const spvd_id *types,
                       uint32_t count, spvd_id *parameters)
{
    begin_body(b, NULL);
    spvd_name(b, id, name);
    spvd_emit(b, SpvOpFunction, types[0], id, SpvFunctionControlMaskNone,
              spvd_type_function(b, types, count));
    for (uint32_t i = 1; i < count; i++)
        parameters[i - 1] = spvd_put_value(b, b->out, SpvOpFunctionParameter, types[i], types, 0);
    spvd_label(b, spvd_new_id(b));
    b->body.locals_at = b->body.hoisted_at = b->code.count;
}

void spvd_function_return(struct spvd_builder *b, spvd_id value)
{
    spvd_put(b, b->out, value ? SpvOpReturnValue : SpvOpReturn, &value, value != 0);
    struct spvd_body body = end_body(b);
    *SPVD_APPEND(b->context, b->added) = body;
}

void spvd_repeat_debug_info(struct spvd_builder *b)
{
    const uint32_t *in_force[] = { b->scope, b->line };
    for (size_t i = 0; i < ARRAY_LEN(in_force); i++) {
        if (!in_force[i])
            continue;
        uint32_t *copy = spvd_emit_copy(b, in_force[i]);
        if (spvd_inst_op(copy) == SpvOpExtInst)
            copy[2] = spvd_new_id(b);
    }
}

void spvd_prepare_branch(struct spvd_builder *b)
{
    const struct spvd_module *module = b->module;
    const struct spvd_block *block = b->block;
    if (!block || spvd_block_is_split(b))
        return;
    if (module->debug_import && block == &module->blocks.items[b->function->first_block])
        SPVD_EACH_INST (module, inst, b->copied, block->tail)
            if (spvd_debug_op(module, inst) == SPVD_DEBUG(FunctionDefinition))
                spvd_emit_copy(b, inst);

    const uint32_t *merge = module->words + block->tail;
    if (spvd_inst_op(merge) != SpvOpLoopMerge)
        return;
    /* The back edge comes to the first sub-block, so the loop's merge must stay in it. */
    spvd_id rest = spvd_new_id(b);
    uint32_t *copy = spvd_emit_copy(b, merge);
    if (copy[2] == block->label)
        copy[2] = rest;
    spvd_emit(b, SpvOpBranch, rest);
    spvd_label(b, rest);
}

struct spvd_if spvd_if_begin(struct spvd_builder *b, spvd_id condition, uint32_t control)
{
    spvd_prepare_branch(b);
    spvd_id then = spvd_new_id(b);
    struct spvd_if branch = { .merge = spvd_new_id(b), .else_end = b->label };
    spvd_emit(b, SpvOpSelectionMerge, branch.merge, control);
    spvd_emit(b, SpvOpBranchConditional, condition, then, branch.merge);
    branch.else_word = b->code.count - 1;
    spvd_label(b, then);
    spvd_repeat_debug_info(b);
    return branch;
}

void spvd_else(struct spvd_builder *b, struct spvd_if *branch)
{
    branch->then_end = b->label;
    spvd_emit(b, SpvOpBranch, branch->merge);
    spvd_label(b, spvd_new_id(b));
    b->code.items[branch->else_word] = b->label;
}

void spvd_if_end(struct spvd_builder *b, struct spvd_if *branch)
{
    *(branch->then_end ? &branch->else_end : &branch->then_end) = b->label;
    spvd_emit(b, SpvOpBranch, branch->merge);
    spvd_label(b, branch->merge);
    branch->phi_at = b->code.count;
    spvd_repeat_debug_info(b);
}

spvd_id spvd_if_phi(struct spvd_builder *b, struct spvd_if *branch, spvd_id result, spvd_id type,
                    spvd_id yes, spvd_id no)
{
    enum { PHI_WORDS = 7 };
    const uint32_t phi[PHI_WORDS] = { PHI_WORDS << SpvWordCountShift | SpvOpPhi,
                                      type,
                                      result ? result : spvd_new_id(b),
                                      yes,
                                      branch->then_end,
                                      no,
                                      branch->else_end };
    /* Phis come first in their block, even before the repeated debug info. */
    uint32_t later = b->code.count - branch->phi_at;
    uint32_t *room = spvd_extend(b, &b->code, PHI_WORDS) - later;
    if (later)
        memmove(room + PHI_WORDS, room, (size_t)later * 4);
    memcpy(room, phi, sizeof(phi));
    branch->phi_at += PHI_WORDS;
    return phi[2];
}

void spvd_return_if(struct spvd_builder *b, spvd_id condition, spvd_id value)
{
    struct spvd_if branch = spvd_if_begin(b, condition, SpvSelectionControlMaskNone);
    spvd_put(b, b->out, value ? SpvOpReturnValue : SpvOpReturn, &value, value != 0);
    spvd_label(b, branch.merge);
    spvd_repeat_debug_info(b);
}

struct spvd_loop spvd_loop_begin(struct spvd_builder *b, const spvd_id *initial, uint32_t count)
{
    spvd_prepare_branch(b);
    struct spvd_loop loop = { .count = count };
    loop.header = spvd_new_id(b);
    loop.latch = spvd_new_id(b);
    loop.merge = spvd_new_id(b);
    spvd_id before = b->label;
    spvd_id body = spvd_new_id(b);
    spvd_emit(b, SpvOpBranch, loop.header);
    spvd_label(b, loop.header);
    for (uint32_t i = 0; i < count; i++) {
        loop.values[i] = spvd_value(b, SpvOpPhi, b->u32, initial[i], before, 0, loop.latch);
        loop.next_words[i] = b->code.count - 2;
    }
    spvd_emit(b, SpvOpLoopMerge, loop.merge, loop.latch, SpvLoopControlDontUnrollMask);
    loop.control_word = b->code.count - 1;
    spvd_emit(b, SpvOpBranch, body);
    spvd_label(b, body);
    return loop;
}

void spvd_loop_break_if(struct spvd_builder *b, const struct spvd_loop *loop, spvd_id condition)
{
    spvd_id rest = spvd_new_id(b);
    spvd_emit(b, SpvOpBranchConditional, condition, loop->merge, rest);
    spvd_label(b, rest);
}

void spvd_loop_end(struct spvd_builder *b, const struct spvd_loop *loop, spvd_id again,
                   const spvd_id *next)
{
    for (uint32_t i = 0; i < loop->count; i++)
        b->code.items[loop->next_words[i]] = next[i];
    spvd_emit(b, SpvOpBranch, loop->latch);
    spvd_label(b, loop->latch);
    spvd_emit(b, SpvOpBranchConditional, again, loop->header, loop->merge);
    spvd_label(b, loop->merge);
}
