#include "passes/analysis/uniform.h"

#include "passes/analysis/access.h"

#define MAX_VALUES 64u

/* A value that a variable, a parameter or a function's result may get, or a condition that decides
 * which it or a phi gets. */
struct flow {
    spvd_id value;
    uint32_t next;
};

struct spvd_uniformity {
    const struct spvd_module *module;
    uint32_t *first_flows; /* by id, from 1 */
    SPVD_LIST(struct flow) flows;
    uint32_t doubtful_view_types; /* of the images in arrays whose index is not plainly uniform */
};

/* What the value is made of. More than fit make it doubtful. */
struct sources {
    spvd_id ids[MAX_VALUES];
    uint32_t count;
};

static bool add(struct sources *sources, spvd_id id)
{
    for (uint32_t i = 0; i < sources->count; i++)
        if (sources->ids[i] == id)
            return true;
    if (sources->count == MAX_VALUES)
        return false;
    sources->ids[sources->count++] = id;
    return true;
}

static void add_flow(struct spvd_uniformity *uniformity, spvd_id to, spvd_id value)
{
    if (to >= uniformity->module->bound)
        return;
    *SPVD_APPEND(uniformity->module->context, uniformity->flows) =
        (struct flow){ value, uniformity->first_flows[to] };
    uniformity->first_flows[to] = uniformity->flows.count;
}

/* What is written through a pointer at a run-time index depends on that index. */
static void add_write(struct spvd_uniformity *uniformity, spvd_id pointer, spvd_id value)
{
    bool is_fixed;
    const spvd_id variable = spvd_base_of(uniformity->module, pointer, &is_fixed);
    add_flow(uniformity, variable, value);
    if (!is_fixed)
        add_flow(uniformity, variable, pointer);
}

static void add_arguments(struct spvd_uniformity *uniformity, const uint32_t *call)
{
    const struct spvd_module *module = uniformity->module;
    const uint32_t *inst = spvd_def(module, spvd_function_of(module, call[3]) ? call[3] : 0);
    add_flow(uniformity, call[2], call[3]);
    for (uint32_t word = 4; word < spvd_inst_words(call) && (inst = spvd_next_parameter(inst));
         word++) {
        add_flow(uniformity, inst[2], call[word]);
        if (spvd_kind_of(module, inst[2]) == SPVD_KIND_LOCAL)
            add_write(uniformity, call[word], inst[2]);
    }
}

/* Words of the module. */
struct span {
    uint32_t first, last;
};
#define EVERYWHERE ((struct span){ 0, UINT32_MAX })

/* A selection or a loop. The label of its merge block stands for every condition that decides it.
 */
struct construct {
    spvd_id merge, loop; /* the same of the innermost loop around it or itself, or 0 */
    struct span words;
};

/* Where a walk in the module's order is. */
struct constructs {
    SPVD_LIST(struct construct) open;
    spvd_id closed;    /* the one that this block ends, or 0 */
    spvd_id header_of; /* the loop that it starts, or 0 */
    spvd_id *loops;    /* by id: the innermost around its definition */
    /* The label of the function's first block, which stands for every condition that decides
     * whether it is called or has returned. It is 0 in an entry point, whose return leaves no
     * reader. */
    spvd_id call;
};

/* What is used after its loop depends on the round in which that ended. */
static void follow_exits(struct spvd_uniformity *uniformity, struct constructs *at,
                         const uint32_t *inst)
{
    const struct spvd_module *module = uniformity->module;
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    for (uint32_t word = info->result_at + 1u; word < spvd_inst_words(inst); word++) {
        spvd_id id = spvd_op_word_is_id(info, word) && inst[word] < module->bound ? inst[word] : 0;
        if (at->loops[id] &&
            spvd_info(module, at->loops[id])->def < spvd_inst_offset(module, inst)) {
            add_flow(uniformity, id, at->loops[id]);
            at->loops[id] = 0;
        }
    }
}

static void follow_constructs(struct spvd_uniformity *uniformity, struct constructs *at,
                              const uint32_t *inst)
{
    const struct spvd_module *module = uniformity->module;
    const uint32_t op = spvd_inst_op(inst), word = spvd_inst_offset(module, inst);
    const struct construct inner =
        at->open.count ? at->open.items[at->open.count - 1] : (struct construct){ 0 };
    follow_exits(uniformity, at, inst);
    if (op == SpvOpFunction) {
        at->open.count = 0;
    } else if (op == SpvOpLabel) {
        at->closed = inner.merge == inst[1] ? inner.merge : 0;
        at->open.count -= at->closed != 0;
        const uint32_t *tail =
            module->words + module->blocks.items[spvd_info(module, inst[1])->slot].tail;
        at->header_of = spvd_inst_op(tail) == SpvOpLoopMerge ? tail[1] : 0;
    } else if (op == SpvOpSelectionMerge || op == SpvOpLoopMerge) {
        *SPVD_APPEND(module->context, at->open) =
            (struct construct){ inst[1],
                                op == SpvOpLoopMerge ? inst[1] : inner.loop,
                                { word, spvd_info(module, inst[1])->def } };
    } else if ((op == SpvOpBranchConditional || op == SpvOpSwitch) && inner.merge) {
        add_flow(uniformity, inner.merge, inst[1]);
        if (inner.loop && inner.loop != inner.merge)
            add_flow(uniformity, inner.loop, inst[1]);
    } else if (spvd_inst_result(inst)) {
        at->loops[spvd_inst_result(inst)] = at->header_of ? at->header_of : inner.loop;
    }
}

