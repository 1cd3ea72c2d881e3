#include "passes/runtime/push_types.h"

#include "passes/analysis/bytes.h"

static void refuse_overlap(struct spvd_runtime *rt, spvd_id variable, spvd_id type)
{
    const struct spvd_struct_layout *layout = spvd_struct_layout(rt->analysis, type);
    uint64_t root = rt->analysis->request->root_offset;
    for (uint32_t i = 0; i < layout->member_count; i++) {
        const struct spvd_member *member = &layout->members[i];
        uint64_t size = spvd_extent_of(rt->analysis, member->object).size;
        if (member->offset < root + 8 && root < member->offset + size)
            spvd_fail(rt->context, SPVD_ERROR_LAYOUT,
                      "the root at push-constant offset %u overlaps member %u '%s' of %%%u",
                      rt->analysis->request->root_offset, i, member->name ? member->name : "",
                      variable);
    }
}

static void annotate_members(struct spvd_runtime *rt, spvd_id from, spvd_id to)
{
    const struct spvd_module *module = rt->module;
    for (uint32_t i = spvd_info(module, from)->annotations; i;
         i = module->annotations.items[i].next) {
        const struct spvd_annotation *annotation = &module->annotations.items[i];
        const uint32_t *inst = module->words + annotation->at;
        uint32_t op = spvd_inst_op(inst);
        if (annotation->member == SPVD_NO_MEMBER || op == SpvOpDecorateId ||
            op == SpvOpDecorateString)
            continue;
        /* One that came through a group has no member in it. */
        uint32_t first = op == SpvOpDecorate ? 2 : 3;
        uint32_t count = spvd_inst_words(inst) - first;
        uint32_t *copy = spvd_start_inst(
            rt->b,
            &rt->b->sections[op == SpvOpMemberName ? SPVD_SECTION_NAMES : SPVD_SECTION_ANNOTATIONS],
            op == SpvOpDecorate ? SpvOpMemberDecorate : op, count + 2);
        copy[1] = to;
        copy[2] = annotation->member;
        memcpy(copy + 3, inst + first, (size_t)count * 4);
    }
}

/* Vulkan's base alignment. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by depth */
static uint32_t alignment_of(struct spvd_runtime *rt, struct spvd_memory_object object,
                             uint32_t depth, uint32_t *work)
{
    const struct spvd_module *module = rt->module;
    const uint32_t *def = spvd_def(module, object.type);
    uint32_t op = spvd_inst_op(def), most = 1, count;
    if (depth == SPVD_MAX_PUSH_DEPTH || ++*work > SPVD_MAX_INST_WORDS)
        return 1;
    if (op == SpvOpTypeStruct) {
        const struct spvd_struct_layout *layout = spvd_struct_layout(rt->analysis, object.type);
        for (uint32_t i = 0; i < layout->member_count && *work <= SPVD_MAX_INST_WORDS; i++) {
            uint32_t own = alignment_of(rt, layout->members[i].object, depth + 1, work);
            most = MAX(most, own);
        }
        return most;
    }
    if (op == SpvOpTypeArray) {
        object.type = def[2];
        return alignment_of(rt, object, depth + 1, work);
    }
    spvd_id scalar =
        spvd_scalar_of(module, op == SpvOpTypeMatrix ? def[2] : object.type, &count)[1];
    if (op == SpvOpTypeMatrix && object.row_major)
        count = def[3];
    return MAX(spvd_scalar_size(module, scalar), 1) * (count > 2 ? 4 : MAX(count, 1));
}

/* Whether a word at that offset from a member's start lies in the padding at its end. */
static bool is_in_padding(struct spvd_runtime *rt, struct spvd_memory_object object,
                          uint64_t offset)
{
    const uint32_t *def = spvd_def(rt->module, object.type);
    uint32_t op = spvd_inst_op(def), work = 0;
    if (op != SpvOpTypeStruct && op != SpvOpTypeArray && op != SpvOpTypeMatrix)
        return false;
    struct spvd_extent extent = spvd_extent_of(rt->analysis, object);
    uint32_t alignment = alignment_of(rt, object, 0, &work);
    /* A stride that is less aligned shows scalar layout, which has no such padding. */
    uint32_t stride = op == SpvOpTypeStruct  ? 0
                      : op == SpvOpTypeArray ? spvd_array_stride(rt->module, object.type)
                                             : object.matrix_stride;
    return !extent.length && stride % alignment == 0 &&
           offset < (extent.size + alignment - 1) / alignment * alignment;
}

