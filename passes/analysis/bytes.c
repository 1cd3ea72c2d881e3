#include "passes/analysis/bytes.h"

#define MAX_NESTING 255 /* the specification's limit, which bounds the recursion here */
/* Larger than any buffer, and small enough that sums cannot wrap. */
#define HUGE_SIZE ((uint64_t)1 << 48)

struct spvd_struct_layout *spvd_struct_layout(struct spvd_analysis *analysis, spvd_id type)
{
    const struct spvd_module *module = analysis->module;
    if (!analysis->layouts)
        analysis->layouts =
            SPVD_NEW(module->context, struct spvd_struct_layout *, module->types.count);
    struct spvd_struct_layout **known = &analysis->layouts[spvd_info(module, type)->slot];
    if (*known)
        return *known;

    const uint32_t *def = spvd_def(module, type);
    struct spvd_struct_layout *layout = SPVD_NEW(module->context, struct spvd_struct_layout, 1);
    layout->member_count = spvd_inst_words(def) - 2;
    layout->members = SPVD_NEW(module->context, struct spvd_member, layout->member_count);
    for (uint32_t i = 0; i < layout->member_count; i++)
        layout->members[i].object.type = def[2 + i];

    for (uint32_t i = spvd_info(module, type)->annotations; i;
         i = module->annotations.items[i].next) {
        const struct spvd_annotation *annotation = &module->annotations.items[i];
        if (annotation->member >= layout->member_count)
            continue;
        struct spvd_member *member = &layout->members[annotation->member];
        uint32_t value;
        uint32_t decoration = spvd_decoration_of(module, annotation, &value);
        if (decoration == SpvDecorationOffset) {
            member->offset = value;
            member->has_offset = true;
        } else if (decoration == SpvDecorationMatrixStride) {
            member->object.matrix_stride = value;
        } else if (decoration == SpvDecorationRowMajor) {
            member->object.row_major = true;
        } else if (spvd_inst_op(module->words + annotation->at) == SpvOpMemberName) {
            member->name = spvd_inst_string(module->words + annotation->at, 3);
        }
    }
    return *known = layout;
}

const struct spvd_member *spvd_run_time_tail(struct spvd_analysis *analysis, spvd_id type)
{
    const uint32_t *def = spvd_def(analysis->module, type);
    uint32_t words = spvd_inst_words(def);
    if (spvd_inst_op(def) != SpvOpTypeStruct ||
        spvd_def_op(analysis->module, def[words - 1]) != SpvOpTypeRuntimeArray)
        return NULL;
    return &spvd_struct_layout(analysis, type)->members[words - 3];
}

int64_t spvd_fixed_length(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    uint32_t op = spvd_inst_op(def);
    int64_t length = op == SpvOpTypeVector || op == SpvOpTypeMatrix ? def[3] : 0;
    if (op == SpvOpTypeArray)
        spvd_constant_length(module, def[3], &length);
    return MIN(length, INT32_MAX);
}

uint32_t spvd_array_stride(const struct spvd_module *module, spvd_id type)
{
    uint32_t stride = 0;
    spvd_find_decoration(module, type, SPVD_NO_MEMBER, SpvDecorationArrayStride, &stride);
    return stride;
}

uint32_t spvd_scalar_size(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    uint32_t op = spvd_inst_op(def);
    if (op == SpvOpTypeInt || op == SpvOpTypeFloat)
        return MIN(def[2] / 8, 8);
    return spvd_kind_of(module, type) == SPVD_KIND_ADDRESS ? 8 : 0;
}

uint32_t spvd_enter_element(const struct spvd_module *module, struct spvd_memory_object *object)
{
    const uint32_t *def = spvd_def(module, object->type);
    switch (spvd_inst_op(def)) {
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        object->type = def[2];
        return spvd_array_stride(module, def[1]);
    case SpvOpTypeMatrix:
        object->type = def[2];
        if (!object->row_major)
            return object->matrix_stride;
        object->component_stride = object->matrix_stride;
        return spvd_scalar_size(module, spvd_inst_word(spvd_def(module, def[2]), 2));
    case SpvOpTypeVector:
    case SPVD_OP_TYPE_VECTOR_ID: {
        uint32_t stride = object->component_stride;
        *object = (struct spvd_memory_object){ .type = def[2] };
        return stride ? stride : spvd_scalar_size(module, def[2]);
    }
    default:
        *object = (struct spvd_memory_object){ 0 };
        return 0;
    }
}

static struct spvd_extent measure(struct spvd_analysis *analysis, struct spvd_memory_object object,
                                  int depth);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static struct spvd_extent measure_struct(struct spvd_analysis *analysis, spvd_id type, int depth)
{
    struct spvd_struct_layout *layout = spvd_struct_layout(analysis, type);
    if (layout->measured)
        return layout->extent;
    layout->measured = true;

    /* Members do not overlap, so the one that starts last ends last. Empty ones do not count. */
    const struct spvd_member *last = NULL;
    for (uint32_t i = 0; i < layout->member_count; i++) {
        const struct spvd_member *member = &layout->members[i];
        const uint32_t *def = spvd_def(analysis->module, member->object.type);
        if (!member->has_offset)
            return layout->extent;
        bool is_empty = spvd_inst_op(def) == SpvOpTypeStruct && spvd_inst_words(def) == 2;
        if (!is_empty && (!last || member->offset >= last->offset))
            last = member;
    }
    if (last) {
        layout->extent = measure(analysis, last->object, depth + 1);
        layout->extent.size += layout->extent.size ? last->offset : 0;
    }
    return layout->extent;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static struct spvd_extent measure(struct spvd_analysis *analysis, struct spvd_memory_object object,
                                  int depth)
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_extent unknown = { 0 };
    const uint32_t *def = spvd_def(module, object.type);
    uint32_t op = spvd_inst_op(def);
    if (depth > MAX_NESTING)
        return unknown;
    if (op == SpvOpTypeStruct)
        return measure_struct(analysis, object.type, depth);
    bool counts_by_id = op == SpvOpTypeArray || op == SPVD_OP_TYPE_VECTOR_ID;
    if (!counts_by_id && op != SpvOpTypeVector && op != SpvOpTypeMatrix)
        return (struct spvd_extent){ .size = spvd_scalar_size(module, object.type) };

    uint32_t stride = spvd_enter_element(module, &object);
    struct spvd_extent extent = measure(analysis, object, depth + 1);
    int64_t count = def[3];
    if (!stride || !extent.size)
        return unknown;
    if (counts_by_id && !spvd_constant_length(module, def[3], &count))
        return extent.length ? unknown : (struct spvd_extent){ extent.size, def[3], stride };
    if (count <= 0)
        return unknown;
    uint64_t before_last = (uint64_t)MIN(count - 1, UINT32_MAX) * stride;
    extent.size = MIN(extent.size + MIN(before_last, HUGE_SIZE), HUGE_SIZE);
    return extent;
}

struct spvd_extent spvd_extent_of(struct spvd_analysis *analysis, struct spvd_memory_object object)
{
    return measure(analysis, object, 0);
}
