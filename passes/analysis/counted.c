#include "passes/analysis/counted.h"

#include "passes/analysis/compute.h"

struct spvd_counted_loop *spvd_counted_loop_create(const struct spvd_module *module)
{
    struct spvd_counted_loop *loop = spvd_alloc_raw(module->context, 1, sizeof(*loop));
    loop->module = module;
    loop->count = 0;
    loop->numbers = SPVD_NEW(module->context, uint8_t, module->bound);
    return loop;
}

static bool is_word(const struct spvd_module *module, spvd_id id)
{
    const uint32_t *type = spvd_def(module, spvd_type_of(module, id));
    return spvd_inst_op(type) == SpvOpTypeInt && type[2] == 32;
}

bool spvd_has_bounds(const struct spvd_counted_loop *loop, spvd_id id)
{
    return spvd_change_of(loop, id) != SPVD_ARBITRARY && is_word(loop->module, id);
}

static bool read_test(struct spvd_counted_loop *loop)
{
    const struct spvd_node *nodes = loop->cfg->nodes;
    uint32_t rpo = loop->header;
    while (rpo + 1 < loop->merge &&
           spvd_inst_op(spvd_terminator_at(loop->cfg, rpo)) == SpvOpBranch &&
           spvd_terminator_at(loop->cfg, rpo)[1] == nodes[rpo + 1].block->label)
        rpo++;
    const uint32_t *branch = spvd_terminator_at(loop->cfg, rpo);
    if (spvd_inst_op(branch) != SpvOpBranchConditional ||
        branch[3] != nodes[loop->merge].block->label || branch[2] == branch[3] ||
        rpo + 1 == loop->merge)
        return false;
    const uint32_t *test = spvd_def(loop->module, branch[1]);
    if (!spvd_is_ordering(spvd_inst_op(test)))
        return false;
    const struct spvd_ordering ordering = spvd_ordering_of(spvd_inst_op(test));
    loop->test_rpo = rpo;
    loop->counter = test[ordering.is_less ? 3 : 4];
    loop->limit = test[ordering.is_less ? 4 : 3];
    loop->is_signed = ordering.is_signed;
    loop->is_inclusive = ordering.is_inclusive;
    return true;
}

static bool can_be_copied(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    enum spvd_kind kind = info->result_at == 2 ? spvd_kind_of(module, inst[1]) : SPVD_KIND_PLAIN;
    uint32_t type = info->result_at == 2 ? spvd_def_op(module, inst[1]) : SpvOpNop;
    if (!(info->flags & SPVD_OP_EXACT_IDS) || info->flags & SPVD_OP_IMPLICIT_LOD ||
        kind == SPVD_KIND_TENSOR || type == SPVD_OP_TYPE_MATRIX_KHR ||
        type == SpvOpTypeCooperativeMatrixNV)
        return false;
    switch (op) {
    case SpvOpPhi:
    case SpvOpSelect:
        return kind == SPVD_KIND_PLAIN || kind == SPVD_KIND_ADDRESS;
    case SpvOpLoad:
    case SpvOpStore:
        return spvd_kind_of(module, inst[op == SpvOpLoad ? 3 : 1]) != SPVD_KIND_INDIRECT;
    case SpvOpExtInst:
        return spvd_is_glsl(module, inst) && inst[4] != GLSLstd450Modf &&
               inst[4] != GLSLstd450Frexp &&
               (inst[4] < GLSLstd450InterpolateAtCentroid ||
                inst[4] > GLSLstd450InterpolateAtOffset);
    case SpvOpLabel:
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpArrayLength:
        return true;
    default:
        return info->flags & (SPVD_OP_PURE | SPVD_OP_ATOMIC) ||
               info->op_class == SPVD_CLASS_CHAIN ||
               (op >= SpvOpSampledImage && op <= SpvOpImageQuerySamples) ||
               op == SpvOpImageTexelPointer;
    }
}

static bool leaves_loop(const struct spvd_counted_loop *loop, const uint32_t *inst)
{
    spvd_id merge = loop->cfg->nodes[loop->merge].block->label;
    uint32_t op = spvd_inst_op(inst);
    return op == SpvOpBranch
               ? inst[1] == merge
               : op == SpvOpBranchConditional && (inst[2] == merge || inst[3] == merge);
}

