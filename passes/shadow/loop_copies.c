#include "passes/shadow/loop_copies.h"

uint32_t spvd_copy_enter(struct spvd_guard *g, struct spvd_copy_state *state,
                         const struct spvd_copied *at)
{
    struct spvd_builder *b = g->b;
    const struct spvd_loop_inst *own = &at->loop->insts[at->index];
    if (at->index == 0 && !at->is_emitted) {
        state->number = ++state->count;
        state->rpo = g->rpo;
        state->copied = b->copied;
        state->first_word = b->code.count;
        state->line = b->line;
        /* So that no move of the cursor copies anything. */
        b->copied = UINT32_MAX;
    }
    if (spvd_inst_op(own->inst) == SpvOpLabel) {
        state->scanned = own->inst;
        state->label = at->index;
        b->label = at->copies[at->index];
    }
    for (; state->scanned < own->inst; state->scanned += spvd_inst_words(state->scanned))
        b->line = spvd_line_after(g->module, state->scanned, b->line);
    g->rpo = own->rpo;
    return b->code.count;
}

/* A search has split some of the blocks that the copy's phis name. */
static void repair_phis(struct spvd_builder *b, const struct spvd_copy_state *state,
                        const struct spvd_copied *at)
{
    uint32_t next = 0;
    for (uint32_t *inst = b->code.items + state->first_word; inst < b->code.items + b->code.count;
         inst += spvd_inst_words(inst)) {
        while (next < at->loop->count && spvd_inst_op(at->loop->insts[next].inst) != SpvOpPhi)
            next++;
        if (next == at->loop->count || spvd_inst_op(inst) != SpvOpPhi ||
            inst[2] != at->copies[next])
            continue;
        const uint32_t *own = at->loop->insts[next++].inst;
        for (uint32_t word = 4; word < spvd_inst_words(own); word += 2) {
            const struct spvd_loop_inst *label = spvd_loop_def(at->loop, own[word]);
            if (label && spvd_inst_op(label->inst) == SpvOpLabel)
                inst[word] = state->last_labels[label - at->loop->insts];
        }
    }
}

void spvd_copy_leave(struct spvd_guard *g, struct spvd_copy_state *state,
                     const struct spvd_copied *at, uint32_t first_word)
{
    struct spvd_builder *b = g->b;
    for (uint32_t *inst = b->code.items + first_word; inst < b->code.items + b->code.count;
         inst += spvd_inst_words(inst)) {
        const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
        for (uint32_t word = info->result_at + 1u; word < spvd_inst_words(inst); word++) {
            const struct spvd_loop_inst *def =
                spvd_op_word_is_id(info, word) ? spvd_loop_def(at->loop, inst[word]) : NULL;
            if (def)
                inst[word] = at->copies[def - at->loop->insts];
        }
    }
    state->last_labels[state->label] = b->label;
    if (at->index + 1 < at->loop->count || !at->is_emitted)
        return;
    repair_phis(b, state, at);
    state->number = 0;
    g->rpo = state->rpo;
    b->copied = state->copied;
    b->line = state->line;
}
