/* Reads a function: its blocks, its calls, and what it may do. */
#include "passes/ir/reader.h"

static void add_calls(struct spvd_module *module, uint32_t at)
{
    spvd_id callees[SPVD_MAX_CALLEES];
    uint32_t count = spvd_callees_of(module->words + at, callees);
    for (uint32_t i = 0; i < count; i++)
        *SPVD_APPEND(module->context, module->calls) =
            (struct spvd_call){ callees[i], module->blocks.count - 1, at };
}

static void read_access(struct spvd_module *module, struct spvd_function *function,
                        struct spvd_block *block, uint32_t at, const struct spvd_op_info *info)
{
    const uint32_t *inst = module->words + at;
    uint32_t op = spvd_inst_op(inst);
    enum spvd_kind kind = spvd_kind_of(module, spvd_inst_word(inst, info->result_at + 1));
    bool copies = spvd_op_copies(op);
    if (copies)
        module->indirect_escapes |= kind == SPVD_KIND_INDIRECT;
    if (op == SPVD_OP_MATRIX_LOAD_TENSOR)
        add_calls(module, at);

    bool is_external = kind >= SPVD_KIND_ADDRESS || kind == SPVD_KIND_UNDEFINED;
    if (is_external && (copies || info->flags & (SPVD_OP_ATOMIC | SPVD_OP_WRITES)))
        function->flags |= SPVD_FUNCTION_WRITES;
    if (op == SpvOpLoad || op == SpvOpStore)
        block->accesses += kind == SPVD_KIND_BUFFER || kind == SPVD_KIND_ADDRESS;
    else
        block->accesses += 1 + (kind == SPVD_KIND_HANDLE);
}

/* These make a second name for what their operand names. */
static void mark_alias(struct spvd_module *module, const uint32_t *inst)
{
    module->indirect_escapes |= spvd_kind_of(module, inst[1]) == SPVD_KIND_INDIRECT;
}

static void read_other(struct spvd_module *module, struct spvd_function *function,
                       struct spvd_block *block, uint32_t at)
{
    const uint32_t *inst = module->words + at;
    switch (spvd_inst_op(inst)) {
    case SpvOpPhi: {
        enum spvd_kind kind = spvd_kind_of(module, inst[1]);
        if (spvd_kind_has_descriptor(kind) || kind == SPVD_KIND_TENSOR)
            function->flags |= SPVD_FUNCTION_HAS_RESOURCE_PHI;
        mark_alias(module, inst);
        block->body = at + spvd_inst_words(inst);
        break;
    }
    case SpvOpVariable:
    case SPVD_OP_UNTYPED_VARIABLE:
        if (spvd_inst_words(inst) > 4)
            mark_alias(module, inst);
        block->body = at + spvd_inst_words(inst);
        break;
    case SpvOpControlBarrier:
    case SpvOpControlBarrierArriveINTEL:
    case SpvOpControlBarrierWaitINTEL:
        function->flags |= SPVD_FUNCTION_SYNCS;
        block->syncs = true;
        break;
    case SpvOpLoopMerge:
        function->flags |= SPVD_FUNCTION_HAS_LOOP;
        block->tail = at;
        break;
    case SpvOpSelectionMerge:
        block->tail = at;
        break;
    case SpvOpFunction:
        spvd_read_refuse(module, at, "stands inside a function");
    default:
        break;
    }
}

static void end_block(struct spvd_module *module, struct spvd_block *block, uint32_t last)
{
    const uint32_t *terminator = module->words + last;
    if (last < block->body || last == block->tail ||
        spvd_op_info(spvd_inst_op(terminator))->result_at)
        spvd_read_refuse(module, block->start, "starts a block that has no terminator");
    block->terminator = last;
    if (block->tail < block->body)
        block->tail = last;
    block->terminates |= spvd_op_ends_shader(spvd_inst_op(terminator));
}

