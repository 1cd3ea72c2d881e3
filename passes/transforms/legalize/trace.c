#include "passes/transforms/legalize/trace.h"

#include "passes/transforms/legalize/arrays.h"
#include "passes/transforms/legalize/results.h"

static const char in_memory[] = "a pointer or image goes through a composite or aliased memory";

static bool is_traced(const struct spvd_module *module, spvd_id id)
{
    const uint32_t *def = spvd_def(module, id);
    enum spvd_kind kind = spvd_kind_of(module, def[1]);
    return spvd_op_info(spvd_inst_op(def))->result_at == 2 &&
           (spvd_kind_has_descriptor(kind) || kind == SPVD_KIND_INDIRECT);
}

static bool is_indirect(const struct spvd_module *module, spvd_id id)
{
    return spvd_kind_of(module, id) == SPVD_KIND_INDIRECT;
}

static struct spvd_reference *add(struct spvd_trace *trace, spvd_id id,
                                  enum spvd_reference_kind kind)
{
    struct spvd_context *context = trace->module->context;
    struct spvd_reference *reference = SPVD_NEW(context, struct spvd_reference, 1);
    reference->kind = kind;
    reference->id = id;
    reference->inst = spvd_def(trace->module, id);
    reference->root = reference->web_parent = reference->group_parent = reference;
    trace->by_id[id] = reference;
    *SPVD_APPEND(context, trace->references) = reference;
    return reference;
}

/* Says why the reference cannot be rematerialized, which matters only if it would be. */
static void note_problem(struct spvd_reference *reference, const char *problem)
{
    struct spvd_reference *root = reference->root;
    if (root->kind == SPVD_REFERENCE_JOIN && !root->web.problem)
        root->web.problem = problem;
    else if (root->kind != SPVD_REFERENCE_JOIN && reference->is_dynamic && !root->problem)
        root->problem = problem;
}

static const char *join_problem(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (spvd_kind_of(module, inst[1]) == SPVD_KIND_INDIRECT)
        return op == SpvOpVariable ? NULL : in_memory;
    if (spvd_def_op(module, inst[1]) == SPVD_OP_TYPE_UNTYPED_POINTER)
        return "an untyped pointer is chosen at run time";
    switch (op) {
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpFunctionParameter:
    case SpvOpFunctionCall:
        return NULL;
    case SpvOpFunction:
        return spvd_function_of(module, inst[2])->block_count ? NULL : "a function has no body";
    case SpvOpLoad:
        return is_indirect(module, inst[3]) ? NULL : in_memory;
    default:
        return "a pointer or image does not come from a descriptor set";
    }
}

/* What the walk has not derived from another is a root. */
static struct spvd_reference *find(struct spvd_trace *trace, spvd_id id)
{
    const struct spvd_module *module = trace->module;
    if (!is_traced(module, id))
        return NULL;
    if (trace->by_id[id])
        return trace->by_id[id];

    struct spvd_reference *root = add(trace, id, SPVD_REFERENCE_JOIN);
    uint32_t op = spvd_inst_op(root->inst);
    root->dimensions = spvd_array_dimensions(module, trace->arrays, id);
    if (op == SpvOpConstantNull || op == SpvOpUndef) {
        root->kind = SPVD_REFERENCE_NOTHING;
    } else if ((op == SpvOpVariable || op == SPVD_OP_UNTYPED_VARIABLE) &&
               !is_indirect(module, id)) {
        root->kind = SPVD_REFERENCE_VARIABLE;
        root->problem = spvd_array_measure(trace, root);
        root->culprit = root->problem ? root : NULL;
    } else {
        root->web.problem = join_problem(module, root->inst);
    }
    return root;
}

static void add_flow(struct spvd_trace *trace, spvd_id value, spvd_id join)
{
    if (is_traced(trace->module, value) || is_traced(trace->module, join))
        *SPVD_APPEND(trace->module->context, trace->flows) =
            (struct spvd_join_input){ value, join, 0 };
}

/* Pointer arithmetic on a whole block steps from one descriptor to the next. */
static bool leaves_its_descriptor(const struct spvd_module *module,
                                  const struct spvd_reference *chain)
{
    uint32_t base_word = spvd_chain_base_word(chain->inst);
    if (!spvd_chain_element(module, chain->inst))
        return false;
    spvd_id pointer = chain->base->inst[1];
    spvd_id pointee = base_word == 4 ? chain->inst[3] : spvd_pointee(module, pointer);
    return chain->base->dimensions ||
           (spvd_storage_class(module, pointer) == SpvStorageClassStorageBuffer &&
            spvd_info(module, pointee)->flags & SPVD_ID_BLOCK);
}

