#include "passes/guard/tensors.h"

struct spvd_tensors {
    struct spvd_map starts; /* by layout: in shadows, from 1 */
    struct spvd_words shadows;
};

const spvd_id *spvd_tensor_shadow(const struct spvd_guard *g, spvd_id layout)
{
    uint32_t start = g->tensors && layout ? spvd_map_get(&g->tensors->starts, layout) : 0;
    return start ? g->tensors->shadows.items + start - 1 : NULL;
}

void spvd_tensor_set_shadow(struct spvd_guard *g, spvd_id layout, const spvd_id *words)
{
    if (!g->tensors)
        g->tensors = SPVD_NEW(g->context, struct spvd_tensors, 1);
    uint32_t count = spvd_tensor_words(g->module, spvd_type_of(g->module, layout));
    *spvd_map_at(g->context, &g->tensors->starts, layout) = g->tensors->shadows.count + 1;
    /* At full length, so that a module that mixes up its types reads nothing beyond it. */
    spvd_id *shadow = spvd_extend(g->b, &g->tensors->shadows, SPVD_MAX_TENSOR_WORDS);
    for (uint32_t i = 0; i < SPVD_MAX_TENSOR_WORDS; i++)
        shadow[i] = i < count ? words[i] : spvd_u32(g->b, 0);
}

/* Also resets the slice, and packs the strides. */
static void set_dimensions(struct spvd_builder *b, spvd_id *shadow, uint32_t count,
                           const uint32_t *inst)
{
    spvd_id stride = spvd_u32(b, 1);
    for (uint32_t i = count; i-- > 0;) {
        spvd_id *own = shadow + i * SPVD_TENSOR_FIELDS;
        own[SPVD_TENSOR_DIMENSION] = own[SPVD_TENSOR_SPAN] =
            spvd_index_value(b, spvd_inst_word(inst, 4 + i));
        own[SPVD_TENSOR_OFFSET] = spvd_u32(b, 0);
        own[SPVD_TENSOR_STRIDE] = stride;
        if (i == 0)
            break;
        spvd_id padded = spvd_math_k(
            b, SpvOpISub,
            spvd_math(b, SpvOpIAdd, own[SPVD_TENSOR_DIMENSION], own[SPVD_TENSOR_BLOCK_SIZE]), 1);
        spvd_id divisor = spvd_glsl(b, GLSLstd450UMax, own[SPVD_TENSOR_BLOCK_SIZE], spvd_u32(b, 1));
        stride = spvd_math(b, SpvOpIMul, stride, spvd_math(b, SpvOpUDiv, padded, divisor));
    }
}

void spvd_tensor_follow(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    uint32_t op = spvd_inst_op(inst);
    uint32_t words = spvd_tensor_words(g->module, inst[1]);
    uint32_t count = words / SPVD_TENSOR_FIELDS;
    spvd_id shadow[SPVD_MAX_TENSOR_WORDS] = { 0 };
    const spvd_id *before = spvd_tensor_shadow(g, spvd_inst_word(inst, 3));
    if (!words || (op != SPVD_OP_CREATE_TENSOR_LAYOUT && !before))
        return;
    for (uint32_t i = 0; i < words; i++)
        shadow[i] =
            before ? before[i] : spvd_u32(b, i % SPVD_TENSOR_FIELDS == SPVD_TENSOR_BLOCK_SIZE);

    spvd_cursor_before(b, inst);
    if (op == SPVD_OP_TENSOR_SET_DIMENSION)
        set_dimensions(b, shadow, count, inst);
    for (uint32_t i = 0; i < count; i++) {
        spvd_id *own = shadow + i * SPVD_TENSOR_FIELDS;
        if (op == SPVD_OP_TENSOR_SET_STRIDE || op == SPVD_OP_TENSOR_SET_BLOCK_SIZE) {
            own[op == SPVD_OP_TENSOR_SET_STRIDE ? SPVD_TENSOR_STRIDE : SPVD_TENSOR_BLOCK_SIZE] =
                spvd_index_value(b, spvd_inst_word(inst, 4 + i));
        } else if (op == SPVD_OP_TENSOR_SLICE) {
            own[SPVD_TENSOR_OFFSET] =
                spvd_math(b, SpvOpIAdd, own[SPVD_TENSOR_OFFSET],
                          spvd_index_value(b, spvd_inst_word(inst, 4 + 2 * i)));
            own[SPVD_TENSOR_SPAN] = spvd_index_value(b, spvd_inst_word(inst, 5 + 2 * i));
        }
    }
    spvd_tensor_set_shadow(g, inst[2], shadow);
}
