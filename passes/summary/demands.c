#include "passes/summary/demands.h"

#include "passes/summary/tensors.h"

/* Any of these lets a descriptor change, or its resource go, while a command that names it runs. */
#define UNSETTLED_BINDING                                                                          \
    ((uint32_t)SPVD_BINDING_UPDATE_AFTER_BIND | SPVD_BINDING_UPDATE_UNUSED_WHILE_PENDING |         \
     SPVD_BINDING_PARTIALLY_BOUND | SPVD_BINDING_VARIABLE_COUNT | SPVD_BINDING_OPAQUE)

struct spvd_named_descriptor {
    const struct spvd_resource *resource; /* NULL if the host cannot follow it */
    spvd_symbol index;
};

static void add(struct spvd_demands *demands, uint32_t kind, spvd_symbol first, spvd_symbol second,
                uint32_t variable)
{
    struct spvd_graph *graph = demands->values->graph;
    *SPVD_APPEND(graph->context, graph->demands) =
        (struct spvd_site_demand){ demands->word_offset,
                                   demands->fact,
                                   { first && second ? kind : 0, first, second, variable, 0 } };
}

static void refuse(struct spvd_demands *demands)
{
    add(demands, 0, 0, 0, 0);
}

static struct spvd_named_descriptor name_descriptor(struct spvd_demands *demands,
                                                    const struct spvd_origin *origin)
{
    const struct spvd_resource *resource = origin->resource;
    if (origin->is_array)
        return (struct spvd_named_descriptor){ 0 };
    if (origin->kind == SPVD_ORIGIN_DYNAMIC && !origin->index) {
        const uint32_t number = spvd_map_get(&demands->numbers, origin->root);
        return number ? demands->passed.items[number - 1] : (struct spvd_named_descriptor){ 0 };
    }
    if (origin->kind != SPVD_ORIGIN_RESOURCE || resource->problem || resource->path ||
        resource->heap_offset || !resource->binding || resource->binding->flags & UNSETTLED_BINDING)
        return (struct spvd_named_descriptor){ 0 };
    return (struct spvd_named_descriptor){ resource,
                                           origin->index
                                               ? spvd_index_symbol(demands->values, origin->index)
                                               : spvd_constant_symbol(demands->values->graph, 0) };
}

/* Only a handle that is one descriptor. A pointer into a buffer would bring an offset along. */
void spvd_demands_pass(struct spvd_demands *demands, const uint32_t *call, spvd_id parameter,
                       spvd_id argument)
{
    struct spvd_analysis *analysis = demands->values->analysis;
    struct spvd_context *context = analysis->module->context;
    if (spvd_kind_of(analysis->module, parameter) < SPVD_KIND_HANDLE_POINTER)
        return;
    const struct spvd_origin *origin = spvd_origin_of(analysis, argument, call);
    struct spvd_named_descriptor named = name_descriptor(demands, origin);
    if (origin->texel_pointer ||
        (origin->sampler && (origin->sampler->root != origin->root || origin->sampler->index)))
        named.resource = NULL;
    *SPVD_APPEND(context, demands->passed) = named;
    *spvd_map_at(context, &demands->numbers, parameter) = demands->passed.count;
}

static spvd_symbol reach(struct spvd_graph *graph, spvd_symbol base, spvd_symbol index,
                         uint32_t stride)
{
    return spvd_symbol_add(graph, SPVD_IS_REACH, base, index, spvd_constant_symbol(graph, stride));
}

/* From the start of its buffer, or of its block in a decode function. */
static spvd_symbol bytes_end(struct spvd_values *values, const struct spvd_access *access)
{
    struct spvd_graph *graph = values->graph;
    const struct spvd_origin *origin = access->origin;
    if (access->problem || origin->problem || access->displacement || origin->offset < 0 ||
        origin->offset > INT32_MAX)
        return 0;
    spvd_symbol end =
        access->footprint == SPVD_FOOTPRINT_BYTES    ? spvd_extent_symbol(values, access->extent)
        : access->footprint == SPVD_FOOTPRINT_TENSOR ? spvd_tensor_bytes_symbol(values, access)
                                                     : 0;
    const struct spvd_expression size = spvd_symbol_def(graph, end);
    if (size.kind == SPVD_IS_CONSTANT)
        end = spvd_constant_symbol(graph, size.operands[0] + (uint32_t)origin->offset);
    else if (origin->offset > 0)
        end = reach(graph, end, spvd_constant_symbol(graph, 1), (uint32_t)origin->offset);
    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        if (step->index)
            end = reach(graph, end, spvd_index_symbol(values, step->index), step->stride);
        else if (step->value < 0)
            return 0;
    }
    return end;
}

/* How many bytes or texels the descriptor must have. */
static spvd_symbol size_needed(struct spvd_values *values, const struct spvd_access *access,
                               uint32_t checks)
{
    struct spvd_graph *graph = values->graph;
    if (!(checks & SPVD_CHECK_BOUNDS) || access->footprint == SPVD_FOOTPRINT_DESCRIPTOR)
        return spvd_constant_symbol(graph, 0);
    if (access->problem)
        return 0;
    if (access->footprint != SPVD_FOOTPRINT_TEXEL)
        return access->origin->kind == SPVD_ORIGIN_RESOURCE ? bytes_end(values, access) : 0;
    const spvd_symbol texel = spvd_index_symbol(values, access->operand);
    return reach(graph, spvd_constant_symbol(graph, 1), texel, 1);
}