/* Such a block is ordered after all others, and would not be copied with the loop. */
static bool names_unreached_block(const struct spvd_counted_loop *loop, const uint32_t *inst)
{
    for (uint32_t word = 4; spvd_inst_op(inst) == SpvOpPhi && word < spvd_inst_words(inst);
         word += 2)
        if (spvd_rpo_of(loop->cfg, inst[word]) >= loop->merge)
            return true;
    return false;
}

static bool add_block(struct spvd_counted_loop *loop, uint32_t rpo)
{
    const struct spvd_module *module = loop->module;
    const struct spvd_node *node = &loop->cfg->nodes[rpo];
    if (node->is_loop && rpo != loop->header)
        return false;
    SPVD_EACH_INST (module, inst, node->block->start, node->block->end) {
        const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
        if (info->op_class == SPVD_CLASS_LINE || spvd_is_debug_info(module, inst))
            continue;
        if (loop->count == SPVD_MAX_LOOP_INSTRUCTIONS || !can_be_copied(module, inst) ||
            names_unreached_block(loop, inst) ||
            (rpo != loop->test_rpo && leaves_loop(loop, inst)) ||
            (rpo <= loop->test_rpo && info->flags & (SPVD_OP_WRITES | SPVD_OP_ATOMIC)))
            return false;
        if (spvd_inst_op(inst) == SpvOpStore && spvd_kind_of(module, inst[1]) == SPVD_KIND_LOCAL)
            loop->stores[loop->store_count++] =
                (struct spvd_loop_store){ &loop->insts[loop->count],
                                          spvd_def(module, spvd_base_of(module, inst[1], NULL)) };
        loop->insts[loop->count++] =
            (struct spvd_loop_inst){ .inst = inst, .rpo = rpo, .change = SPVD_ARBITRARY };
        if (info->result_at)
            loop->numbers[inst[info->result_at]] = (uint8_t)loop->count;
    }
    return true;
}

/* How many stores of the loop may write to base, and the last of them. */
static uint32_t count_stores(const struct spvd_counted_loop *loop, const uint32_t *base,
                             const struct spvd_loop_inst **last)
{
    bool is_own = spvd_inst_op(base) == SpvOpVariable && base[3] == SpvStorageClassFunction;
    uint32_t count = 0;
    for (uint32_t i = 0; i < loop->store_count; i++) {
        const uint32_t *target = loop->stores[i].base;
        uint32_t op = spvd_inst_op(target);
        bool is_apart = op == SpvOpVariable ? spvd_inst_op(base) == SpvOpVariable ||
                                                  target[3] == SpvStorageClassFunction
                                            : op == SpvOpFunctionParameter && is_own;
        if (target == base || !is_apart) {
            count++;
            *last = loop->stores[i].at;
        }
    }
    return count;
}

static bool is_load_of(const struct spvd_counted_loop *loop, spvd_id id, spvd_id variable)
{
    const struct spvd_loop_inst *def = spvd_loop_def(loop, id);
    return def && spvd_inst_op(def->inst) == SpvOpLoad && def->inst[3] == variable;
}

/* Its step is looked at later, since that may be defined further on. */
static void classify_variable(const struct spvd_counted_loop *loop, struct spvd_loop_inst *load,
                              const struct spvd_loop_inst *store)
{
    spvd_id variable = load->inst[3];
    const uint32_t *sum = spvd_def(loop->module, store->inst[2]);
    if (store->inst[1] != variable)
        return;
    if (spvd_inst_op(sum) == SpvOpIAdd && is_load_of(loop, sum[3], variable)) {
        *load = (struct spvd_loop_inst){ load->inst, load->rpo, SPVD_STEPPING,
                                         variable,   sum[4],    load > store };
    } else if (store < load && spvd_dominates(loop->cfg, store->rpo, load->rpo) &&
               spvd_change_of(loop, store->inst[2]) != SPVD_ARBITRARY) {
        load->change = SPVD_ALIAS;
        load->start = store->inst[2];
    }
}