/* The open constructs, but for any that holds every read of the result. */
static void add_conditions(struct spvd_uniformity *uniformity, const struct constructs *at,
                           spvd_id to, struct span reads)
{
    for (uint32_t depth = 1; depth <= MIN(at->open.count, MAX_VALUES); depth++) {
        const struct construct *construct = &at->open.items[at->open.count - depth];
        if (reads.first < construct->words.first || reads.last > construct->words.last)
            add_flow(uniformity, to, construct->merge);
    }
}

/* By variable. A parameter has none, and so is taken to be read everywhere. */
static const struct span *find_reads(const struct spvd_module *module)
{
    struct span *reads = SPVD_NEW(module->context, struct span, module->bound);
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count) {
        uint32_t op = spvd_inst_op(inst), at = spvd_inst_offset(module, inst);
        uint32_t first = op == SpvOpLoad ? 3 : op == SpvOpCopyMemory ? 2 : 4;
        uint32_t end = op == SpvOpFunctionCall                    ? spvd_inst_words(inst)
                       : op == SpvOpLoad || op == SpvOpCopyMemory ? first + 1
                                                                  : 0;
        for (uint32_t word = first; word < end; word++) {
            spvd_id variable = spvd_base_of(module, inst[word], NULL);
            if (spvd_def_op(module, variable) == SpvOpVariable)
                reads[variable] =
                    (struct span){ reads[variable].first ? reads[variable].first : at, at };
        }
    }
    return reads;
}

/* A bit for an image's dimension and whether it has layers, which no instruction changes. All of
 * them for any other type. */
static uint32_t view_types_of(const struct spvd_module *module, spvd_id type)
{
    const spvd_id pointee = spvd_pointee(module, type);
    const uint32_t *image = spvd_image_type(module, pointee ? pointee : type);
    if (!image || image[SPVD_IMAGE_DIM] > SpvDimSubpassData)
        return UINT32_MAX;
    return 1u << (2 * image[SPVD_IMAGE_DIM] + (image[SPVD_IMAGE_ARRAYED] != 0));
}

static spvd_id first_label_of(const struct spvd_module *module, spvd_id id)
{
    const struct spvd_function *function = spvd_function_of(module, id);
    return function && function->block_count ? module->blocks.items[function->first_block].label
                                             : 0;
}

static void follow_call(struct spvd_uniformity *uniformity, const struct constructs *at,
                        const uint32_t *call)
{
    const spvd_id callee = first_label_of(uniformity->module, call[3]);
    add_arguments(uniformity, call);
    add_conditions(uniformity, at, callee, EVERYWHERE);
    if (at->call)
        add_flow(uniformity, callee, at->call);
}

static void follow_store(struct spvd_uniformity *uniformity, const struct constructs *at,
                         const struct span *reads, spvd_id pointer, spvd_id value)
{
    const struct spvd_module *module = uniformity->module;
    if (spvd_kind_of(module, pointer) != SPVD_KIND_LOCAL)
        return;
    const spvd_id variable = spvd_base_of(module, pointer, NULL);
    const uint32_t *def = spvd_def(module, variable);
    add_write(uniformity, pointer, value);
    add_conditions(uniformity, at, variable, reads[variable < module->bound ? variable : 0]);
    const bool outlives_call =
        spvd_inst_op(def) != SpvOpVariable || def[3] != SpvStorageClassFunction;
    if (at->call && outlives_call)
        add_flow(uniformity, variable, at->call);
}