/* Reads from the OpLabel at that word up to the next one, or to the function's end. */
static uint32_t read_block(struct spvd_module *module, struct spvd_function *function, uint32_t at)
{
    spvd_read_inst(module, at);
    const uint32_t *label = module->words + at;
    module->ids[label[1]].slot = module->blocks.count;
    struct spvd_block *block = SPVD_APPEND(module->context, module->blocks);
    *block =
        (struct spvd_block){ .label = label[1], .start = at, .body = at + spvd_inst_words(label) };

    uint32_t last = at;
    for (at = block->body; at < module->word_count; at += spvd_inst_words(module->words + at)) {
        const uint32_t *inst = module->words + at;
        uint32_t op = spvd_inst_op(inst);
        if (op == SpvOpLabel || op == SpvOpFunctionEnd) {
            end_block(module, block, last);
            block->end = at;
            module->accesses += block->accesses;
            function->flags |= block->terminates ? SPVD_FUNCTION_TERMINATES : 0;
            break;
        }
        const struct spvd_op_info *info = spvd_read_inst(module, at);
        switch (info->op_class) {
        case SPVD_CLASS_LINE:
            continue;
        case SPVD_CLASS_EXTENDED:
            spvd_read_count_use(module, inst);
            /* Some compilers put debug instructions after a terminator. */
            if (spvd_is_debug_info(module, inst))
                continue;
            if (spvd_kind_of(module, spvd_inst_word(inst, 6)) >= SPVD_KIND_ADDRESS &&
                spvd_info(module, inst[3])->set <= SPVD_SET_GLSL)
                function->flags |= SPVD_FUNCTION_WRITES;
            break;
        case SPVD_CLASS_ACCESS:
            read_access(module, function, block, at, info);
            break;
        case SPVD_CLASS_CHAIN:
        case SPVD_CLASS_FORWARD:
            mark_alias(module, inst);
            break;
        case SPVD_CLASS_CALL:
            add_calls(module, at);
            break;
        case SPVD_CLASS_TERMINATE:
            block->terminates = true;
            break;
        case SPVD_CLASS_TENSOR:
            module->reshapes_tensors |=
                op >= SPVD_OP_TENSOR_VIEW_SET_DIMENSION && op <= SPVD_OP_TENSOR_VIEW_SET_CLIP;
            break;
        case SPVD_CLASS_UNKNOWN:
            add_calls(module, at);
            function->flags |= SPVD_FUNCTION_WRITES;
            break;
        case SPVD_CLASS_TYPE:
            spvd_read_refuse(module, at, "stands inside a function");
        case SPVD_CLASS_OTHER:
            read_other(module, function, block, at);
            break;
        default:
            break;
        }
        last = at;
    }
    return at;
}

uint32_t spvd_read_function(struct spvd_module *module, uint32_t at)
{
    spvd_read_inst(module, at);
    struct spvd_function function = {
        .id = module->words[at + 2],
        .start = at,
        .first_block = module->blocks.count,
        .first_call = module->calls.count,
    };
    module->ids[function.id].slot = module->functions.count;
    module->ids[function.id].kind = SPVD_KIND_PLAIN;

    at += spvd_inst_words(module->words + at);
    while (at < module->word_count) {
        const uint32_t *inst = module->words + at;
        uint32_t op = spvd_inst_op(inst);
        if (op == SpvOpLabel) {
            at = read_block(module, &function, at);
            continue;
        }
        if (spvd_read_inst(module, at)->op_class == SPVD_CLASS_TYPE || op == SpvOpFunction)
            spvd_read_refuse(module, at, "stands inside a function");
        if (op == SpvOpFunctionParameter)
            mark_alias(module, inst);
        at += spvd_inst_words(inst);
        if (op == SpvOpFunctionEnd) {
            function.end = at;
            function.block_count = module->blocks.count - function.first_block;
            function.call_count = module->calls.count - function.first_call;
            *SPVD_APPEND(module->context, module->functions) = function;
            return at;
        }
    }
    spvd_read_refuse(module, function.start, "has no OpFunctionEnd: the module is cut short");
}