static void classify_load(const struct spvd_counted_loop *loop, struct spvd_loop_inst *load)
{
    const struct spvd_module *module = loop->module;
    bool is_fixed;
    const uint32_t *base = spvd_def(module, spvd_base_of(module, load->inst[3], &is_fixed));
    uint32_t storage = spvd_storage_class(module, base[1]);
    bool is_variable = spvd_inst_op(base) == SpvOpVariable;
    if (!is_fixed || spvd_change_of(loop, load->inst[3]) != SPVD_UNCHANGING ||
        (!is_variable && spvd_inst_op(base) != SpvOpFunctionParameter))
        return;
    if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) {
        const struct spvd_loop_inst *store = NULL;
        uint32_t stores = count_stores(loop, base, &store);
        if (stores == 0)
            load->change = SPVD_UNCHANGING;
        else if (stores == 1)
            classify_variable(loop, load, store);
    } else if (storage == SpvStorageClassUniform) {
        uint32_t flags = spvd_info(module, spvd_pointee(module, base[1]))->flags;
        if (is_variable && flags & SPVD_ID_BLOCK && is_word(module, load->inst[2]))
            load->change = SPVD_UNCHANGING;
    } else if (storage == SpvStorageClassPushConstant || storage == SpvStorageClassInput) {
        load->change = SPVD_UNCHANGING;
    }
}

static void classify_phi(const struct spvd_counted_loop *loop, struct spvd_loop_inst *phi)
{
    const uint32_t *inst = phi->inst;
    if (phi->rpo != loop->header || spvd_inst_words(inst) != 7)
        return;
    uint32_t first = inst[4] == loop->preheader ? 3 : 5;
    const uint32_t *sum = spvd_def(loop->module, inst[8 - first]);
    if (spvd_inst_op(sum) != SpvOpIAdd || (sum[3] != inst[2] && sum[4] != inst[2]) ||
        spvd_loop_def(loop, inst[first]))
        return;
    phi->change = SPVD_STEPPING;
    phi->start = inst[first];
    phi->step = sum[sum[3] == inst[2] ? 4 : 3];
}

static bool is_bounded_function(const struct spvd_counted_loop *loop, const uint32_t *inst)
{
    spvd_id second = spvd_inst_word(inst, 6), third = spvd_inst_word(inst, 7);
    bool left = spvd_has_bounds(loop, spvd_inst_word(inst, 5));
    bool right = spvd_has_bounds(loop, second);
    switch (inst[4]) {
    case GLSLstd450SAbs:
        return left;
    case GLSLstd450UMin:
        return left || right;
    case GLSLstd450SMin:
    case GLSLstd450SMax:
        return left && right;
    case GLSLstd450SClamp:
    case GLSLstd450UClamp:
        return right && spvd_change_of(loop, second) == SPVD_UNCHANGING &&
               spvd_has_bounds(loop, third) && spvd_change_of(loop, third) == SPVD_UNCHANGING;
    default:
        return false;
    }
}

static bool is_bounded(const struct spvd_counted_loop *loop, const uint32_t *inst)
{
    if (spvd_inst_op(inst) == SpvOpExtInst)
        return is_bounded_function(loop, inst);
    bool left = spvd_has_bounds(loop, inst[3]);
    bool right = spvd_has_bounds(loop, spvd_inst_word(inst, 4));
    bool by_fixed = right && spvd_change_of(loop, inst[4]) == SPVD_UNCHANGING;
    switch (spvd_inst_op(inst)) {
    case SpvOpBitcast:
    case SpvOpCopyObject:
        return left;
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpBitwiseOr:
        return left && right;
    case SpvOpBitwiseAnd:
        return left || right;
    case SpvOpUMod:
        return by_fixed;
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return left && by_fixed;
    default:
        return false;
    }
}

static bool has_unchanging_operands(const struct spvd_counted_loop *loop, const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    for (uint32_t word = 3; word < spvd_inst_words(inst); word++)
        if (spvd_op_word_is_id(info, word) && spvd_change_of(loop, inst[word]) != SPVD_UNCHANGING)
            return false;
    return true;
}

