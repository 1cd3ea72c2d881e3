#include "passes/summary/variables.h"

#include "passes/analysis/bytes.h"

#define MOST_CELLS 1024u
#define MOST_PUSH_WORDS 64u
#define MOST_PUSH_DEPTH 8u

enum target_kind { IN_CELLS, IN_PUSH_CONSTANTS, IN_BUILT_IN };

/* What a pointer points to. */
struct spvd_target {
    enum target_kind kind;
    spvd_id type;        /* 0 if it may be any part of its variable */
    uint64_t place;      /* a scalar of the variable, or a byte of push constants */
    uint32_t first, end; /* the variable's cells; of a built-in, first says which */
};

static const struct spvd_target *target_of(const struct spvd_variables *variables, spvd_id pointer)
{
    const enum spvd_kind kind = spvd_kind_of(variables->values->module, pointer);
    const uint32_t number =
        kind == SPVD_KIND_LOCAL || kind == SPVD_KIND_INDIRECT || kind == SPVD_KIND_PUSH
            ? spvd_map_get(&variables->numbers, pointer)
            : 0;
    return number ? &variables->targets.items[number - 1] : NULL;
}

/* A function that is entered again gives its pointers other targets, or none. */
static void point(struct spvd_variables *variables, spvd_id pointer,
                  const struct spvd_target *target)
{
    struct spvd_context *context = variables->values->graph->context;
    if (!pointer || (!target && !target_of(variables, pointer)))
        return;
    if (target) {
        const struct spvd_target copy = *target;
        *SPVD_APPEND(context, variables->targets) = copy;
    }
    *spvd_map_at(context, &variables->numbers, pointer) = target ? variables->targets.count : 0;
}

static spvd_symbol *resize(struct spvd_variables *variables, uint32_t count)
{
    struct spvd_graph *graph = variables->values->graph;
    spvd_symbol *cells = SPVD_NEW(graph->context, spvd_symbol, count + 1);
    if (variables->cell_count)
        memcpy(cells, variables->cells, variables->cell_count * sizeof(*cells));
    graph->work_left -= count / 4;
    variables->cell_count = count;
    variables->owns_cells = true;
    return variables->cells = cells;
}

spvd_symbol *spvd_variables_edit(struct spvd_variables *variables)
{
    return variables->owns_cells ? variables->cells : resize(variables, variables->cell_count);
}

static void forget(struct spvd_variables *variables, uint32_t first, uint32_t end)
{
    if (first < end && end <= variables->cell_count)
        memset(spvd_variables_edit(variables) + first, 0, (end - first) * sizeof(spvd_symbol));
}

void spvd_variables_forget_private(struct spvd_variables *variables)
{
    forget(variables, 0, variables->private_count);
}

bool spvd_variables_agree(const struct spvd_variables *variables, const spvd_symbol *cells)
{
    struct spvd_graph *graph = variables->values->graph;
    graph->work_left -= variables->private_count / 4;
    for (uint32_t i = 0; i < variables->private_count; i++)
        if (spvd_original(graph, cells[i]) != spvd_original(graph, variables->cells[i]))
            return false;
    return true;
}

/* How many cells it names exactly, or 0. Only an invalid module has a pointer that fails here. */
static uint32_t cells_at(const struct spvd_variables *variables, const struct spvd_target *target)
{
    const uint32_t count = spvd_followed_scalars(variables->values, target->type);
    return target->first + target->place + count <= MIN(target->end, variables->cell_count) ? count
                                                                                            : 0;
}

static void store(struct spvd_variables *variables, const struct spvd_target *target, spvd_id value)
{
    const struct spvd_values *values = variables->values;
    if (!target || target->kind != IN_CELLS)
        return;
    if (target->type != spvd_type_of(values->module, value) || !target->type) {
        forget(variables, target->first, target->end);
        return;
    }
    for (uint32_t i = 0; i < cells_at(variables, target); i++)
        spvd_variables_edit(variables)[target->first + target->place + i] =
            spvd_scalar_symbol(values, value, i);
}

/* count is that of the cells so far. Returns what it is with this variable's. */
static uint32_t declare(struct spvd_variables *variables, const uint32_t *variable, uint32_t count)
{
    const struct spvd_module *module = variables->values->module;
    const spvd_id type = spvd_pointee(module, variable[1]);
    uint32_t own = spvd_followed_scalars(variables->values, type);
    if (count + own > MOST_CELLS || spvd_info(module, variable[2])->flags & SPVD_ID_RELAXED)
        own = 0;
    point(variables, variable[2],
          own ? &(struct spvd_target){ IN_CELLS, type, 0, count, count + own } : NULL);
    return count + own;
}

