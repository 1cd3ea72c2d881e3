#include "passes/analysis/origin.h"

#include "passes/analysis/calls.h"

/* Beyond any buffer, and small enough that sums cannot wrap. */
#define FAR_OFFSET ((int64_t)1 << 48)

static const char no_layout[] = "the type has no offset or stride";

static struct spvd_origin *derive(struct spvd_analysis *analysis, const struct spvd_origin *from)
{
    struct spvd_origin *origin = SPVD_NEW(analysis->module->context, struct spvd_origin, 1);
    *origin = *from;
    return origin;
}

static struct spvd_origin *new_root(struct spvd_analysis *analysis, enum spvd_origin_kind kind,
                                    spvd_id id)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_origin *origin = SPVD_NEW(module->context, struct spvd_origin, 1);
    spvd_id type = spvd_type_of(module, id);
    origin->kind = kind;
    origin->root = id;
    origin->descriptor = SPVD_DESCRIPTOR_NAME(id, SPVD_PART_MAIN);
    origin->object.type =
        spvd_kind_of(module, id) == SPVD_KIND_HANDLE ? type : spvd_pointee(module, type);
    return origin;
}

static bool is_value(const struct spvd_module *module, spvd_id id)
{
    uint32_t op = spvd_def_op(module, id);
    return spvd_op_info(op)->result_at == 2 && op != SpvOpFunction;
}

static bool is_descriptor_array(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    if (!spvd_is_array(def))
        return false;
    const struct spvd_id_info *element = spvd_info(module, def[2]);
    return element->kind == SPVD_KIND_HANDLE ||
           element->flags & (SPVD_ID_BLOCK | SPVD_ID_BUFFER_BLOCK);
}

static struct spvd_origin *dynamic_root(struct spvd_analysis *analysis, spvd_id id)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_origin *origin = new_root(analysis, SPVD_ORIGIN_DYNAMIC, id);
    origin->is_array = is_descriptor_array(module, origin->object.type);
    if (spvd_def_op(module, spvd_type_of(module, id)) == SpvOpTypeSampledImage) {
        struct spvd_origin *sampler = derive(analysis, origin);
        sampler->descriptor = SPVD_DESCRIPTOR_NAME(id, SPVD_PART_SAMPLER);
        sampler->object.type = 0;
        origin->sampler = sampler;
    }
    return origin;
}

static bool is_local_pointer(const struct spvd_module *module, spvd_id id)
{
    enum spvd_kind kind = spvd_kind_of(module, id);
    return kind == SPVD_KIND_LOCAL || kind == SPVD_KIND_PUSH || kind == SPVD_KIND_INDIRECT;
}

/* For a value that no pointer or handle went into. */
static struct spvd_origin *root_of(struct spvd_analysis *analysis, spvd_id id)
{
    const struct spvd_module *module = analysis->module;
    if (spvd_kind_of(module, id) == SPVD_KIND_ADDRESS)
        return new_root(analysis, SPVD_ORIGIN_ADDRESS, id);

    const uint32_t *def = spvd_def(module, id);
    uint32_t op = spvd_inst_op(def);
    if (is_local_pointer(module, id)) {
        struct spvd_origin *local = new_root(analysis, SPVD_ORIGIN_LOCAL, id);
        if (op != SpvOpVariable && op != SPVD_OP_UNTYPED_VARIABLE && op != SpvOpFunctionParameter)
            local->problem =
                "the pointer is chosen at run time, so the indices that made it are not known";
        return local;
    }
    bool is_texel_pointer = spvd_storage_class(module, def[1]) == SpvStorageClassImage;
    bool is_held = op == SpvOpLoad && spvd_kind_of(module, def[3]) == SPVD_KIND_INDIRECT &&
                   !module->indirect_escapes;
    if (!is_texel_pointer && (is_held || op == SpvOpPhi || op == SpvOpSelect ||
                              op == SpvOpFunctionParameter || op == SpvOpFunctionCall))
        return dynamic_root(analysis, id);

    struct spvd_origin *origin = new_root(analysis, SPVD_ORIGIN_UNKNOWN, id);
    if (op == SpvOpNop)
        origin->problem = "it comes from an instruction that this build does not know";
    else if (op == SpvOpVariable || op == SPVD_OP_UNTYPED_VARIABLE)
        origin->problem = "the variable is not bound to a descriptor set";
    else if (op == SpvOpConvertUToAccelerationStructureKHR)
        origin->problem = "the acceleration structure is named by its address";
    else if (op == SpvOpLoad || op == SpvOpCompositeExtract)
        origin->problem = "the pointer or handle went through a composite or aliased memory";
    else
        origin->problem = "the pointer or handle does not come from a descriptor set";
    return origin;
}