static void classify(struct spvd_counted_loop *loop, struct spvd_loop_inst *each)
{
    const uint32_t *inst = each->inst;
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    bool is_chain = info->op_class == SPVD_CLASS_CHAIN;
    if (is_chain && spvd_storage_class(loop->module, inst[1]) != SpvStorageClassWorkgroup &&
        spvd_kind_of(loop->module, inst[1]) == SPVD_KIND_LOCAL)
        loop->indexes_local_arrays |= !has_unchanging_operands(loop, inst);

    if (op == SpvOpLoad)
        classify_load(loop, each);
    else if (op == SpvOpPhi)
        classify_phi(loop, each);
    else if (info->result_at != 2 ||
             !(is_chain || info->flags & SPVD_OP_PURE || op == SpvOpExtInst))
        return;
    else if (has_unchanging_operands(loop, inst))
        each->change = SPVD_UNCHANGING;
    else if (is_word(loop->module, inst[2]) && is_bounded(loop, inst))
        each->change = SPVD_BOUNDED;
}

/* A value was taken to step before its step was known; if that changes, so may anything. */
static bool steps_are_unchanging(const struct spvd_counted_loop *loop, bool *is_refuted)
{
    bool holds = true;
    for (uint32_t i = 0; i < loop->count; i++)
        if (loop->insts[i].change == SPVD_STEPPING &&
            spvd_change_of(loop, loop->insts[i].step) != SPVD_UNCHANGING) {
            is_refuted[i] = true;
            holds = false;
        }
    return holds;
}

static void classify_all(struct spvd_counted_loop *loop)
{
    bool is_refuted[SPVD_MAX_LOOP_INSTRUCTIONS] = { false };
    /* What is unchanging is the same in both rounds, so the second refutes nothing. */
    for (int round = 0; round == 0 || (round == 1 && !steps_are_unchanging(loop, is_refuted));
         round++) {
        for (uint32_t i = 0; i < loop->count; i++)
            loop->insts[i].change = SPVD_ARBITRARY;
        for (uint32_t i = 0; i < loop->count; i++)
            if (!is_refuted[i])
                classify(loop, &loop->insts[i]);
    }
}

static bool steps_every_round(const struct spvd_counted_loop *loop,
                              const struct spvd_loop_inst *counter)
{
    const struct spvd_loop_inst *store = NULL;
    const uint32_t *base = spvd_def(loop->module, spvd_base_of(loop->module, counter->start, NULL));
    return spvd_inst_op(counter->inst) == SpvOpPhi ||
           (count_stores(loop, base, &store) == 1 &&
            spvd_dominates(loop->cfg, store->rpo, loop->merge - 1));
}

bool spvd_counted_loop_find(struct spvd_counted_loop *loop, const struct spvd_cfg *cfg,
                            uint32_t rpo)
{
    for (; loop->count; loop->count--)
        loop->numbers[spvd_inst_result(loop->insts[loop->count - 1].inst)] = 0;
    const struct spvd_node *header = &cfg->nodes[rpo + 1];
    loop->cfg = cfg;
    loop->header = rpo + 1;
    loop->merge = header->merge;
    loop->preheader = cfg->nodes[rpo].block->label;
    loop->indexes_local_arrays = false;
    loop->store_count = 0;
    const uint32_t *entry = spvd_terminator_at(loop->cfg, rpo);
    if (!header->is_closed || header->predecessors != 1 || spvd_inst_op(entry) != SpvOpBranch ||
        entry[1] != header->block->label || !read_test(loop))
        return false;
    for (uint32_t at = loop->header; at < loop->merge; at++)
        if (!add_block(loop, at))
            return false;

    classify_all(loop);
    const struct spvd_loop_inst *counter = spvd_loop_def(loop, loop->counter);
    return counter && counter->change == SPVD_STEPPING && is_word(loop->module, loop->counter) &&
           !counter->has_stepped && steps_every_round(loop, counter) &&
           spvd_change_of(loop, loop->limit) == SPVD_UNCHANGING;
}
