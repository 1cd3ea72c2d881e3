#include "passes/guard/halves.h"

struct half {
    spvd_id pointer, runs, wide;
};

struct spvd_halves {
    const struct spvd_function *scanned;
    struct spvd_map needs_phi; /* by a load's result */
    struct spvd_map numbers;   /* in widened, from 1 */
    SPVD_LIST(struct half) widened;
};

static bool leaves_buffers_alone(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    if (op == SpvOpStore)
        return spvd_kind_of(module, inst[1]) == SPVD_KIND_LOCAL;
    if (op == SpvOpExtInst)
        return !spvd_writes_second_result(module, inst);
    return op == SpvOpLoad || info->flags & SPVD_OP_PURE || info->op_class == SPVD_CLASS_CHAIN ||
           info->op_class == SPVD_CLASS_LINE;
}

/* since is the last instruction at which memory may have changed. */
static bool can_do_without_phi(const struct spvd_module *module, const uint32_t *user,
                               spvd_id value, const uint32_t *since)
{
    uint32_t count;
    const uint32_t *load = spvd_def(module, value);
    if (spvd_inst_op(user) == SpvOpFConvert)
        return spvd_inst_word(spvd_scalar_of(module, user[1], &count), 2) >= 32;
    return spvd_inst_op(user) == SpvOpStore && spvd_inst_op(load) == SpvOpLoad && load > since &&
           !(spvd_inst_word(load, 4) & SpvMemoryAccessVolatileMask);
}

static void scan_uses(struct spvd_guard *g, struct spvd_halves *halves)
{
    const struct spvd_module *module = g->module;
    const struct spvd_function *function = halves->scanned = g->b->function;
    const uint32_t *since = module->words + function->start;
    SPVD_EACH_INST (module, inst, function->start, function->end) {
        uint32_t op = spvd_inst_op(inst);
        spvd_id value = op == SpvOpStore                               ? inst[2]
                        : op == SpvOpFConvert || op == SpvOpCopyObject ? inst[3]
                                                                       : 0;
        if (value && spvd_info(module, spvd_type_of(module, value))->flags & SPVD_ID_STORAGE_ONLY &&
            !can_do_without_phi(module, inst, value, since))
            *spvd_map_at(g->context, &halves->needs_phi, value) = true;
        if (!leaves_buffers_alone(module, inst))
            since = inst;
    }
}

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

    if (!g->halves)
        g->halves = SPVD_NEW(g->context, struct spvd_halves, 1);
    if (g->halves->scanned != b->function)
        scan_uses(g, g->halves);
    if (!is_matrix && spvd_inst_op(inst) == SpvOpLoad &&
        !spvd_map_get(&g->halves->needs_phi, inst[2]))
        return spvd_wide_type(b, inst[1]);
    spvd_require_capability(b, SpvCapabilityFloat16);
    b->features |= SPVD_FEATURE_SHADER_FLOAT16;
    return inst[1];
}

void spvd_half_widened(struct spvd_guard *g, const uint32_t *load, spvd_id pointer, spvd_id runs,
                       spvd_id wide)
{
    uint32_t count;
    if (spvd_inst_op(spvd_scalar_of(g->module, load[1], &count)) != SpvOpTypeFloat)
        return;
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
