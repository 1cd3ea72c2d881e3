#include "passes/analysis/distance.h"

#include <stdlib.h>

#include "passes/analysis/writes.h"

/* These keep the time for one question constant. */
#define MAX_COMPARISONS 32u
#define MAX_SUMS 8u
#define MAX_WORDS_BETWEEN 2048

struct comparison {
    struct spvd_analysis *analysis;
    const struct spvd_module *module;
    const struct spvd_block *block;
    uint32_t count;
};

static bool leaves_function(const uint32_t *inst)
{
    const uint32_t classes =
        SPVD_CLASS_BIT(UNKNOWN) | SPVD_CLASS_BIT(CALL) | SPVD_CLASS_BIT(TERMINATE);
    uint32_t op = spvd_inst_op(inst);
    return classes >> spvd_op_info(op)->op_class & 1 || op == SpvOpTraceRayKHR ||
           op == SpvOpExecuteCallableKHR || op == SPVD_OP_MATRIX_LOAD_TENSOR;
}

static bool may_write(const struct spvd_module *module, const uint32_t *inst, spvd_id variable)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    if (spvd_inst_op(inst) == SpvOpLoad || info->op_class == SPVD_CLASS_CHAIN ||
        spvd_is_debug_info(module, inst))
        return false;
    for (uint32_t word = info->result_at + 1u; word < spvd_inst_words(inst); word++)
        if ((spvd_op_word_is_id(info, word) || !(info->flags & SPVD_OP_EXACT_IDS)) &&
            spvd_kind_of(module, inst[word]) == SPVD_KIND_LOCAL &&
            spvd_may_alias(module, spvd_base_of(module, inst[word], NULL), variable))
            return true;
    return false;
}

/* Whether one leads straight to the other, with no write to the variable, if that is not 0. */
static bool is_quiet_between(const struct comparison *c, const uint32_t *a, const uint32_t *b,
                             spvd_id variable)
{
    uint32_t first = spvd_inst_offset(c->module, MIN(a, b));
    uint32_t last = spvd_inst_offset(c->module, MAX(a, b));
    if (first < c->block->body || last >= c->block->tail || last - first > MAX_WORDS_BETWEEN)
        return false;
    SPVD_EACH_INST (c->module, inst, first, last)
        if (leaves_function(inst) || (variable && may_write(c->module, inst, variable)))
            return false;
    return true;
}

