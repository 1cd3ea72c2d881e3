#include "passes/transforms/legalize/unroll.h"

#include "passes/transforms/legalize/results.h"

/* An id that a loop defines. */
struct member {
    spvd_id id;
    uint32_t loop; /* by index */
    uint32_t rpo;
    bool escapes; /* code after the loop uses it */
};

struct copies {
    const struct spvd_unrolled_loop *loop;
    uint32_t index;
    uint32_t first_member, member_count;
    uint64_t words;
    spvd_id first_id; /* each copy has an id for each member, and one for its switch */
    bool is_refused;
};

struct unroller {
    struct spvd_builder *b;
    const struct spvd_module *module;
    const struct spvd_branches *branches;
    struct spvd_unroll_budget *budget;
    SPVD_LIST(struct member) members;
    struct spvd_map member_numbers; /* from 1 */
    struct copies *loops;
};

static struct member *member_of(const struct unroller *u, spvd_id id)
{
    uint32_t number = id ? spvd_map_get(&u->member_numbers, id) : 0;
    return number ? &u->members.items[number - 1] : NULL;
}

static bool has_known_ids(const uint32_t *inst)
{
    return spvd_op_info(spvd_inst_op(inst))->flags & SPVD_OP_EXACT_IDS ||
           spvd_inst_op(inst) == SpvOpSwitch;
}

static bool may_be_id(const struct spvd_module *module, const uint32_t *inst, uint32_t word)
{
    if (spvd_inst_op(inst) == SpvOpSwitch)
        return word == 1 || (word - 2) % spvd_case_words(module, inst) == 0;
    return !has_known_ids(inst) || spvd_op_word_is_id(spvd_op_info(spvd_inst_op(inst)), word);
}

static void list_members(struct unroller *u, struct copies *copies)
{
    struct spvd_context *context = u->module->context;
    copies->first_member = u->members.count;
    for (uint32_t rpo = copies->loop->header; rpo < copies->loop->merge; rpo++) {
        const struct spvd_block *block = spvd_block_at(u->branches, rpo);
        copies->words += (uint64_t)(block->end - block->start) * (copies->loop->rounds + 1);
        SPVD_EACH_INST (u->module, inst, block->start, block->end) {
            spvd_id id = spvd_inst_result(inst);
            copies->is_refused |=
                !has_known_ids(inst) || (spvd_inst_op(inst) == SpvOpPhi &&
                                         rpo == copies->loop->header && spvd_inst_words(inst) != 7);
            if (!id)
                continue;
            *SPVD_APPEND(context, u->members) = (struct member){ id, copies->index, rpo, false };
            *spvd_map_at(context, &u->member_numbers, id) = u->members.count;
        }
    }
    copies->member_count = u->members.count - copies->first_member;
}

static bool is_in_copy(const struct spvd_unrolled_loop *loop, uint32_t copy, uint32_t rpo)
{
    return copy < loop->rounds ? rpo != loop->leave : rpo <= loop->test || rpo == loop->leave;
}

static bool can_escape(const struct unroller *u, const struct member *member)
{
    const struct spvd_unrolled_loop *loop = u->loops[member->loop].loop;
    spvd_id type = spvd_type_of(u->module, member->id);
    if (!type || !is_in_copy(loop, loop->rounds, member->rpo))
        return false;
    /* With several ways out, it needs a phi. */
    enum spvd_kind kind = spvd_kind_of(u->module, type);
    return !loop->has_breaks ||
           (member->rpo <= loop->test && (kind == SPVD_KIND_PLAIN || kind == SPVD_KIND_ADDRESS) &&
            spvd_result_is_full(u->module, type));
}

static void check_use(struct unroller *u, uint32_t rpo, const uint32_t *inst, uint32_t word)
{
    struct member *member = member_of(u, inst[word]);
    if (!member)
        return;
    struct copies *copies = &u->loops[member->loop];
    const struct spvd_unrolled_loop *loop = copies->loop;
    bool is_header = inst[word] == spvd_block_at(u->branches, loop->header)->label;
    if (spvd_loop_holds(u->branches, loop->header, rpo))
        return;
    if (spvd_inst_op(inst) == SpvOpPhi && rpo == loop->merge) {
        uint32_t from = spvd_rpo_of(u->branches->cfg, spvd_inst_word(inst, word + word % 2));
        if (spvd_loop_holds(u->branches, loop->header, from))
            return;
    }
    if (is_header && rpo < loop->header)
        return;
    member->escapes = true;
    copies->is_refused |=
        !can_escape(u, member) ||
        (loop->has_breaks && (!u->branches->nodes[rpo].is_live || !has_known_ids(inst)));
}

static void find_escapes(struct unroller *u)
{
    for (uint32_t rpo = 0; rpo < u->branches->cfg->count; rpo++) {
        const struct spvd_block *block = spvd_block_at(u->branches, rpo);
        SPVD_EACH_INST (u->module, inst, block->start, block->end)
            for (uint32_t word = spvd_op_info(spvd_inst_op(inst))->result_at + 1;
                 word < spvd_inst_words(inst); word++)
                if (may_be_id(u->module, inst, word))
                    check_use(u, rpo, inst, word);
    }
}