static void find_flows(struct spvd_uniformity *uniformity)
{
    const struct spvd_module *module = uniformity->module;
    const struct span *reads = find_reads(module);
    bool *is_called = SPVD_NEW(module->context, bool, module->bound);
    for (uint32_t i = 0; i < module->calls.count; i++)
        is_called[first_label_of(module, module->calls.items[i].callee)] = true;

    struct constructs at = { .loops = SPVD_NEW(module->context, spvd_id, module->bound) };
    spvd_id function = 0;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count) {
        uint32_t op = spvd_inst_op(inst);
        follow_constructs(uniformity, &at, inst);
        if (op == SpvOpFunction) {
            function = inst[2];
            const spvd_id first = first_label_of(module, function);
            at.call = is_called[first] ? first : 0;
        } else if (op == SpvOpPhi && at.closed) {
            add_flow(uniformity, inst[2], at.closed);
        } else if (op == SpvOpReturnValue) {
            add_flow(uniformity, function, inst[1]);
            add_conditions(uniformity, &at, function, EVERYWHERE);
        } else if (op == SpvOpFunctionCall) {
            follow_call(uniformity, &at, inst);
        } else if (op == SpvOpStore || op == SpvOpCopyMemory) {
            follow_store(uniformity, &at, reads, inst[1], inst[2]);
        } else if (spvd_writes_second_result(module, inst)) {
            follow_store(uniformity, &at, reads, inst[6], inst[5]);
        }
        if (at.call && (op == SpvOpReturn || op == SpvOpReturnValue))
            add_conditions(uniformity, &at, at.call, EVERYWHERE);
    }
}

static const struct spvd_uniformity *uniformity_of(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    if (analysis->uniformity)
        return analysis->uniformity;
    struct spvd_uniformity *uniformity = analysis->uniformity =
        SPVD_NEW(module->context, struct spvd_uniformity, 1);
    uniformity->module = module;
    uniformity->first_flows = SPVD_NEW(module->context, uint32_t, module->bound);
    find_flows(uniformity);
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count)
        if (spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_CHAIN &&
            spvd_kind_of(module, inst[1]) == SPVD_KIND_HANDLE_POINTER) {
            const uint32_t view_types = view_types_of(module, inst[1]);
            if (view_types & ~uniformity->doubtful_view_types &&
                !spvd_is_plainly_uniform(analysis, inst[spvd_inst_words(inst) - 1]))
                uniformity->doubtful_view_types |= view_types;
        }
    return uniformity;
}

bool spvd_indexes_uniformly(struct spvd_analysis *analysis, spvd_id type)
{
    return !(uniformity_of(analysis)->doubtful_view_types & view_types_of(analysis->module, type));
}

static bool is_filled_for_each_invocation(const struct spvd_module *module,
                                          const uint32_t *variable)
{
    uint32_t built_in = 0;
    spvd_find_decoration(module, variable[2], SPVD_NO_MEMBER, SpvDecorationBuiltIn, &built_in);
    return spvd_kind_of(module, variable[2]) == SPVD_KIND_LOCAL &&
           variable[3] != SpvStorageClassFunction && variable[3] != SpvStorageClassPrivate &&
           built_in != SpvBuiltInWorkgroupId && built_in != SpvBuiltInNumWorkgroups;
}

static bool add_flows(const struct spvd_uniformity *uniformity, spvd_id id, struct sources *sources)
{
    uint32_t count = 0;
    for (uint32_t at = uniformity->first_flows[id]; at; at = uniformity->flows.items[at - 1].next)
        if (++count > MAX_VALUES || !add(sources, uniformity->flows.items[at - 1].value))
            return false;
    return true;
}

static bool add_sources(const struct spvd_uniformity *uniformity, const uint32_t *def,
                        struct sources *sources)
{
    uint32_t op = spvd_inst_op(def);
    const struct spvd_op_info *info = spvd_op_info(op);
    if (info->op_class == SPVD_CLASS_CONSTANT || op == SpvOpExtInstImport)
        return true;
    if (op == SpvOpLabel)
        return add_flows(uniformity, def[1], sources);
    if (op == SpvOpVariable && is_filled_for_each_invocation(uniformity->module, def))
        return false;
    if (op == SpvOpVariable || op == SpvOpFunctionParameter || op == SpvOpFunctionCall ||
        op == SpvOpFunction)
        return add_flows(uniformity, def[2], sources);
    if (op != SpvOpLoad && op != SpvOpPhi && op != SpvOpExtInst &&
        info->op_class != SPVD_CLASS_CHAIN && !(info->flags & SPVD_OP_PURE))
        return false;
    for (uint32_t word = 3; word < spvd_inst_words(def); word += op == SpvOpPhi ? 2 : 1)
        if ((op == SpvOpExtInst ? word != 4 : spvd_op_word_is_id(info, word)) &&
            !add(sources, def[word]))
            return false;
    return add_flows(uniformity, spvd_inst_result(def), sources);
}

bool spvd_is_plainly_uniform(struct spvd_analysis *analysis, spvd_id value)
{
    const struct spvd_uniformity *uniformity = uniformity_of(analysis);
    struct sources sources = { { value }, 1 };
    for (uint32_t i = 0; i < sources.count; i++)
        if (!add_sources(uniformity, spvd_def(uniformity->module, sources.ids[i]), &sources))
            return false;
    return true;
}