static void index_chain(struct spvd_trace *trace, struct spvd_reference *chain)
{
    const struct spvd_module *module = trace->module;
    const uint32_t *inst = chain->inst;
    int64_t value;
    uint32_t first = spvd_chain_index_word(inst),
             indexed = spvd_indexed_dimensions(module, trace->arrays, inst);
    uint32_t count = spvd_inst_words(inst) - MIN(first, spvd_inst_words(inst));
    for (uint32_t i = 0; i < MIN(indexed, count); i++)
        chain->is_indexed |= !spvd_constant_value(module, inst[first + i], &value);
    bool is_view = indexed != chain->dimensions;
    chain->dimensions -= MIN(chain->dimensions, count);

    bool leaves = leaves_its_descriptor(module, chain);
    chain->is_indexed |= leaves;
    chain->is_dynamic |= chain->is_indexed;
    if (chain->is_indexed)
        *SPVD_APPEND(module->context, trace->dynamic_chains) = chain;
    if (leaves)
        note_problem(chain, "pointer arithmetic moves from one descriptor to another");
    else if (is_view)
        note_problem(chain, "the array is a view of a descriptor heap, or of another type");
}

/* The word of the operand that an instruction makes its pointer or handle from, or 0. */
static uint32_t base_word_of(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (spvd_op_info(op)->op_class == SPVD_CLASS_CHAIN)
        return spvd_chain_base_word(inst);
    bool loads_handle = op == SpvOpLoad && spvd_kind_of(module, inst[1]) == SPVD_KIND_HANDLE &&
                        spvd_kind_of(module, inst[3]) == SPVD_KIND_HANDLE_POINTER;
    bool forwards = op == SpvOpCopyObject || op == SpvOpBitcast || op == SpvOpImageTexelPointer;
    return loads_handle || forwards ? 3 : 0;
}

static bool derive(struct spvd_trace *trace, const uint32_t *inst)
{
    const struct spvd_module *module = trace->module;
    uint32_t word = base_word_of(module, inst);
    struct spvd_reference *base =
        word && is_traced(module, inst[2]) ? find(trace, spvd_inst_word(inst, word)) : NULL;
    if (!base || trace->by_id[inst[2]] || base->depth == SPVD_MAX_LINKS)
        return false;

    struct spvd_reference *reference = add(trace, inst[2], SPVD_REFERENCE_DERIVED);
    reference->base = base;
    reference->root = base->root;
    reference->depth = base->depth + 1;
    reference->dimensions = base->dimensions;
    reference->is_dynamic = base->is_dynamic;
    if (spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_CHAIN)
        index_chain(trace, reference);
    if (is_indirect(module, base->id))
        note_problem(reference, in_memory);
    return true;
}

static void trace_call(struct spvd_trace *trace, const uint32_t *call)
{
    const struct spvd_function *callee = spvd_function_of(trace->module, call[3]);
    const uint32_t *inst = callee && callee->block_count ? spvd_def(trace->module, call[3]) : NULL;
    for (uint32_t word = 4; word < spvd_inst_words(call); word++) {
        inst = inst ? spvd_next_parameter(inst) : NULL;
        add_flow(trace, call[word], inst ? inst[2] : 0);
    }
    add_flow(trace, call[3], call[2]);
}

/* Returns false unless the instruction only passes pointers and handles on. */
static bool trace_flows(struct spvd_trace *trace, spvd_id function, const uint32_t *inst)
{
    const struct spvd_module *module = trace->module;
    switch (spvd_inst_op(inst)) {
    case SpvOpPhi:
        for (uint32_t word = 3; word < spvd_inst_words(inst); word += 2)
            add_flow(trace, inst[word], inst[2]);
        return true;
    case SpvOpSelect:
        add_flow(trace, inst[4], inst[2]);
        add_flow(trace, inst[5], inst[2]);
        return true;
    case SpvOpFunctionCall:
        trace_call(trace, inst);
        return true;
    case SpvOpReturnValue:
        add_flow(trace, inst[1], function);
        return true;
    case SpvOpVariable:
        if (spvd_inst_words(inst) > 4)
            add_flow(trace, inst[4], inst[2]);
        return true;
    case SpvOpLoad:
        if (is_indirect(module, inst[3]))
            add_flow(trace, inst[3], inst[2]);
        return is_indirect(module, inst[3]);
    case SpvOpStore:
        if (is_indirect(module, inst[1]))
            add_flow(trace, inst[2], inst[1]);
        return is_indirect(module, inst[1]);
    default:
        return false;
    }
}