/* The member in whose padding a word lies, or UINT32_MAX. */
static uint32_t padded_member(struct spvd_runtime *rt, spvd_id type, uint64_t offset)
{
    const struct spvd_struct_layout *layout = spvd_struct_layout(rt->analysis, type);
    const struct spvd_member *last = NULL;
    for (uint32_t i = 0; i < layout->member_count; i++)
        if (layout->members[i].offset < offset &&
            (!last || layout->members[i].offset > last->offset))
            last = &layout->members[i];
    return last && is_in_padding(rt, last->object, offset - last->offset)
               ? (uint32_t)(last - layout->members)
               : UINT32_MAX;
}

/* Goes inwards to the struct that takes a word of the root. Returns the word's offset in it. */
static uint32_t place_word(struct spvd_runtime *rt, struct spvd_push_type *push, uint32_t word)
{
    const struct spvd_module *module = rt->module;
    uint32_t offset = rt->analysis->request->root_offset + 4 * word, level = 0;
    for (spvd_id type = push->levels[0].original; type; push->levels[level].original = type) {
        const uint32_t *def = spvd_def(module, type);
        uint32_t op = spvd_inst_op(def), index = 0;
        int64_t length = 0;
        if (op == SpvOpTypeStruct) {
            index = padded_member(rt, type, offset);
            if (index == UINT32_MAX)
                break;
            offset -= spvd_struct_layout(rt->analysis, type)->members[index].offset;
            type = def[2 + index];
        } else if (op == SpvOpTypeArray && spvd_constant_length(module, def[3], &length)) {
            index = (uint32_t)length - 1;
            offset -= index * spvd_array_stride(module, type);
            type = def[2];
        }
        if ((op != SpvOpTypeStruct && !length) || ++level == SPVD_MAX_PUSH_DEPTH)
            spvd_fail(
                rt->context, SPVD_ERROR_LAYOUT,
                "the root at push-constant offset %u overlaps the padding of a matrix or of an "
                "array of vectors",
                rt->analysis->request->root_offset);
        push->levels[level].index = index;
    }
    push->words[word].level = level;
    push->level_count = MAX(push->level_count, level + 1);
    return offset;
}

static spvd_id declare_struct(struct spvd_runtime *rt, struct spvd_push_type *push, uint32_t level,
                              const uint32_t offsets[2])
{
    struct spvd_builder *b = rt->b;
    spvd_id original = push->levels[level].original;
    const uint32_t *def = spvd_def(rt->module, original);
    uint32_t count = original ? spvd_inst_words(def) - 2 : 0;
    spvd_id *members =
        memcpy(SPVD_NEW(rt->context, spvd_id, count + 2), def + 2, (size_t)count * 4);
    if (level + 1 < push->level_count)
        members[push->levels[level + 1].index] = push->levels[level + 1].type;
    for (uint32_t word = 0; word < 2; word++)
        if (push->words[word].level == level)
            members[push->words[word].index = count++] = b->u32;

    spvd_id type = spvd_type_unique(b, SpvOpTypeStruct, members, count);
    spvd_name(b, type, level ? "spvd_push_member" : "spvd_push_block");
    if (!level)
        spvd_decorate(b, type, SpvDecorationBlock);
    annotate_members(rt, original, type);
    for (uint32_t word = 0; word < 2; word++)
        if (push->words[word].level == level)
            spvd_decorate_member(b, type, push->words[word].index, SpvDecorationOffset,
                                 offsets[word]);
    return type;
}

struct spvd_push_type spvd_push_type_of(struct spvd_runtime *rt, spvd_id variable)
{
    const struct spvd_module *module = rt->module;
    struct spvd_push_type push = { 0 };
    spvd_id block = spvd_variable_type(module, variable);
    if (spvd_def_op(module, block) == SpvOpTypeStruct) {
        refuse_overlap(rt, variable, block);
        push.levels[0].original = block;
    }
    /* The second word follows the first, and so lies no deeper, and on the same way. */
    uint32_t offsets[2];
    for (uint32_t word = 0; word < 2; word++)
        offsets[word] = place_word(rt, &push, word);

    for (uint32_t level = push.level_count; level-- > 0;) {
        struct spvd_push_level *own = &push.levels[level];
        const uint32_t *def = spvd_def(module, own->original);
        if (spvd_inst_op(def) != SpvOpTypeArray) {
            own->type = declare_struct(rt, &push, level, offsets);
            continue;
        }
        own->type = spvd_type_unique(rt->b, SpvOpTypeArray, SPVD_WORDS(own[1].type, def[3]));
        spvd_decorate_as(rt->b, own->type, own->original, false);
    }
    return push;
}