/* An id that is not resolved is no value, or is used before its definition. */
static struct spvd_origin *find(struct spvd_analysis *analysis, spvd_id id, const uint32_t *user)
{
    struct spvd_origin *origin = id < analysis->module->bound ? analysis->origins[id] : NULL;
    if (origin && origin->root == id && origin->resource)
        spvd_resource_use(analysis->resources, origin->resource, user);
    return origin ? origin : root_of(analysis, 0);
}

static void add_step(struct spvd_analysis *analysis, struct spvd_origin *origin,
                     struct spvd_step step)
{
    if (origin->step_count == SPVD_MAX_STEPS) {
        if (step.index)
            origin->problem = "the access path has more than 64 steps";
        return;
    }
    struct spvd_step *copy = SPVD_NEW(analysis->module->context, struct spvd_step, 1);
    *copy = step;
    copy->outer = origin->steps;
    origin->steps = copy;
    origin->step_count++;
    origin->run_time_steps += step.index != 0;
}

static void lack_layout(struct spvd_origin *origin)
{
    if (!origin->problem && origin->kind != SPVD_ORIGIN_LOCAL)
        origin->problem = no_layout;
}

static void move(struct spvd_origin *origin, int64_t count, uint32_t stride)
{
    int64_t distance;
    if (__builtin_mul_overflow(count, (int64_t)stride, &distance))
        distance = count < 0 ? -FAR_OFFSET : FAR_OFFSET;
    distance = MAX(MIN(distance, FAR_OFFSET), -FAR_OFFSET);
    origin->offset = MAX(MIN(origin->offset + distance, FAR_OFFSET), -FAR_OFFSET);
}

static void step_by_index(struct spvd_analysis *analysis, struct spvd_origin *origin,
                          spvd_id container, spvd_id index, uint32_t stride, bool may_be_negative)
{
    struct spvd_step step = {
        .index = index, .container = container, .stride = stride, .may_be_negative = may_be_negative
    };
    bool is_constant = spvd_constant_value(analysis->module, index, &step.value);
    if (is_constant) {
        step.index = 0;
        move(origin, step.value, stride);
    }

    if (!stride && (!is_constant || step.value))
        lack_layout(origin);
    add_step(analysis, origin, step);
}

static void step_into(struct spvd_analysis *analysis, struct spvd_origin *origin, spvd_id index)
{
    const struct spvd_module *module = analysis->module;
    if (spvd_def_op(module, origin->object.type) != SpvOpTypeStruct) {
        spvd_id container = origin->object.type;
        step_by_index(analysis, origin, container, index,
                      spvd_enter_element(module, &origin->object), false);
        return;
    }
    const struct spvd_struct_layout *layout = spvd_struct_layout(analysis, origin->object.type);
    int64_t number;
    if (!spvd_constant_value(module, index, &number) || (uint64_t)number >= layout->member_count) {
        origin->problem = "a member index is no constant within its struct";
        origin->object = (struct spvd_memory_object){ 0 };
        return;
    }
    const struct spvd_member *member = &layout->members[number];
    spvd_id container = origin->object.type;
    if (!member->has_offset)
        lack_layout(origin);
    origin->object = member->object;
    move(origin, 1, member->offset);
    add_step(analysis, origin,
             (struct spvd_step){ .member = member,
                                 .container = container,
                                 .value = number,
                                 .is_only_member = layout->member_count == 1 });
}

static void follow_raw_chain(struct spvd_analysis *analysis, struct spvd_origin *origin,
                             const uint32_t *chain)
{
    int64_t stride = 0;
    if (!spvd_constant_value(analysis->module, chain[4], &stride))
        origin->problem = no_layout;
    if (stride)
        step_by_index(analysis, origin, 0, chain[5], (uint32_t)stride, false);
    step_by_index(analysis, origin, 0, chain[6], 1, false);
    origin->object =
        (struct spvd_memory_object){ .type = spvd_pointee(analysis->module, chain[1]) };
    origin->is_robust = spvd_inst_word(chain, 7) != 0;
}