/* Why the instruction cannot be repeated for each element that an operand may name, or NULL. */
static const char *use_problem(const struct spvd_module *module, const uint32_t *inst,
                               uint32_t word, const struct spvd_reference *operand)
{
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    if (info->op_class == SPVD_CLASS_UNKNOWN)
        return "an instruction that this build does not know uses the element";
    if (op == SpvOpPtrEqual || op == SpvOpPtrNotEqual || op == SpvOpPtrDiff)
        return "pointers into the array are compared";
    if (operand->depth == SPVD_MAX_LINKS && base_word_of(module, inst))
        return "a pointer is derived through more than 64 instructions";
    if ((info->op_class != SPVD_CLASS_ACCESS && info->op_class != SPVD_CLASS_EXTENDED) ||
        is_traced(module, spvd_inst_result(inst)) || is_indirect(module, operand->id) ||
        operand->dimensions || (op == SpvOpStore && word != 1))
        return in_memory;
    if (op == SpvOpCopyMemorySized || (op == SpvOpCopyMemory && !spvd_copied_type(module, inst)))
        return "a copy has no type";
    if (info->result_at == 2 && !spvd_result_can_merge(module, inst[1]))
        return "a matrix of 16-bit values is loaded, and the module cannot compute with them";
    return NULL;
}

static void trace_uses(struct spvd_trace *trace, const uint32_t *inst)
{
    const struct spvd_module *module = trace->module;
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    struct spvd_reference *earlier = NULL;
    for (uint32_t word = info->result_at + 1; word < spvd_inst_words(inst); word++) {
        if (info->op_class != SPVD_CLASS_UNKNOWN && !spvd_op_word_is_id(info, word))
            continue;
        struct spvd_reference *operand = find(trace, inst[word]);
        if (!operand || (!operand->is_dynamic && operand->root->kind != SPVD_REFERENCE_JOIN))
            continue;
        const char *problem = use_problem(module, inst, word, operand);
        if (!problem && earlier && op != SpvOpCopyMemory) {
            problem = "one instruction uses two elements that are chosen at run time";
            note_problem(earlier, problem);
        }
        if (problem)
            note_problem(operand, problem);
        earlier = operand;
    }
}

static void trace_function(struct spvd_trace *trace, const struct spvd_function *function)
{
    const struct spvd_module *module = trace->module;
    SPVD_EACH_INST (module, inst, function->start, function->end) {
        if (!spvd_is_debug_info(module, inst) && !derive(trace, inst) &&
            !trace_flows(trace, function->id, inst))
            trace_uses(trace, inst);
        find(trace, spvd_inst_result(inst));
    }
}

/* A flow may name a value that comes later, so its ends are looked up after the walk. */
static void resolve_flows(struct spvd_trace *trace)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        struct spvd_join_input flow = trace->flows.items[i];
        struct spvd_reference *value = find(trace, flow.value);
        struct spvd_reference *join = find(trace, flow.join);
        if (value && join && join->kind == SPVD_REFERENCE_JOIN) {
            flow.next = value->root->first_flow;
            trace->flows.items[kept++] = flow;
            value->root->first_flow = kept;
            continue;
        }
        if (value)
            note_problem(value, in_memory);
        if (join)
            note_problem(join, in_memory);
    }
    trace->flows.count = kept;
}

struct spvd_trace *spvd_trace_module(struct spvd_analysis *analysis, enum spvd_arrays arrays,
                                     uint32_t array_limit)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_trace *trace = SPVD_NEW(module->context, struct spvd_trace, 1);
    trace->module = module;
    trace->analysis = analysis;
    trace->arrays = arrays;
    trace->array_limit = MIN(array_limit, SPVD_MAX_CASES);
    trace->by_id = SPVD_NEW(module->context, struct spvd_reference *, module->bound);
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const uint32_t *variable = spvd_def(module, module->variables.items[i]);
        if (find(trace, variable[2]))
            trace_flows(trace, 0, variable);
    }
    for (uint32_t i = 0; i < module->functions.count; i++)
        trace_function(trace, &module->functions.items[i]);
    resolve_flows(trace);
    spvd_paths_find(trace);
    return trace;
}
