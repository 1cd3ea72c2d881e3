#include "passes/analysis/read_runs.h"

#include "passes/analysis/writes.h"

static bool is_plain_load(const struct spvd_module *module, const uint32_t *inst)
{
    const uint32_t plain = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
    return spvd_inst_op(inst) == SpvOpLoad && !(spvd_inst_word(inst, 4) & ~plain) &&
           !spvd_find_decoration(module, spvd_base_of(module, inst[3], NULL), SPVD_NO_MEMBER,
                                 SpvDecorationVolatile, NULL);
}

static bool computes(const struct spvd_module *module, const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    if (spvd_inst_op(inst) == SpvOpExtInst)
        return spvd_is_glsl(module, inst) && inst[4] != GLSLstd450Modf &&
               inst[4] != GLSLstd450Frexp;
    return info->result_at == 2 && info->flags & SPVD_OP_EXACT_IDS &&
           (info->flags & SPVD_OP_PURE || info->op_class == SPVD_CLASS_CHAIN);
}

/* Whether a later read gives the same before it, and is as sure to happen. */
static bool lets_reads_pass(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpStore)
        return spvd_kind_of(module, inst[1]) == SPVD_KIND_LOCAL;
    if (spvd_is_debug_info(module, inst))
        return spvd_debug_op(module, inst) != SPVD_DEBUG(FunctionDefinition);
    return computes(module, inst) || is_plain_load(module, inst) ||
           spvd_op_info(op)->op_class == SPVD_CLASS_LINE || op == SpvOpImage ||
           (op >= SpvOpSampledImage && op <= SpvOpImageRead);
}

/* NULL for an id from before the run. */
static struct spvd_run_inst *definition(struct spvd_read_run *run, const struct spvd_module *module,
                                        spvd_id id)
{
    const uint32_t *def = spvd_def(module, id);
    uint32_t low = 0, high = run->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(run->insts[middle].inst <= def ? &low : &high) = middle;
    }
    return run->count && run->insts[low].inst == def ? &run->insts[low] : NULL;
}

static bool has_early_operands(struct spvd_read_run *run, const struct spvd_module *module,
                               const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    for (uint32_t word = 3; word < spvd_inst_words(inst); word++) {
        const struct spvd_run_inst *def =
            spvd_op_word_is_id(info, word) ? definition(run, module, inst[word]) : NULL;
        if (def && def->role != SPVD_RUN_MAY_MOVE)
            return false;
    }
    return true;
}

/* Whether the run so far has left what a pointer names as it was. */
static bool is_unchanged(const struct spvd_read_run *run, const struct spvd_module *module,
                         spvd_id pointer)
{
    uint32_t storage = spvd_storage_class(module, spvd_type_of(module, pointer));
    spvd_id base = spvd_base_of(module, pointer, NULL);
    if (storage == SpvStorageClassPushConstant || storage == SpvStorageClassInput)
        return true;
    if (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate)
        return false;
    for (uint32_t i = 0; i < run->count; i++) {
        if (spvd_inst_op(run->insts[i].inst) != SpvOpStore)
            continue;
        if (spvd_may_alias(module, spvd_base_of(module, run->insts[i].inst[1], NULL), base))
            return false;
    }
    return true;
}

static bool may_move(struct spvd_read_run *run, const struct spvd_module *module,
                     const uint32_t *inst)
{
    bool is_load = spvd_inst_op(inst) == SpvOpLoad;
    if (!is_load && !computes(module, inst))
        return false;
    enum spvd_kind kind = spvd_kind_of(module, inst[is_load ? 3 : 1]);
    return kind != SPVD_KIND_INDIRECT && kind != SPVD_KIND_HANDLE &&
           has_early_operands(run, module, inst) &&
           (!is_load || is_unchanged(run, module, inst[3]));
}

static void mark_what_moves(struct spvd_read_run *run, const struct spvd_module *module)
{
    for (uint32_t i = run->count; i-- > 0;) {
        const uint32_t *inst = run->insts[i].inst;
        const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
        for (uint32_t word = 3;
             run->insts[i].role >= SPVD_RUN_MOVES && word < spvd_inst_words(inst); word++) {
            struct spvd_run_inst *def =
                spvd_op_word_is_id(info, word) ? definition(run, module, inst[word]) : NULL;
            if (def)
                def->role = SPVD_RUN_MOVES;
        }
    }
}

void spvd_read_run_find(struct spvd_read_run *run, const struct spvd_module *module,
                        const struct spvd_block *block, const uint32_t *first, const uint32_t *line,
                        spvd_read_filter *accepts, void *user)
{
    uint32_t length = 0;
    run->count = run->read_count = 0;
    SPVD_EACH_INST (module, inst, spvd_inst_offset(module, first), block->tail) {
        if (run->count == SPVD_MAX_RUN_LENGTH || run->read_count == SPVD_MAX_RUN_READS ||
            !lets_reads_pass(module, inst))
            break;
        if (run->ran_early[spvd_inst_result(inst)])
            continue;
        enum spvd_run_role role = may_move(run, module, inst) ? SPVD_RUN_MAY_MOVE : SPVD_RUN_STAYS;
        if (spvd_inst_op(inst) == SpvOpLoad && has_early_operands(run, module, inst) &&
            accepts(user, inst)) {
            role = SPVD_RUN_READS;
            run->read_count++;
            length = run->count + 1;
        }
        line = spvd_line_after(module, inst, line);
        run->insts[run->count++] = (struct spvd_run_inst){ inst, line, role };
    }
    run->count = length;
    mark_what_moves(run, module);
}
