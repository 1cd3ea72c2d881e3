/* An entry point has at most one push-constant block, so the root's address must be a member of it.
 * The block's type may have other users, so it is left alone, and a wider twin takes its place. */
#include "passes/guard/walk.h"

#define MAX_FORWARDS 64

struct spvd_push {
    struct spvd_map stand_ins; /* by the original variable; 1 for the block that has no original */
    uint32_t *blocks;          /* by function: the original variable that it uses */
    bool is_spread;
};

void spvd_push_create(struct spvd_guard *g)
{
    if (g->request->root_offset % 4 || g->request->root_offset > UINT32_MAX - 8)
        spvd_fail(g->context, SPVD_ERROR_ARGUMENT,
                  "the root's offset, %u, is no multiple of 4 that leaves room for it",
                  g->request->root_offset);
    g->push = SPVD_NEW(g->context, struct spvd_push, 1);
    g->push->blocks = SPVD_NEW(g->context, uint32_t, g->module->functions.count);
}

static void refuse_overlap(struct spvd_guard *g, spvd_id variable, spvd_id type)
{
    const struct spvd_struct_layout *layout = spvd_struct_layout(&g->analysis->bytes, type);
    uint64_t root = g->request->root_offset;
    for (uint32_t i = 0; i < layout->member_count; i++) {
        const struct spvd_member *member = &layout->members[i];
        uint64_t size = spvd_extent_of(&g->analysis->bytes, member->place).size;
        if (member->offset < root + 8 && root < member->offset + size)
            spvd_fail(g->context, SPVD_ERROR_LAYOUT,
                      "the root at push-constant offset %u overlaps member %u '%s' of %%%u",
                      g->request->root_offset, i, member->name ? member->name : "", variable);
    }
}

static void copy_member_notes(struct spvd_guard *g, spvd_id from, spvd_id to)
{
    const struct spvd_module *module = g->module;
    for (uint32_t i = spvd_info(module, from)->notes; i; i = module->notes.items[i].next) {
        const struct spvd_note_link *note = &module->notes.items[i];
        const uint32_t *inst = module->words + note->at;
        uint32_t op = spvd_inst_op(inst);
        if (note->member == SPVD_NO_MEMBER || op == SpvOpDecorateId || op == SpvOpDecorateString)
            continue;
        /* One that came through a group has no member in it. */
        uint32_t first = op == SpvOpDecorate ? 2 : 3;
        uint32_t count = spvd_inst_words(inst) - first;
        uint32_t *copy = spvd_start_inst(
            g->b,
            &g->b->sections[op == SpvOpMemberName ? SPVD_SECTION_NAMES : SPVD_SECTION_ANNOTATIONS],
            op == SpvOpDecorate ? SpvOpMemberDecorate : op, count + 2);
        copy[1] = to;
        copy[2] = note->member;
        memcpy(copy + 3, inst + first, (size_t)count * 4);
    }
}

/* The OpTypeStruct of a variable, or what has no members. */
static const uint32_t *block_of(const struct spvd_module *module, spvd_id variable)
{
    const uint32_t *def = spvd_def(module, spvd_variable_type(module, variable));
    return spvd_inst_op(def) == SpvOpTypeStruct ? def : NULL;
}

static uint32_t member_count(const uint32_t *block)
{
    return block ? spvd_inst_words(block) - 2 : 0;
}

static spvd_id stand_in_for(struct spvd_guard *g, spvd_id original)
{
    struct spvd_builder *b = g->b;
    spvd_id variable = spvd_map_get(&g->push->stand_ins, (uint64_t)original + 1);
    if (variable)
        return variable;
    const uint32_t *block = block_of(g->module, original);
    uint32_t count = member_count(block);
    spvd_id *members = SPVD_NEW(g->context, spvd_id, count + 2);
    members[count] = members[count + 1] = b->u32;
    if (block) {
        refuse_overlap(g, original, block[1]);
        memcpy(members, block + 2, (size_t)count * 4);
    }
    spvd_id type = spvd_type_unique(b, SpvOpTypeStruct, members, count + 2);
    spvd_name(b, type, "spvd_push_block");
    spvd_decorate(b, type, SpvDecorationBlock);
    if (block)
        copy_member_notes(g, block[1], type);
    for (uint32_t i = 0; i < 2; i++)
        spvd_decorate_member(b, type, count + i, SpvDecorationOffset,
                             g->request->root_offset + 4 * i);

    if (spvd_def_op(g->module, original) == SPVD_OP_UNTYPED_VARIABLE) {
        variable = spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SPVD_OP_UNTYPED_VARIABLE,
                                  spvd_type_of(g->module, original),
                                  SPVD_WORDS(SpvStorageClassPushConstant, type));
        spvd_name(b, variable, "spvd_push");
        *spvd_map_at(g->context, &g->push->stand_ins, (uint64_t)variable << 32) = type;
    } else {
        variable = spvd_variable(b, SpvStorageClassPushConstant, type, 0, "spvd_push");
    }
    return *spvd_map_at(g->context, &g->push->stand_ins, (uint64_t)original + 1) = variable;
}