static void initialise(struct spvd_variables *variables, const uint32_t *variable)
{
    if (spvd_inst_op(variable) == SpvOpVariable && spvd_inst_word(variable, 4))
        store(variables, target_of(variables, variable[2]), variable[4]);
}

void spvd_variables_create(struct spvd_variables *variables, struct spvd_values *values,
                           const struct spvd_entry_point *entry)
{
    const struct spvd_module *module = values->module;
    *variables = (struct spvd_variables){ values, .built_ins = spvd_built_ins_of(values, entry) };
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const uint32_t *variable = spvd_def(module, module->variables.items[i]);
        struct spvd_target target = { .type = spvd_pointee(module, variable[1]) };
        if (spvd_inst_op(variable) != SpvOpVariable ||
            spvd_info(module, variable[2])->flags & SPVD_ID_RELAXED)
            continue;
        if (variable[3] == SpvStorageClassPrivate) {
            variables->private_count = declare(variables, variable, variables->private_count);
        } else if (variable[3] == SpvStorageClassPushConstant) {
            target.kind = IN_PUSH_CONSTANTS;
            point(variables, variable[2], &target);
        } else if (variable[3] == SpvStorageClassInput &&
                   spvd_find_decoration(module, variable[2], SPVD_NO_MEMBER, SpvDecorationBuiltIn,
                                        &target.first)) {
            target.kind = IN_BUILT_IN;
            point(variables, variable[2], &target);
        }
    }
    resize(variables, variables->private_count);
    for (uint32_t i = 0; i < module->variables.count; i++)
        initialise(variables, spvd_def(module, module->variables.items[i]));
}

void spvd_variables_enter(struct spvd_variables *variables, const struct spvd_function *function)
{
    const struct spvd_module *module = variables->values->module;
    const struct spvd_block *first = &module->blocks.items[function->first_block];
    uint32_t count = variables->cell_count;
    SPVD_EACH_INST (module, inst, first->start, first->body) {
        variables->values->graph->work_left--;
        if (spvd_inst_op(inst) == SpvOpVariable)
            count = declare(variables, inst, count);
    }
    resize(variables, count);
    SPVD_EACH_INST (module, inst, first->start, first->body)
        initialise(variables, inst);
}

void spvd_variables_pass(struct spvd_variables *variables, spvd_id parameter, spvd_id argument)
{
    const struct spvd_target *given = target_of(variables, argument);
    struct spvd_target target = given ? *given : (struct spvd_target){ 0 };
    if (spvd_info(variables->values->module, parameter)->flags & SPVD_ID_RELAXED)
        target.type = 0;
    point(variables, parameter, given ? &target : NULL);
}

static void enter_pushed_part(struct spvd_analysis *analysis, struct spvd_target *target,
                              uint32_t index)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_memory_object object = { .type = target->type };
    if (spvd_def_op(module, target->type) != SpvOpTypeStruct) {
        const uint32_t stride = spvd_enter_element(module, &object);
        target->place += (uint64_t)stride * index;
        target->type = stride && target->place <= UINT32_MAX ? object.type : 0;
        return;
    }
    const struct spvd_member *member = &spvd_struct_layout(analysis, target->type)->members[index];
    const bool is_relaxed =
        spvd_find_decoration(module, target->type, index, SpvDecorationRelaxedPrecision, NULL);
    target->type = member->has_offset && !is_relaxed ? member->object.type : 0;
    target->place += member->offset;
}

static uint64_t parts_of(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    return spvd_inst_op(def) == SpvOpTypeStruct ? spvd_inst_words(def) - 2
                                                : (uint64_t)MAX(spvd_fixed_length(module, type), 0);
}

static void follow_chain(struct spvd_variables *variables, const uint32_t *chain,
                         struct spvd_target target)
{
    struct spvd_analysis *analysis = variables->values->analysis;
    const uint32_t op = spvd_inst_op(chain);
    if (op != SpvOpAccessChain && op != SpvOpInBoundsAccessChain)
        target.type = 0;
    for (uint32_t word = 4; target.type && word < spvd_inst_words(chain); word++) {
        int64_t index;
        if (!spvd_constant_value(analysis->module, chain[word], &index) ||
            (uint64_t)index >= parts_of(analysis->module, target.type))
            target.type = 0;
        else if (target.kind == IN_PUSH_CONSTANTS)
            enter_pushed_part(analysis, &target, (uint32_t)index);
        else
            target.place += spvd_enter_part(analysis, &target.type, (uint32_t)index);
    }
    point(variables, chain[2], &target);
}