static spvd_id switch_label(const struct copies *copies, uint32_t copy)
{
    return copies->first_id + copy * (copies->member_count + 1) + copies->member_count;
}

static spvd_id renamed(const struct unroller *u, const struct copies *copies, uint32_t copy,
                       spvd_id id)
{
    const struct member *member = member_of(u, id);
    if (!member || member->loop != copies->index ||
        (member->escapes && copy == copies->loop->rounds && !copies->loop->has_breaks))
        return id;
    return copies->first_id + copy * (copies->member_count + 1) +
           (uint32_t)(member - u->members.items) - copies->first_member;
}

static spvd_id label_in(const struct unroller *u, const struct copies *copies, uint32_t copy,
                        uint32_t rpo)
{
    return renamed(u, copies, copy, spvd_block_at(u->branches, rpo)->label);
}

static bool has_switch(const struct spvd_unrolled_loop *loop, uint32_t copy)
{
    return loop->has_continues && is_in_copy(loop, copy, loop->continuing);
}

static spvd_id start_of(const struct unroller *u, const struct copies *copies, uint32_t copy)
{
    return has_switch(copies->loop, copy) ? switch_label(copies, copy)
                                          : label_in(u, copies, copy, copies->loop->header);
}

/* The back edge goes on to the next copy. */
static spvd_id target_in(const struct unroller *u, const struct copies *copies, uint32_t copy,
                         spvd_id label)
{
    bool goes_round = label == spvd_block_at(u->branches, copies->loop->header)->label;
    return goes_round ? start_of(u, copies, copy + 1) : renamed(u, copies, copy, label);
}

static void copy_header_phi(struct unroller *u, const struct copies *copies, uint32_t copy,
                            const uint32_t *phi)
{
    bool latch_is_first =
        spvd_loop_holds(u->branches, copies->loop->header, spvd_rpo_of(u->branches->cfg, phi[4]));
    spvd_id value = copy ? renamed(u, copies, copy - 1, phi[latch_is_first ? 3 : 5])
                         : phi[latch_is_first ? 5 : 3];
    spvd_emit(u->b, SpvOpCopyObject, phi[1], renamed(u, copies, copy, phi[2]), value);
}

static void copy_inst(struct unroller *u, const struct copies *copies, uint32_t copy, uint32_t rpo,
                      const uint32_t *inst)
{
    const struct spvd_unrolled_loop *loop = copies->loop;
    const struct spvd_block *block = spvd_block_at(u->branches, rpo);
    uint32_t at = spvd_inst_offset(u->module, inst);
    spvd_id id = spvd_inst_result(inst);
    if (id && renamed(u, copies, copy, id) != id)
        spvd_decorate_as(u->b, renamed(u, copies, copy, id), id, true);

    if (at == block->terminator && rpo == loop->test) {
        uint32_t to = copy < loop->rounds ? loop->stay : loop->leave;
        spvd_emit(u->b, SpvOpBranch,
                  target_in(u, copies, copy, spvd_block_at(u->branches, to)->label));
    } else if (spvd_inst_op(inst) == SpvOpPhi && rpo == loop->header) {
        copy_header_phi(u, copies, copy, inst);
    } else if (at != block->tail || at == block->terminator ||
               (rpo != loop->header && rpo != loop->test)) {
        uint32_t *words = spvd_emit_copy(u->b, inst);
        for (uint32_t word = 1; word < spvd_inst_words(inst); word++)
            if (may_be_id(u->module, inst, word))
                words[word] = at == block->terminator ? target_in(u, copies, copy, inst[word])
                                                      : renamed(u, copies, copy, inst[word]);
    }
}

static void emit_copy(struct unroller *u, const struct copies *copies, uint32_t copy)
{
    struct spvd_builder *b = u->b;
    const struct spvd_unrolled_loop *loop = copies->loop;
    if (has_switch(loop, copy)) {
        spvd_label(b, switch_label(copies, copy));
        spvd_emit(b, SpvOpSelectionMerge, label_in(u, copies, copy, loop->continuing),
                  SpvSelectionControlMaskNone);
        spvd_emit(b, SpvOpSwitch, spvd_u32(b, 0), label_in(u, copies, copy, loop->header));
    }
    uint32_t spent =
        MAX(spvd_map_get(&u->budget->spent, spvd_block_at(u->branches, loop->header)->label), 1);
    for (uint32_t rpo = loop->header; rpo < loop->merge; rpo++) {
        const struct spvd_block *block = spvd_block_at(u->branches, rpo);
        if (!is_in_copy(loop, copy, rpo))
            continue;
        if (u->branches->cfg->nodes[rpo].is_loop)
            *spvd_map_at(b->context, &u->budget->spent, label_in(u, copies, copy, rpo)) =
                spent * (loop->rounds + (rpo <= loop->test));
        SPVD_EACH_INST (u->module, inst, block->start, block->end)
            copy_inst(u, copies, copy, rpo, inst);
    }
}

