#include "passes/runtime/push.h"

#include "passes/analysis/calls.h"
#include "passes/runtime/push_types.h"

#define MAX_FORWARDS 64

struct stand_in {
    spvd_id variable;
    struct spvd_push_type type;
};

/* A pointer to one of the stand-in's wider types. */
struct wide_pointer {
    const struct stand_in *stand_in; /* NULL for any other pointer */
    spvd_id id;
    uint32_t level;
};

struct spvd_push {
    SPVD_LIST(struct stand_in *) stand_ins;
    struct spvd_map numbers; /* in stand_ins, from 1: by the original variable, or 0, plus 1 */
    uint32_t *blocks;        /* by function: the original variable that it uses */
    bool is_spread;
};

void spvd_push_create(struct spvd_runtime *rt)
{
    if (rt->analysis->request->root_offset % 4 ||
        rt->analysis->request->root_offset > UINT32_MAX - 8)
        spvd_fail(rt->context, SPVD_ERROR_ARGUMENT,
                  "the root's offset, %u, is no multiple of 4 that leaves room for it",
                  rt->analysis->request->root_offset);
    rt->push = SPVD_NEW(rt->context, struct spvd_push, 1);
    rt->push->blocks = SPVD_NEW(rt->context, uint32_t, rt->module->functions.count);
}

static const struct stand_in *stand_in_for(struct spvd_runtime *rt, spvd_id original)
{
    struct spvd_builder *b = rt->b;
    uint32_t number = spvd_map_get(&rt->push->numbers, (uint64_t)original + 1);
    if (number)
        return rt->push->stand_ins.items[number - 1];
    struct stand_in *stand_in = SPVD_NEW(rt->context, struct stand_in, 1);
    stand_in->type = spvd_push_type_of(rt, original);
    spvd_id type = stand_in->type.levels[0].type;
    if (spvd_def_op(rt->module, original) == SPVD_OP_UNTYPED_VARIABLE) {
        stand_in->variable = spvd_put_value(
            b, &b->sections[SPVD_SECTION_GLOBALS], SPVD_OP_UNTYPED_VARIABLE,
            spvd_type_of(rt->module, original), SPVD_WORDS(SpvStorageClassPushConstant, type));
        spvd_name(b, stand_in->variable, "spvd_push");
    } else {
        stand_in->variable = spvd_variable(b, SpvStorageClassPushConstant, type, 0, "spvd_push");
    }
    *SPVD_APPEND(rt->context, rt->push->stand_ins) = stand_in;
    *spvd_map_at(rt->context, &rt->push->numbers, (uint64_t)original + 1) =
        rt->push->stand_ins.count;
    return stand_in;
}

static bool is_typed_forward(const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    return op == SpvOpCopyObject || op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain;
}

/* Follows a typed chain through the wider types. Returns false once it leaves them. */
static bool stays_wide(const struct spvd_module *module, const uint32_t *chain,
                       struct wide_pointer *pointer)
{
    const struct spvd_push_type *type = &pointer->stand_in->type;
    for (uint32_t word = 4; word < spvd_inst_words(chain); word++) {
        bool is_array =
            spvd_def_op(module, type->levels[pointer->level].original) == SpvOpTypeArray;
        int64_t index = -1;
        spvd_constant_value(module, chain[word], &index);
        if (++pointer->level == type->level_count ||
            (!is_array && index != type->levels[pointer->level].index))
            return false;
    }
    return true;
}

static struct wide_pointer find_wide(struct spvd_runtime *rt, spvd_id id)
{
    const struct spvd_module *module = rt->module;
    const uint32_t *chains[MAX_FORWARDS];
    const uint32_t *def = spvd_def(module, id);
    uint32_t count = 0;
    if (!rt->push || spvd_kind_of(module, id) != SPVD_KIND_PUSH)
        return (struct wide_pointer){ 0 };
    for (; count < MAX_FORWARDS && is_typed_forward(def); def = spvd_def(module, def[3]))
        chains[count++] = def;
    if (spvd_inst_op(def) != SpvOpVariable && spvd_inst_op(def) != SPVD_OP_UNTYPED_VARIABLE)
        return (struct wide_pointer){ 0 };

    rt->push->blocks[rt->b->function - module->functions.items] = def[2];
    struct wide_pointer pointer = { stand_in_for(rt, def[2]), id, 0 };
    while (count--)
        if (!stays_wide(module, chains[count], &pointer))
            return (struct wide_pointer){ 0 };
    if (pointer.level == 0)
        pointer.id = pointer.stand_in->variable;
    return pointer;
}

spvd_id spvd_push_stand_in(struct spvd_runtime *rt, spvd_id pointer)
{
    return find_wide(rt, pointer).id;
}

static spvd_id pointer_to(struct spvd_builder *b, spvd_id type)
{
    return spvd_type(b, SpvOpTypePointer, SpvStorageClassPushConstant, type);
}

