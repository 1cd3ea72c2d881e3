#include "passes/guard/halves.h"

#include "passes/analysis/halves.h"

struct half {
    spvd_id pointer, runs, wide;
};

struct spvd_halves {
    struct spvd_map numbers; /* by a load's result: its place in widened, from 1 */
    SPVD_LIST(struct half) widened;
};

spvd_id spvd_phi_type(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    const uint32_t *type = spvd_def(module, inst[1]);
    bool is_matrix = spvd_inst_op(type) == SpvOpTypeMatrix;
    uint32_t count;
    const uint32_t *scalar = spvd_scalar_of(module, is_matrix ? type[2] : inst[1], &count);
    if (!(spvd_info(module, inst[1])->flags & SPVD_ID_STORAGE_ONLY))
        return inst[1];
    if (spvd_inst_op(scalar) == SpvOpTypeInt)
        return spvd_wide_type(b, inst[1]);
    if (spvd_inst_op(scalar) != SpvOpTypeFloat)
        return inst[1];

    if (!is_matrix && spvd_inst_op(inst) == SpvOpLoad &&
        spvd_half_use_of(g->analysis, inst[2]) != SPVD_HALF_KEPT)
        return spvd_wide_type(b, inst[1]);
    spvd_require_float16(b);
    return inst[1];
}

void spvd_narrow_result(struct spvd_guard *g, const uint32_t *load, spvd_id pointer, spvd_id runs,
                        spvd_id wide)
{
    uint32_t count;
    spvd_convert(g->b, load[2], load[1], wide, load[1]);
    if (spvd_inst_op(spvd_scalar_of(g->module, load[1], &count)) != SpvOpTypeFloat)
        return;
    if (!g->halves)
        g->halves = SPVD_NEW(g->context, struct spvd_halves, 1);
    *SPVD_APPEND(g->context, g->halves->widened) = (struct half){ pointer, runs, wide };
    *spvd_map_at(g->context, &g->halves->numbers, load[2]) = g->halves->widened.count;
}

bool spvd_is_widened_half(const struct spvd_guard *g, spvd_id value)
{
    return g->halves && value && spvd_map_get(&g->halves->numbers, value);
}

static struct half half_of(const struct spvd_guard *g, spvd_id value)
{
    return g->halves->widened.items[spvd_map_get(&g->halves->numbers, value) - 1];
}

void spvd_half_convert(struct spvd_guard *g, const uint32_t *convert)
{
    bool is_done = spvd_scalar_bits(g->module, convert[1]) == 32;
    spvd_drop(g->b, convert);
    spvd_emit(g->b, is_done ? SpvOpCopyObject : SpvOpFConvert, convert[1], convert[2],
              half_of(g, convert[3]).wide);
}

void spvd_half_store(struct spvd_guard *g, const uint32_t *store, spvd_id target)
{
    struct spvd_builder *b = g->b;
    struct half half = half_of(g, store[2]);
    struct spvd_if loaded = spvd_if_begin(b, half.runs, 0);
    uint32_t *load = spvd_emit_copy(b, spvd_def(g->module, store[2]));
    spvd_id exact = load[2] = spvd_new_id(b);
    load[3] = half.pointer;
    uint32_t *copy = spvd_emit_copy(b, store);
    copy[1] = target;
    copy[2] = exact;
    /* Here the half is a zero, which conversions keep. */
    spvd_else(b, &loaded);
    spvd_emit_copy(b, store)[1] = target;
    spvd_if_end(b, &loaded);
}