/* symbols has room for the scalars of its type. */
static void read_pushed(struct spvd_values *values, struct spvd_target target, spvd_symbol *symbols,
                        uint32_t depth)
{
    const struct spvd_module *module = values->module;
    if (depth > MOST_PUSH_DEPTH || !spvd_followed_scalars(values, target.type))
        return;
    if (spvd_def_op(module, target.type) == SpvOpTypeInt && target.place % 4 == 0 &&
        target.place / 4 < MOST_PUSH_WORDS)
        *symbols = spvd_symbol_add(values->graph, SPVD_IS_PUSHED, (uint32_t)target.place / 4, 0, 0);
    for (uint32_t i = 0; i < parts_of(module, target.type); i++) {
        struct spvd_target part = target;
        spvd_id type = target.type;
        const uint32_t before = spvd_enter_part(values->analysis, &type, i);
        enter_pushed_part(values->analysis, &part, i);
        read_pushed(values, part, symbols + before, depth + 1);
    }
}

static void load(struct spvd_variables *variables, const uint32_t *inst)
{
    struct spvd_values *values = variables->values;
    const struct spvd_target *target = target_of(variables, inst[3]);
    uint32_t count = spvd_followed_scalars(values, inst[1]);
    if (!count)
        return;
    spvd_symbol symbols[SPVD_MAX_VALUE_SCALARS] = { 0 };
    if (!target || target->type != inst[1])
        count = 0;
    else if (target->kind == IN_PUSH_CONSTANTS)
        read_pushed(values, *target, symbols, 0);
    for (uint32_t i = 0; i < count; i++) {
        if (target->kind == IN_BUILT_IN)
            symbols[i] = spvd_built_in_symbol(&variables->built_ins, target->first,
                                              (uint32_t)target->place + i);
        else if (target->kind == IN_CELLS && cells_at(variables, target))
            symbols[i] = variables->cells[target->first + target->place + i];
    }
    spvd_value_define(values, inst[2], symbols);
}

/* Any word may be an id, and whatever it points to may be written. */
static void forget_operands(struct spvd_variables *variables, const uint32_t *inst)
{
    const struct spvd_module *module = variables->values->module;
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    if (info->op_class == SPVD_CLASS_UNKNOWN)
        spvd_variables_forget_private(variables);
    for (uint32_t word = info->result_at + 1u; word < spvd_inst_words(inst); word++) {
        const struct spvd_target *target = target_of(variables, inst[word]);
        /* The walk would miss a call. */
        if (info->op_class == SPVD_CLASS_UNKNOWN && spvd_function_of(module, inst[word]))
            spvd_give_up(variables->values->graph);
        if (!target || target->kind != IN_CELLS ||
            (info->flags & SPVD_OP_EXACT_IDS && !spvd_op_word_is_id(info, word)))
            continue;
        forget(variables, target->first, target->end);
        /* Nothing follows where the new pointer goes. */
        if (info->op_class == SPVD_CLASS_UNKNOWN ||
            (info->result_at == 2 && spvd_kind_of(module, inst[1]) > SPVD_KIND_PLAIN))
            spvd_give_up(variables->values->graph);
    }
}

bool spvd_variables_follow(struct spvd_variables *variables, const uint32_t *inst)
{
    const struct spvd_module *module = variables->values->module;
    const uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpLoad) {
        load(variables, inst);
    } else if (op == SpvOpStore) {
        store(variables, target_of(variables, inst[1]), inst[2]);
        if (target_of(variables, inst[2]))
            spvd_give_up(variables->values->graph);
    } else if (spvd_op_info(op)->op_class == SPVD_CLASS_CHAIN) {
        const struct spvd_target *base = target_of(variables, inst[spvd_chain_base_word(inst)]);
        if (base)
            follow_chain(variables, inst, *base);
        else
            point(variables, inst[2], NULL);
    } else {
        if (op == SpvOpCopyObject)
            point(variables, inst[2], target_of(variables, inst[3]));
        else if (!spvd_is_debug_info(module, inst) && op != SpvOpLine)
            forget_operands(variables, inst);
        return false;
    }
    return true;
}