/* Of two loads through the same pointer. */
static bool read_alike(const struct comparison *c, const uint32_t *a, const uint32_t *b)
{
    spvd_id variable = spvd_base_of(c->module, a[3], NULL);
    if (spvd_inst_word(a, 4) & SpvMemoryAccessVolatileMask ||
        spvd_inst_word(b, 4) & SpvMemoryAccessVolatileMask ||
        spvd_find_decoration(c->module, variable, SPVD_NO_MEMBER, SpvDecorationVolatile, NULL))
        return false;
    switch (spvd_storage_class(c->module, spvd_type_of(c->module, a[3]))) {
    case SpvStorageClassPushConstant:
        return true;
    case SpvStorageClassUniform: {
        const struct spvd_origin *origin = spvd_origin_of(c->analysis, a[3], a);
        return origin->kind == SPVD_ORIGIN_RESOURCE &&
               origin->resource->row.type == SPVD_DESCRIPTOR_UNIFORM_BUFFER;
    }
    case SpvStorageClassInput:
    case SpvStorageClassPrivate:
    case SpvStorageClassFunction:
        return is_quiet_between(c, a, b, variable);
    default:
        return false;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_COMPARISONS bounds it. */
static bool is_same(struct comparison *c, spvd_id left, spvd_id right)
{
    const uint32_t *a = spvd_def(c->module, left), *b = spvd_def(c->module, right);
    uint32_t op = spvd_inst_op(a);
    const struct spvd_op_info *info = spvd_op_info(op);
    if (left == right)
        return true;
    if (a[0] != b[0] || a[1] != b[1] || ++c->count > MAX_COMPARISONS)
        return false;
    if (op == SpvOpLoad)
        return is_same(c, a[3], b[3]) && read_alike(c, a, b);
    if (!(info->flags & SPVD_OP_PURE) && info->op_class != SPVD_CLASS_CHAIN)
        return false;
    /* A driver may round two copies of a float operation differently. */
    uint32_t count;
    if (spvd_inst_op(spvd_scalar_of(c->module, a[1], &count)) == SpvOpTypeFloat)
        return false;
    for (uint32_t word = 3; word < spvd_inst_words(a); word++)
        if (spvd_op_word_is_id(info, word) ? !is_same(c, a[word], b[word]) : a[word] != b[word])
            return false;
    return true;
}

/* Of a scalar integer or an address; else 0. */
static uint32_t width_of(const struct spvd_module *module, spvd_id value)
{
    const uint32_t *type = spvd_def(module, spvd_type_of(module, value));
    if (spvd_kind_of(module, value) == SPVD_KIND_ADDRESS)
        return 64;
    return spvd_inst_op(type) == SpvOpTypeInt ? type[2] : 0;
}

static bool is_small(int64_t value)
{
    return value >= -SPVD_MAX_DISTANCE && value <= SPVD_MAX_DISTANCE;
}

/* Takes casts and constant terms off a value, and gives the sum of those. */
static spvd_id without_constants(const struct spvd_module *module, spvd_id value, int64_t *sum)
{
    const uint32_t width = width_of(module, value);
    *sum = 0;
    for (uint32_t i = 0; i < MAX_SUMS && width >= 32 && width_of(module, value) == width; i++) {
        const uint32_t *def = spvd_def(module, value);
        uint32_t op = spvd_inst_op(def);
        int64_t term;
        if (op == SpvOpBitcast || op == SpvOpCopyObject ||
            ((op == SpvOpConvertUToPtr || op == SpvOpConvertPtrToU) &&
             width_of(module, def[3]) == width)) {
            value = def[3];
        } else if ((op == SpvOpIAdd || op == SpvOpISub) &&
                   spvd_constant_value(module, def[4], &term) && is_small(term)) {
            *sum += op == SpvOpIAdd ? term : -term;
            value = def[3];
        } else if (op == SpvOpIAdd && spvd_constant_value(module, def[3], &term) &&
                   is_small(term)) {
            *sum += term;
            value = def[4];
        } else {
            break;
        }
    }
    return value;
}

bool spvd_value_distance(struct spvd_analysis *analysis, const struct spvd_block *block,
                         spvd_id first, spvd_id second, int32_t *out)
{
    struct comparison c = { analysis, analysis->module, block, 0 };
    int64_t from, to;
    spvd_id a = without_constants(c.module, first, &from);
    spvd_id b = without_constants(c.module, second, &to);
    *out = (int32_t)(to - from);
    return width_of(c.module, first) == width_of(c.module, second) && is_small(to - from) &&
           is_same(&c, a, b);
}

bool spvd_access_distance(struct spvd_analysis *analysis, const struct spvd_block *block,
                          const struct spvd_access *first, const struct spvd_access *second,
                          struct spvd_distance *out)
{
    const struct comparison c = { analysis, analysis->module, block, 0 };
    const struct spvd_origin *from = first->origin, *to = second->origin;
    *out = (struct spvd_distance){ 0 };
    if (from->problem || to->problem || from->run_time_steps != to->run_time_steps ||
        llabs(from->offset) > INT32_MAX ||
        !spvd_value_distance(analysis, block, from->root, to->root, &out->base_bytes))
        return false;

    int64_t bytes = out->base_bytes + to->offset - from->offset;
    const struct spvd_step *last = spvd_run_time_step(from->steps);
    for (const struct spvd_step *a = last, *b = spvd_run_time_step(to->steps); a && b;
         a = spvd_run_time_step(a->outer), b = spvd_run_time_step(b->outer)) {
        int32_t elements;
        if (a->stride != b->stride ||
            !spvd_value_distance(analysis, block, a->index, b->index, &elements))
            return false;
        if (elements == 0)
            continue;
        if (a != last || elements < 0 || width_of(c.module, a->index) != 32)
            return false;
        out->elements = elements;
        bytes += (int64_t)elements * a->stride;
    }
    out->bytes = (int32_t)bytes;
    return is_small(bytes) && is_quiet_between(&c, first->inst, second->inst, 0);
}