/* Appends a phi's value and parent for each copy in which that block goes to the merge. */
static void add_exits(struct unroller *u, const struct copies *copies, struct spvd_words *operands,
                      spvd_id value, uint32_t rpo)
{
    const struct spvd_unrolled_loop *loop = copies->loop;
    for (uint32_t copy = rpo == loop->test ? loop->rounds : 0; copy <= loop->rounds; copy++) {
        if (!is_in_copy(loop, copy, rpo))
            continue;
        uint32_t *pair = spvd_extend(u->b, operands, 2);
        pair[0] = renamed(u, copies, copy, value);
        pair[1] = label_in(u, copies, copy, rpo);
    }
}

static void emit_escape(struct unroller *u, const struct copies *copies, spvd_id id)
{
    const struct spvd_unrolled_loop *loop = copies->loop;
    struct spvd_words operands = { 0 };
    memcpy(spvd_extend(u->b, &operands, 2), (spvd_id[]){ spvd_type_of(u->module, id), id }, 8);
    for (uint32_t rpo = loop->header; rpo < loop->merge; rpo++)
        if (spvd_branches_to(u->branches->cfg, rpo, loop->merge))
            add_exits(u, copies, &operands, id, rpo);
    spvd_put(u->b, u->b->out, SpvOpPhi, operands.items, operands.count);
}

static void emit_merge_phi(struct unroller *u, const struct copies *copies, const uint32_t *phi)
{
    struct spvd_words operands = { 0 };
    memcpy(spvd_extend(u->b, &operands, 2), phi + 1, 8);
    for (uint32_t word = 3; word + 1 < spvd_inst_words(phi); word += 2) {
        uint32_t rpo = spvd_rpo_of(u->branches->cfg, phi[word + 1]);
        if (spvd_loop_holds(u->branches, copies->loop->header, rpo))
            add_exits(u, copies, &operands, phi[word], rpo);
        else
            memcpy(spvd_extend(u->b, &operands, 2), phi + word, 8);
    }
    spvd_put(u->b, u->b->out, SpvOpPhi, operands.items, operands.count);
}

static void emit_merge(struct unroller *u, const struct copies *copies)
{
    const struct spvd_block *block = spvd_block_at(u->branches, copies->loop->merge);
    spvd_label(u->b, block->label);
    /* The first member is the header's label, which stays. */
    for (uint32_t i = copies->first_member + 1;
         i < u->members.count && u->members.items[i].loop == copies->index; i++) {
        const struct member *member = &u->members.items[i];
        if (!member->escapes)
            spvd_forget(u->b, member->id);
        else if (copies->loop->has_breaks)
            emit_escape(u, copies, member->id);
    }
    SPVD_EACH_INST (u->module, inst, block->start, block->end)
        if (spvd_inst_op(inst) == SpvOpPhi)
            emit_merge_phi(u, copies, inst);
        else if (spvd_inst_op(inst) != SpvOpLabel)
            spvd_emit_copy(u->b, inst);
}

static void emit_loop(struct unroller *u, struct copies *copies)
{
    struct spvd_builder *b = u->b;
    const struct spvd_unrolled_loop *loop = copies->loop;
    copies->first_id = b->next_id;
    b->next_id += (loop->rounds + 1) * (copies->member_count + 1);

    spvd_id header = spvd_block_at(u->branches, loop->header)->label;
    spvd_id never = loop->has_breaks ? spvd_new_id(b) : 0;
    spvd_label(b, header);
    if (never)
        spvd_emit(b, SpvOpLoopMerge, spvd_block_at(u->branches, loop->merge)->label, never,
                  SpvLoopControlMaskNone);
    spvd_emit(b, SpvOpBranch, start_of(u, copies, 0));
    for (uint32_t copy = 0; copy <= loop->rounds; copy++)
        emit_copy(u, copies, copy);
    if (never) {
        spvd_label(b, never);
        spvd_emit(b, SpvOpBranch, header);
    }
    emit_merge(u, copies);
}

void spvd_unroll(struct spvd_builder *b, const struct spvd_function *function,
                 const struct spvd_branches *branches, const struct spvd_unrolled_loop *loops,
                 uint32_t count, struct spvd_unroll_budget *budget)
{
    struct unroller u = { .b = b, .module = b->module, .branches = branches, .budget = budget };
    u.loops = SPVD_NEW(b->context, struct copies, count);
    for (uint32_t i = 0; i < count; i++) {
        u.loops[i] = (struct copies){ .loop = &loops[i], .index = i };
        list_members(&u, &u.loops[i]);
    }
    find_escapes(&u);

    spvd_function_enter(b, function);
    for (uint32_t rpo = 0, i = 0; rpo < branches->cfg->count; rpo++) {
        struct copies *copies = i < count && loops[i].header == rpo ? &u.loops[i++] : NULL;
        if (copies && !copies->is_refused && copies->words <= budget->words) {
            budget->words -= copies->words;
            emit_loop(&u, copies);
            rpo = copies->loop->merge;
            continue;
        }
        if (copies)
            *spvd_map_at(b->context, &budget->refused, spvd_block_at(branches, rpo)->label) = 1;
        spvd_block_enter(b, spvd_block_at(branches, rpo));
        spvd_block_leave(b);
    }
    spvd_function_leave(b);
}