/* Builds the original type from its parts. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by SPVD_MAX_PUSH_DEPTH */
static void load_whole(struct spvd_runtime *rt, struct wide_pointer pointer, spvd_id result)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_push_type *type = &pointer.stand_in->type;
    const struct spvd_push_level *level = &type->levels[pointer.level];
    const uint32_t *def = spvd_def(rt->module, level->original);
    bool is_array = spvd_inst_op(def) == SpvOpTypeArray;
    uint32_t count = is_array ? level[1].index + 1 : spvd_inst_words(def) - 2;
    spvd_id *operands = SPVD_NEW(rt->context, spvd_id, (size_t)count + 2);
    operands[0] = level->original;
    operands[1] = result;
    for (uint32_t i = 0; i < count; i++) {
        bool is_wide = is_array || (pointer.level + 1 < type->level_count && i == level[1].index);
        spvd_id part = is_wide ? level[1].type : def[2 + i];
        spvd_id at =
            spvd_value(b, SpvOpAccessChain, pointer_to(b, part), pointer.id, spvd_u32(b, i));
        operands[2 + i] = is_wide ? spvd_new_id(b) : spvd_value(b, SpvOpLoad, part, at);
        if (is_wide)
            load_whole(rt, (struct wide_pointer){ pointer.stand_in, at, pointer.level + 1 },
                       operands[2 + i]);
    }
    spvd_put(b, b->out, SpvOpCompositeConstruct, operands, count + 2);
}

static bool is_typed(const struct spvd_runtime *rt, struct wide_pointer pointer, spvd_id original)
{
    spvd_id type = spvd_pointee(rt->module, spvd_type_of(rt->module, original));
    return pointer.stand_in && type &&
           type == pointer.stand_in->type.levels[pointer.level].original;
}

void spvd_push_rewrite(struct spvd_runtime *rt, const uint32_t *inst, uint32_t word)
{
    struct spvd_builder *b = rt->b;
    struct wide_pointer base = find_wide(rt, inst[word]);
    if (!base.stand_in)
        return;
    struct wide_pointer result = find_wide(rt, inst[2]);
    spvd_drop(b, inst);
    if (result.stand_in && result.level == 0) {
        spvd_forget(b, inst[2]);
    } else {
        spvd_id type = result.stand_in
                           ? pointer_to(b, result.stand_in->type.levels[result.level].type)
                           : inst[1];
        uint32_t *copy = spvd_emit_copy(b, inst);
        copy[1] = type;
        copy[word] = base.id;
    }
}

bool spvd_reads_wide_push(struct spvd_runtime *rt, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    bool copies = spvd_op_copies(op);
    return (copies || op == SpvOpLoad) && spvd_push_stand_in(rt, inst[copies ? 2 : 3]);
}

void spvd_push_load(struct spvd_runtime *rt, const uint32_t *inst, spvd_id result)
{
    struct wide_pointer source = find_wide(rt, inst[3]);
    if (is_typed(rt, source, inst[3])) {
        load_whole(rt, source, result);
        return;
    }
    uint32_t *copy = spvd_emit_copy(rt->b, inst);
    copy[2] = result;
    copy[3] = source.id;
}

void spvd_push_copy_block(struct spvd_runtime *rt, const uint32_t *inst, spvd_id target)
{
    struct spvd_builder *b = rt->b;
    struct wide_pointer source = find_wide(rt, inst[2]);
    if (!is_typed(rt, source, inst[2]) || spvd_inst_op(inst) != SpvOpCopyMemory) {
        uint32_t *copy = spvd_emit_copy(b, inst);
        copy[1] = target;
        copy[2] = source.id;
        return;
    }
    uint32_t alignment;
    spvd_skip_memory_operands(inst, 3, &alignment);
    const uint32_t store[] = { target, spvd_new_id(b), SpvMemoryAccessAlignedMask, alignment };
    load_whole(rt, source, store[1]);
    spvd_put(b, b->out, SpvOpStore, store, alignment ? 4 : 2);
}

static spvd_id load_root_word(struct spvd_runtime *rt, spvd_id original, uint32_t word)
{
    struct spvd_builder *b = rt->b;
    const struct stand_in *stand_in = stand_in_for(rt, original);
    const struct spvd_push_type *type = &stand_in->type;
    spvd_id operands[SPVD_MAX_PUSH_DEPTH + 2] = { type->levels[0].type, stand_in->variable };
    uint32_t count = 2;
    for (uint32_t level = 1; level <= type->words[word].level; level++)
        operands[count++] = spvd_u32(b, type->levels[level].index);
    operands[count++] = spvd_u32(b, type->words[word].index);
    spvd_id pointer = spvd_def_op(rt->module, original) == SPVD_OP_UNTYPED_VARIABLE
                          ? spvd_put_value(b, b->out, SPVD_OP_UNTYPED_CHAIN,
                                           spvd_type_of(rt->module, original), operands, count)
                          : spvd_put_value(b, b->out, SpvOpAccessChain, pointer_to(b, b->u32),
                                           operands + 1, count - 1);
    return spvd_value(b, SpvOpLoad, b->u32, pointer);
}

spvd_id spvd_push_load_root(struct spvd_runtime *rt, spvd_id function, spvd_id *variable)
{
    if (!rt->push->is_spread)
        spvd_calls_spread(rt->module, spvd_calls_of(rt->analysis), rt->push->blocks);
    rt->push->is_spread = true;
    spvd_id original = rt->push->blocks[spvd_function_index(rt->module, function)];
    *variable = stand_in_for(rt, original)->variable;
    spvd_id low = load_root_word(rt, original, 0);
    spvd_id high = load_root_word(rt, original, 1);
    return spvd_value(rt->b, SpvOpCompositeConstruct, rt->b->uvec2, low, high);
}