/* It stays in its block, and the load's blocks all lie in their buffer. */
static void demand_block(struct spvd_demands *demands, const struct spvd_access *access)
{
    struct spvd_graph *graph = demands->values->graph;
    const struct spvd_decoded *decoded = &demands->decoded;
    if (decoded->first_demand == decoded->end_demand)
        refuse(demands);
    for (uint32_t i = decoded->first_demand; i < decoded->end_demand; i++) {
        const struct spvd_clause clause = graph->demands.items[i].clause;
        add(demands, clause.kind, clause.first, clause.second, clause.variable);
    }
    const spvd_symbol last = spvd_less_one(graph, bytes_end(demands->values, access));
    add(demands, SPVD_CLAUSE_INSIDE, last, decoded->bytes, 0);
}

static void demand_descriptor(struct spvd_demands *demands, const struct spvd_access *access,
                              uint32_t checks)
{
    struct spvd_values *values = demands->values;
    const struct spvd_named_descriptor named = name_descriptor(demands, access->origin);
    if (!named.resource) {
        refuse(demands);
        return;
    }
    if (named.resource->length)
        add(demands, SPVD_CLAUSE_INSIDE, named.index,
            spvd_index_symbol(values, named.resource->length), 0);
    add(demands, SPVD_CLAUSE_DESCRIPTOR, named.index, size_needed(values, access, checks),
        named.resource->number);
}

static void demand_inside(struct spvd_demands *demands, spvd_id container, spvd_symbol index)
{
    struct spvd_values *values = demands->values;
    const uint32_t *type = spvd_def(values->module, container);
    const int64_t fixed = spvd_fixed_length(values->module, container);
    add(demands, SPVD_CLAUSE_INSIDE, index,
        fixed > 0 ? spvd_constant_symbol(values->graph, (uint32_t)fixed)
        : spvd_inst_op(type) == SpvOpTypeArray ? spvd_index_symbol(values, type[3])
                                               : 0,
        0);
}

/* In a buffer only arrays of fixed length count, and not one of length 1 that ends its block. */
static void demand_steps(struct spvd_demands *demands, const struct spvd_origin *origin)
{
    struct spvd_values *values = demands->values;
    const struct spvd_module *module = values->module;
    const bool is_local = origin->kind == SPVD_ORIGIN_LOCAL;
    if (is_local && origin->problem)
        refuse(demands);
    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        const int64_t length = spvd_fixed_length(module, step->container);
        if (step->member || (!step->index && step->value >= 0 && step->value < length) ||
            (!is_local && !spvd_place_in_buffer(module, step)))
            continue;
        demand_inside(demands, step->container,
                      step->index
                          ? spvd_index_symbol(values, step->index)
                          : spvd_constant_symbol(values->graph,
                                                 (uint32_t)MIN((uint64_t)step->value, UINT32_MAX)));
    }
}

static void demand_access(struct spvd_demands *demands, const uint32_t *inst, uint32_t checks)
{
    struct spvd_analysis *analysis = demands->values->analysis;
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    for (uint32_t i = 0, count = spvd_accesses_of(analysis, inst, accesses); i < count; i++) {
        const struct spvd_origin *origin = accesses[i].origin;
        const bool needs_descriptor = checks & ~(uint32_t)SPVD_CHECK_LOCAL;
        if (needs_descriptor && origin->kind == SPVD_ORIGIN_DYNAMIC &&
            origin->root == demands->decoded.block)
            demand_block(demands, &accesses[i]);
        else if (needs_descriptor)
            demand_descriptor(demands, &accesses[i], checks);
        if (checks & SPVD_CHECK_LOCAL)
            demand_steps(demands, origin);
    }
    const uint32_t op = spvd_inst_op(inst), first = spvd_op_info(op)->result_at + 1u;
    for (uint32_t word = first; word <= first + spvd_op_copies(op); word++) {
        const enum spvd_kind kind = spvd_kind_of(analysis->module, spvd_inst_word(inst, word));
        if (!(checks & SPVD_CHECK_LOCAL) || kind <= SPVD_KIND_PLAIN || kind >= SPVD_KIND_ADDRESS)
            continue;
        /* In shared memory a tensor reaches further than its pointer's indices. */
        if ((kind == SPVD_KIND_LOCAL || kind == SPVD_KIND_PUSH) &&
            !(spvd_op_info(op)->flags & SPVD_OP_COOPERATIVE))
            demand_steps(demands, spvd_origin_of(analysis, inst[word], inst));
        else
            refuse(demands);
    }
}

void spvd_demands_add(struct spvd_demands *demands, const uint32_t *inst, uint32_t fact)
{
    struct spvd_values *values = demands->values;
    const uint32_t op = spvd_inst_op(inst), before = values->graph->demands.count;
    demands->word_offset = spvd_inst_offset(values->module, inst);
    demands->fact = fact;
    const uint32_t checks = spvd_map_get(&demands->checks, demands->word_offset);
    if (!checks)
        return;
    if (op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic)
        demand_inside(demands, spvd_type_of(values->module, inst[3]),
                      spvd_index_symbol(values, inst[op == SpvOpVectorExtractDynamic ? 4 : 5]));
    else if (op == SPVD_OP_MATRIX_LOAD_TENSOR || op == SPVD_OP_MATRIX_STORE_TENSOR ||
             (spvd_op_info(op)->op_class == SPVD_CLASS_ACCESS &&
              !(spvd_op_info(op)->flags & SPVD_OP_COOPERATIVE)))
        demand_access(demands, inst, checks);
    if (values->graph->demands.count == before || checks & ~SPVD_PROVABLE_CHECKS)
        refuse(demands);
}