/* Whether the instruction only gives a second name to its operand. */
static bool renames(const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    return spvd_inst_words(inst) == 4 &&
           (op == SpvOpCopyObject || op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain);
}

static spvd_id whole_block(const struct spvd_module *module, spvd_id pointer)
{
    const uint32_t *def = spvd_def(module, pointer);
    for (int i = 0; i < MAX_FORWARDS && renames(def); i++)
        def = spvd_def(module, def[3]);
    uint32_t op = spvd_inst_op(def);
    bool is_variable = op == SpvOpVariable || op == SPVD_OP_UNTYPED_VARIABLE;
    return is_variable && def[3] == SpvStorageClassPushConstant ? def[2] : 0;
}

spvd_id spvd_push_stand_in(struct spvd_guard *g, spvd_id pointer)
{
    spvd_id original = g->push ? whole_block(g->module, pointer) : 0;
    if (!original)
        return 0;
    g->push->blocks[g->b->function - g->module->functions.items] = original;
    return stand_in_for(g, original);
}

static spvd_id load_member(struct spvd_builder *b, spvd_id variable, spvd_id type, uint32_t member)
{
    spvd_id pointer = spvd_type(b, SpvOpTypePointer, SpvStorageClassPushConstant, type);
    return spvd_value(b, SpvOpLoad, type,
                      spvd_value(b, SpvOpAccessChain, pointer, variable, spvd_u32(b, member)));
}

static void load_whole(struct spvd_guard *g, const uint32_t *block, spvd_id variable,
                       spvd_id result)
{
    uint32_t count = member_count(block);
    spvd_id *operands = SPVD_NEW(g->context, spvd_id, count + 2);
    operands[0] = block[1];
    operands[1] = result;
    for (uint32_t i = 0; i < count; i++)
        operands[2 + i] = load_member(g->b, variable, block[2 + i], i);
    spvd_put(g->b, g->b->out, SpvOpCompositeConstruct, operands, count + 2);
}

void spvd_push_rewrite(struct spvd_guard *g, const uint32_t *inst, uint32_t word)
{
    struct spvd_builder *b = g->b;
    spvd_id variable = spvd_push_stand_in(g, inst[word]);
    if (!variable)
        return;
    uint32_t op = spvd_inst_op(inst);
    const uint32_t *block =
        spvd_def(g->module, spvd_pointee(g->module, spvd_type_of(g->module, inst[word])));
    bool is_typed = spvd_inst_op(block) == SpvOpTypeStruct;
    spvd_drop(b, inst);
    if (renames(inst)) {
        spvd_forget(b, inst[2]);
    } else if (is_typed && op == SpvOpLoad) {
        load_whole(g, block, variable, inst[2]);
    } else {
        spvd_emit_copy(b, inst)[word] = variable;
    }
}

bool spvd_copies_push_block(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    return (op == SpvOpCopyMemory || op == SpvOpCopyMemorySized) && spvd_push_stand_in(g, inst[2]);
}

void spvd_push_copy_block(struct spvd_guard *g, const uint32_t *inst, spvd_id target)
{
    struct spvd_builder *b = g->b;
    spvd_id variable = spvd_push_stand_in(g, inst[2]);
    const uint32_t *block =
        spvd_def(g->module, spvd_pointee(g->module, spvd_type_of(g->module, inst[2])));
    if (spvd_inst_op(block) != SpvOpTypeStruct || spvd_inst_op(inst) != SpvOpCopyMemory) {
        uint32_t *copy = spvd_emit_copy(b, inst);
        copy[1] = target;
        copy[2] = variable;
        return;
    }
    uint32_t alignment;
    spvd_skip_memory_operands(inst, 3, &alignment);
    const uint32_t store[] = { target, spvd_new_id(b), SpvMemoryAccessAlignedMask, alignment };
    load_whole(g, block, variable, store[1]);
    spvd_put(b, b->out, SpvOpStore, store, alignment ? 4 : 2);
}

spvd_id spvd_push_load_root(struct spvd_guard *g, spvd_id function, spvd_id *variable)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    if (!g->push->is_spread)
        spvd_calls_spread(module, &g->calls, g->push->blocks);
    g->push->is_spread = true;
    spvd_id original = g->push->blocks[spvd_function_index(module, function)];
    uint32_t first = member_count(block_of(module, original));
    *variable = stand_in_for(g, original);

    spvd_id untyped_block = spvd_map_get(&g->push->stand_ins, (uint64_t)*variable << 32);
    spvd_id halves[2];
    for (uint32_t i = 0; i < 2; i++)
        halves[i] =
            !untyped_block
                ? load_member(b, *variable, b->u32, first + i)
                : spvd_value(b, SpvOpLoad, b->u32,
                             spvd_value(b, SPVD_OP_UNTYPED_CHAIN, spvd_type_of(module, original),
                                        untyped_block, *variable, spvd_u32(b, first + i)));
    return spvd_put_value(b, b->out, SpvOpCompositeConstruct, b->uvec2, halves, 2);
}