static void follow_element(struct spvd_analysis *analysis, struct spvd_origin *origin, spvd_id base,
                           spvd_id element)
{
    const struct spvd_module *module = analysis->module;
    bool is_block =
        spvd_info(module, origin->object.type)->flags & (SPVD_ID_BLOCK | SPVD_ID_BUFFER_BLOCK);
    if (origin->kind != SPVD_ORIGIN_ADDRESS && (is_block || origin->is_array)) {
        origin->kind = SPVD_ORIGIN_UNKNOWN;
        origin->problem = "pointer arithmetic moves it from one descriptor to another";
    }
    step_by_index(analysis, origin, 0, element,
                  spvd_array_stride(module, spvd_type_of(module, base)), true);
}

static struct spvd_origin *resource_root(struct spvd_analysis *analysis,
                                         struct spvd_resource *resource)
{
    struct spvd_origin *origin = new_root(
        analysis, resource->problem ? SPVD_ORIGIN_UNKNOWN : SPVD_ORIGIN_RESOURCE, resource->row.id);
    origin->problem = resource->problem;
    origin->resource = resource;
    return origin;
}

static struct spvd_origin *enter_heap(struct spvd_analysis *analysis, const uint32_t *chain,
                                      struct spvd_resource *resource)
{
    spvd_resource_use(analysis->resources, resource, chain);
    struct spvd_origin *origin = resource_root(analysis, resource);
    origin->root = chain[spvd_chain_base_word(chain)];
    origin->descriptor = SPVD_DESCRIPTOR_NAME(chain[2], SPVD_PART_MAIN);
    origin->index = resource->index_word ? chain[resource->index_word] : 0;
    origin->object.type = resource->element_type;
    return origin;
}

static struct spvd_origin *follow_chain(struct spvd_analysis *analysis, const uint32_t *chain)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t in_heap = spvd_map_get(&analysis->resources->by_heap_chain, chain[2]);
    if (in_heap)
        return enter_heap(analysis, chain, &analysis->resources->items[in_heap - 1]);
    uint32_t op = spvd_inst_op(chain);
    uint32_t base_word = spvd_chain_base_word(chain);
    struct spvd_origin *origin = derive(analysis, find(analysis, chain[base_word], chain));
    if (op == SPVD_OP_RAW_CHAIN) {
        follow_raw_chain(analysis, origin, chain);
        return origin;
    }
    if (base_word == 4 && origin->object.type != chain[3]) {
        origin->object = (struct spvd_memory_object){ .type = chain[3] };
        origin->is_array = (origin->is_array || origin->kind == SPVD_ORIGIN_DYNAMIC) &&
                           is_descriptor_array(module, chain[3]);
    }
    spvd_id element = spvd_chain_element(module, chain);
    if (element)
        follow_element(analysis, origin, chain[base_word], element);

    uint32_t word = spvd_chain_index_word(chain);
    if (origin->is_array && word < spvd_inst_words(chain)) {
        origin->is_array = false;
        origin->descriptor = SPVD_DESCRIPTOR_NAME(chain[2], SPVD_PART_MAIN);
        origin->index = chain[word++];
        origin->object.type = spvd_inst_word(spvd_def(module, origin->object.type), 2);
    }
    for (; word < spvd_inst_words(chain) && origin->kind != SPVD_ORIGIN_UNKNOWN; word++)
        step_into(analysis, origin, chain[word]);
    return origin;
}

/* The word of the operand that an instruction makes its pointer or handle from, or 0. */
static uint32_t source_word(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    enum spvd_kind kind = spvd_kind_of(module, inst[2]);
    enum spvd_kind operand = spvd_kind_of(module, spvd_inst_word(inst, 3));
    if (kind < SPVD_KIND_ADDRESS && !is_local_pointer(module, inst[2]))
        return 0;
    if (spvd_op_info(op)->op_class == SPVD_CLASS_CHAIN)
        return spvd_chain_base_word(inst);
    if (op == SPVD_OP_UNTYPED_TEXEL_POINTER && spvd_op_info(op)->min_words)
        return 4;
    bool forwards =
        op == SPVD_OP_BUFFER_POINTER || op == SpvOpSampledImage || op == SpvOpImage ||
        op == SpvOpImageTexelPointer || (op == SpvOpBitcast && operand == kind) ||
        (op == SpvOpLoad && operand == SPVD_KIND_HANDLE_POINTER && kind == SPVD_KIND_HANDLE);
    return op == SpvOpCopyObject || (forwards && kind >= SPVD_KIND_ADDRESS) ? 3 : 0;
}

static struct spvd_origin *resolve(struct spvd_analysis *analysis, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    uint32_t source = source_word(analysis->module, inst);
    if (!source)
        return root_of(analysis, inst[2]);
    if (spvd_op_info(op)->op_class == SPVD_CLASS_CHAIN)
        return follow_chain(analysis, inst);
    struct spvd_origin *origin = find(analysis, inst[source], inst);
    if (op == SpvOpCopyObject || op == SpvOpLoad)
        return origin;
    if (op == SpvOpBitcast && origin->kind == SPVD_ORIGIN_ADDRESS)
        return root_of(analysis, inst[2]);

    origin = derive(analysis, origin);
    if (op == SpvOpBitcast || op == SPVD_OP_BUFFER_POINTER)
        origin->object =
            (struct spvd_memory_object){ .type = spvd_pointee(analysis->module, inst[1]) };
    else if (op == SpvOpImageTexelPointer)
        origin->texel_pointer = inst;
    else if (op == SPVD_OP_UNTYPED_TEXEL_POINTER)
        origin->texel_pointer = inst + 1;
    else
        origin->sampler = op == SpvOpSampledImage ? find(analysis, inst[4], inst) : NULL;
    return origin;
}

static void add_roots(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_resources *resources = spvd_resources_of(analysis);
    analysis->origins = SPVD_NEW(module->context, struct spvd_origin *, module->bound);
    for (uint32_t i = 0; i < resources->count && !resources->items[i].heap_offset; i++) {
        struct spvd_resource *resource = &resources->items[i];
        spvd_id id = resource->row.id;
        struct spvd_origin *origin = analysis->origins[id] = resource_root(analysis, resource);
        origin->is_array = resource->row.arrayed;
        origin->object.type = spvd_variable_type(module, id);
    }
    /* A decode function's first parameter is an address by type, but points into a descriptor. */
    const struct spvd_calls *calls = spvd_calls_of(analysis);
    for (uint32_t i = 0; i < calls->order_count; i++) {
        const struct spvd_function *function = &module->functions.items[calls->order[i]];
        const uint32_t *first = spvd_next_parameter(module->words + function->start);
        if (function->flags & SPVD_FUNCTION_DECODES && first && spvd_next_parameter(first))
            analysis->origins[first[2]] = dynamic_root(analysis, first[2]);
    }
}

/* An operand that must be resolved first, or 0. It comes earlier, so the search ends. */
static spvd_id unresolved_operand(const struct spvd_analysis *analysis, const uint32_t *inst)
{
    const struct spvd_module *module = analysis->module;
    uint32_t first = source_word(module, inst);
    for (uint32_t word = first; first && word <= first + (spvd_inst_op(inst) == SpvOpSampledImage);
         word++)
        if (is_value(module, inst[word]) && !analysis->origins[inst[word]] &&
            spvd_def(module, inst[word]) < inst)
            return inst[word];
    return 0;
}

const struct spvd_origin *spvd_origin_of(struct spvd_analysis *analysis, spvd_id id,
                                         const uint32_t *user)
{
    const struct spvd_module *module = analysis->module;
    if (!analysis->origins)
        add_roots(analysis);
    for (spvd_id next = is_value(module, id) && !analysis->origins[id] ? id : 0; next;) {
        spvd_id operand = unresolved_operand(analysis, spvd_def(module, next));
        if (operand) {
            *SPVD_APPEND(module->context, analysis->unresolved) = next;
            next = operand;
            continue;
        }
        analysis->origins[next] = resolve(analysis, spvd_def(module, next));
        next = next == id ? 0 : analysis->unresolved.items[--analysis->unresolved.count];
    }
    return find(analysis, id, user);
}

/* A last member of length 1 stands for one of any length, as in old C. */
uint32_t spvd_place_in_buffer(const struct spvd_module *module, const struct spvd_step *step)
{
    if (step->member || spvd_def_op(module, step->container) != SpvOpTypeArray)
        return 0;
    for (const struct spvd_step *outer = step->outer; outer; outer = outer->outer)
        if (!outer->member ||
            outer->value + 3 != spvd_inst_words(spvd_def(module, outer->container)))
            return SPVD_MEMBER_INNER;
    return spvd_fixed_length(module, step->container) == 1 ? 0 : SPVD_MEMBER_LAST;
}
