#include "passes/analysis/locals.h"

#include "passes/analysis/calls.h"
#include "passes/analysis/cfg.h"

/* A larger variable is seldom in registers, and its shadow would be cleared at each call. */
#define MAX_LOCAL_SCALARS 4096u
#define MAX_OUTPUTS 128u

/* The scalars that are written once a block has run, with those of the writes that dominate it. */
struct write {
    const struct spvd_cfg *cfg;
    uint32_t rpo;
    uint32_t earlier;
    uint64_t scalars; /* all ones for the whole variable, however large */
};

struct spvd_locals {
    struct spvd_local_variable **by_id;
    struct spvd_scalar_name *forwarded; /* by a load's result */
    bool *is_written;                   /* likewise */
    struct spvd_map overwritten;        /* by a store's word */
    bool has_own_outputs;
    SPVD_LIST(struct spvd_local_variable *) outputs;
    spvd_id last_function;          /* whose return hands the outputs on */
    SPVD_LIST(struct write) writes; /* from 1 */
};

/* Whether an entry point's outputs are each invocation's own until it ends or emits a vertex. */
static bool has_own_outputs(const struct spvd_entry_point *entry)
{
    return entry->model <= SpvExecutionModelFragment &&
           entry->model != SpvExecutionModelTessellationControl;
}

static struct spvd_local_variable *declare(struct spvd_analysis *analysis, const uint32_t *def)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_local_variable *local = SPVD_NEW(module->context, struct spvd_local_variable, 1);
    bool is_variable = spvd_inst_op(def) == SpvOpVariable;
    local->id = def[2];
    local->type = spvd_pointee(module, def[1]);
    local->storage = spvd_storage_class(module, def[1]);
    local->starts_unwritten = is_variable && spvd_inst_words(def) == 4;
    local->is_own = local->storage == SpvStorageClassFunction ||
                    local->storage == SpvStorageClassPrivate ||
                    (local->storage == SpvStorageClassOutput && analysis->locals->has_own_outputs);
    uint32_t count = spvd_scalars_in(analysis, local->type);
    bool may_be_large = local->storage != SpvStorageClassOutput;
    local->escapes =
        !count || (may_be_large ? count > MAX_LOCAL_SCALARS && count != SPVD_SPECIALIZED_SCALARS
                                : count > SPVD_MAX_VALUE_SCALARS);
    return local;
}

static struct spvd_local_variable *find(struct spvd_analysis *analysis, spvd_id pointer)
{
    const struct spvd_module *module = analysis->module;
    if (spvd_kind_of(module, pointer) != SPVD_KIND_LOCAL || !spvd_type_of(module, pointer))
        return NULL;
    const uint32_t *def = spvd_def(module, pointer);
    def = spvd_def(module, spvd_origin_of(analysis, pointer, def)->root);
    if (spvd_inst_op(def) != SpvOpVariable && spvd_inst_op(def) != SpvOpFunctionParameter)
        return NULL;
    struct spvd_local_variable **local = &analysis->locals->by_id[def[2]];
    return *local ? *local : (*local = declare(analysis, def));
}

static const struct spvd_origin *origin_of(struct spvd_analysis *analysis, spvd_id pointer)
{
    return spvd_origin_of(analysis, pointer, spvd_def(analysis->module, pointer));
}

static bool is_small(struct spvd_analysis *analysis, spvd_id pointer)
{
    const struct spvd_module *module = analysis->module;
    uint32_t count = spvd_scalars_in(analysis, spvd_pointee(module, spvd_type_of(module, pointer)));
    return count && count <= SPVD_MAX_VALUE_SCALARS;
}

/* An argument's shadow is copied in and out, which is right only if the callee has no other way to
 * the variable. */
static bool can_be_passed(struct spvd_analysis *analysis, const uint32_t *call, uint32_t word,
                          const struct spvd_local_variable *local)
{
    const uint32_t *parameter = spvd_def(analysis->module, call[3]);
    if (local->storage != SpvStorageClassFunction || spvd_inst_words(call) > 4 + 255)
        return false;
    for (uint32_t other = 4; other < spvd_inst_words(call); other++) {
        if (other <= word && !(parameter = spvd_next_parameter(parameter)))
            return false;
        if (other != word && find(analysis, call[other]) == local)
            return false;
    }
    return spvd_is_followed(find(analysis, parameter[2]));
}

/* The store that comes next, if it takes what a load gives. */
static const uint32_t *store_after(const struct spvd_module *module, const uint32_t *load)
{
    const uint32_t *next = load + spvd_inst_words(load);
    while (spvd_op_info(spvd_inst_op(next))->op_class == SPVD_CLASS_LINE ||
           spvd_is_debug_info(module, next))
        next += spvd_inst_words(next);
    return spvd_inst_op(next) == SpvOpStore && next[2] == load[2] ? next : NULL;
}

static bool is_whole(struct spvd_analysis *analysis, spvd_id pointer)
{
    const struct spvd_local_variable *local = find(analysis, pointer);
    return local && local->id == pointer && local->is_own;
}

static bool is_copied_whole(struct spvd_analysis *analysis, const uint32_t *load)
{
    const uint32_t *store = store_after(analysis->module, load);
    return store && is_whole(analysis, load[3]) && is_whole(analysis, store[1]);
}

static void note_operand(struct spvd_analysis *analysis, const uint32_t *inst, uint32_t word)
{
    struct spvd_local_variable *local = find(analysis, inst[word]);
    if (!local)
        return;
    uint32_t op = spvd_inst_op(inst);
    bool writes =
        op == SpvOpFunctionCall || ((op == SpvOpStore || op == SpvOpCopyMemory) && word == 1);
    local->write_count += writes;
    if (op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || op == SpvOpCopyObject) {
        const struct spvd_origin *origin = origin_of(analysis, inst[2]);
        local->escapes |= origin->problem || origin->step_count == SPVD_MAX_STEPS;
        return;
    }
    bool is_plain = op == SpvOpLoad || op == SpvOpCopyMemory || (op == SpvOpStore && writes) ||
                    (op == SpvOpFunctionCall && can_be_passed(analysis, inst, word, local));
    if (is_plain && !is_small(analysis, inst[word])) {
        is_plain = op == SpvOpLoad ? is_copied_whole(analysis, inst)
                                   : op != SpvOpCopyMemory && inst[word] == local->id;
        /* Its shadow is replaced as a whole, by one in which nothing is unwritten. */
        local->starts_unwritten &= !writes;
    }
    local->escapes |= !is_plain;
}

static void note_operands(struct spvd_analysis *analysis, const struct spvd_function *function)
{
    const struct spvd_module *module = analysis->module;
    SPVD_EACH_INST (module, inst, function->start, function->end) {
        const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
        if (spvd_is_debug_info(module, inst))
            continue;
        for (uint32_t word = info->result_at + 1u; word < spvd_inst_words(inst); word++)
            if (spvd_op_word_is_id(info, word) || info->op_class == SPVD_CLASS_UNKNOWN)
                note_operand(analysis, inst, word);
    }
}

uint32_t spvd_fixed_place(struct spvd_analysis *analysis, spvd_id pointer)
{
    uint32_t place = 0;
    for (const struct spvd_step *step = origin_of(analysis, pointer)->steps; step;
         step = step->outer) {
        spvd_id type = step->container;
        if (step->index || spvd_is_cooperative(analysis->module, type) ||
            (uint64_t)step->value > MAX_LOCAL_SCALARS ||
            spvd_scalars_in(analysis, type) > MAX_LOCAL_SCALARS)
            return UINT32_MAX;
        place += spvd_enter_part(analysis, &type, (uint32_t)step->value);
    }
    return place;
}

/* A bit for each scalar that a pointer names. It is 0 where those are not known. */
static uint64_t scalars_at(struct spvd_analysis *analysis, const struct spvd_local_variable *local,
                           spvd_id pointer)
{
    const struct spvd_origin *origin = origin_of(analysis, pointer);
    uint32_t place = spvd_fixed_place(analysis, pointer);
    uint32_t count = spvd_scalars_in(analysis, local->type);
    if (!origin->steps)
        return UINT64_MAX;
    return count <= 64 && place < count
               ? spvd_first_bits(spvd_scalars_in(analysis, origin->object.type)) << place
               : 0;
}

/* Forgets the writes that do not dominate the block, so each is looked at once in vain. */
static uint64_t written_at(struct spvd_locals *locals, struct spvd_local_variable *local,
                           const struct spvd_cfg *cfg, uint32_t rpo)
{
    for (; local->last_write; local->last_write = locals->writes.items[local->last_write].earlier) {
        const struct write *write = &locals->writes.items[local->last_write];
        if (write->cfg == cfg && spvd_dominates(cfg, write->rpo, rpo))
            return write->scalars;
    }
    return 0;
}

static bool is_written(struct spvd_analysis *analysis, struct spvd_local_variable *local,
                       spvd_id pointer, const struct spvd_cfg *cfg, uint32_t rpo)
{
    uint64_t wanted = scalars_at(analysis, local, pointer);
    return !local->starts_unwritten ||
           !((wanted ? wanted : UINT64_MAX) & ~written_at(analysis->locals, local, cfg, rpo));
}

static void note_write(struct spvd_analysis *analysis, const uint32_t *inst,
                       const struct spvd_cfg *cfg, uint32_t rpo)
{
    struct spvd_locals *locals = analysis->locals;
    struct spvd_local_variable *local = find(analysis, inst[1]), *copied = find(analysis, inst[2]);
    if (copied)
        copied->unseen_store = NULL;
    if (!spvd_is_followed(local))
        return;
    bool is_value = spvd_inst_op(inst) == SpvOpStore && inst[1] == local->id &&
                    spvd_def_op(analysis->module, local->id) == SpvOpVariable &&
                    local->storage == SpvStorageClassFunction;
    if (is_value && local->unseen_store && local->last_block == cfg->nodes[rpo].block)
        *spvd_map_at(analysis->module->context, &locals->overwritten,
                     spvd_inst_offset(analysis->module, local->unseen_store)) = true;
    local->unseen_store = is_value ? inst : NULL;
    local->last_value = is_value ? inst[2] : 0;
    local->last_block = cfg->nodes[rpo].block;
    uint64_t before = written_at(locals, local, cfg, rpo);
    uint64_t own = scalars_at(analysis, local, inst[1]), after = before | own;
    local->written_somewhere |= own;
    if (after == before)
        return;
    if (!(spvd_first_bits(spvd_scalars_in(analysis, local->type)) & ~after))
        after = UINT64_MAX;
    *SPVD_APPEND(analysis->module->context, locals->writes) =
        (struct write){ cfg, rpo, local->last_write, after };
    local->last_write = locals->writes.count - 1;
}

static void note_load(struct spvd_analysis *analysis, const uint32_t *load,
                      const struct spvd_cfg *cfg, uint32_t rpo)
{
    struct spvd_locals *locals = analysis->locals;
    struct spvd_local_variable *local = find(analysis, load[3]);
    if (!spvd_is_followed(local))
        return;
    locals->is_written[load[2]] =
        !is_small(analysis, load[3]) || is_written(analysis, local, load[3], cfg, rpo);
    uint32_t place = spvd_fixed_place(analysis, load[3]);
    bool is_sure = local->last_block == cfg->nodes[rpo].block ||
                   (local->write_count == 1 && written_at(locals, local, cfg, rpo));
    if (is_sure && place < spvd_scalars_of(analysis, local->last_value) &&
        place + spvd_scalars_of(analysis, load[2]) <= spvd_scalars_of(analysis, local->last_value))
        locals->forwarded[load[2]] = (struct spvd_scalar_name){ local->last_value, place };
    else
        local->unseen_store = NULL;
}

static void note_call(struct spvd_analysis *analysis, const uint32_t *call,
                      const struct spvd_cfg *cfg, uint32_t rpo)
{
    const uint32_t *parameter = spvd_def(analysis->module, call[3]);
    for (uint32_t word = 4;
         word < spvd_inst_words(call) && (parameter = spvd_next_parameter(parameter)); word++) {
        struct spvd_local_variable *local = find(analysis, call[word]);
        if (!spvd_is_followed(local))
            continue;
        local->last_value = 0;
        local->unseen_store = NULL;
        find(analysis, parameter[2])->starts_unwritten |=
            !is_written(analysis, local, call[word], cfg, rpo);
    }
}

static void note_exit(struct spvd_analysis *analysis, const struct spvd_cfg *cfg, uint32_t rpo)
{
    const struct spvd_locals *locals = analysis->locals;
    for (uint32_t i = 0; i < locals->outputs.count; i++) {
        struct spvd_local_variable *output = locals->outputs.items[i];
        output->leaves_unwritten |=
            spvd_is_followed(output) && !is_written(analysis, output, output->id, cfg, rpo);
    }
}

/* No more than a device has room for. A fragment shader's output that nothing writes is as good as
 * undeclared. */
static void list_outputs(struct spvd_analysis *analysis, const struct spvd_entry_point *entry)
{
    struct spvd_locals *locals = analysis->locals;
    for (uint32_t word = entry->interface_at; word < spvd_inst_words(entry->inst); word++) {
        struct spvd_local_variable *local = find(analysis, entry->inst[word]);
        if (local && local->storage == SpvStorageClassOutput &&
            locals->outputs.count < MAX_OUTPUTS &&
            (entry->model != SpvExecutionModelFragment || local->write_count))
            *SPVD_APPEND(analysis->module->context, locals->outputs) = local;
    }
    locals->last_function = entry->model == SpvExecutionModelGeometry ? 0 : entry->function;
}

static void note_order(struct spvd_analysis *analysis, const struct spvd_function *function)
{
    const struct spvd_cfg *cfg = spvd_cfg_of(analysis, function);
    for (uint32_t rpo = 0; rpo < cfg->count; rpo++) {
        const struct spvd_block *block = cfg->nodes[rpo].block;
        SPVD_EACH_INST (analysis->module, inst, block->body, block->tail) {
            uint32_t op = spvd_inst_op(inst);
            if (op == SpvOpStore || op == SpvOpCopyMemory)
                note_write(analysis, inst, cfg, rpo);
            else if (op == SpvOpLoad)
                note_load(analysis, inst, cfg, rpo);
            else if (op == SpvOpFunctionCall)
                note_call(analysis, inst, cfg, rpo);
            else if (op == SpvOpEmitVertex)
                note_exit(analysis, cfg, rpo);
        }
        if (function->id == analysis->locals->last_function &&
            spvd_inst_op(spvd_terminator_at(cfg, rpo)) == SpvOpReturn)
            note_exit(analysis, cfg, rpo);
    }
}

static struct spvd_locals *locals_of(struct spvd_analysis *analysis)
{
    if (analysis->locals)
        return analysis->locals;
    const struct spvd_module *module = analysis->module;
    const struct spvd_calls *calls = spvd_calls_of(analysis);
    struct spvd_locals *locals = analysis->locals =
        SPVD_NEW(module->context, struct spvd_locals, 1);
    locals->by_id = SPVD_NEW(module->context, struct spvd_local_variable *, module->bound);
    locals->forwarded = SPVD_NEW(module->context, struct spvd_scalar_name, module->bound);
    locals->is_written = SPVD_NEW(module->context, bool, module->bound);
    *SPVD_APPEND(module->context, locals->writes) = (struct write){ 0 };
    locals->has_own_outputs = true;
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        if (calls->chosen[i])
            locals->has_own_outputs &= has_own_outputs(&module->entry_points.items[i]);

    /* What escapes is known from the callees up, and what is unwritten from the callers down. */
    for (uint32_t i = 0; i < calls->order_count; i++)
        if (calls->reached[calls->order[i]])
            note_operands(analysis, &module->functions.items[calls->order[i]]);
    if (spvd_lone_entry(analysis))
        list_outputs(analysis, spvd_lone_entry(analysis));
    for (uint32_t i = calls->order_count; i-- > 0;)
        if (calls->reached[calls->order[i]])
            note_order(analysis, &module->functions.items[calls->order[i]]);
    return locals;
}

struct spvd_local_variable *spvd_local_of(struct spvd_analysis *analysis, spvd_id pointer)
{
    locals_of(analysis);
    return find(analysis, pointer);
}

bool spvd_points_into_matrix(struct spvd_analysis *analysis, spvd_id pointer)
{
    const struct spvd_step *last =
        spvd_local_of(analysis, pointer) ? origin_of(analysis, pointer)->steps : NULL;
    return last && spvd_is_cooperative(analysis->module, last->container);
}

spvd_id spvd_copied_whole(struct spvd_analysis *analysis, const uint32_t *store)
{
    const uint32_t *load = spvd_def(analysis->module, store[2]);
    return spvd_inst_op(load) == SpvOpLoad && spvd_is_followed(spvd_local_of(analysis, load[3])) &&
                   !is_small(analysis, load[3]) && store_after(analysis->module, load) == store
               ? load[3]
               : 0;
}

struct spvd_scalar_name spvd_forwarded_to(struct spvd_analysis *analysis, const uint32_t *load)
{
    return locals_of(analysis)->forwarded[spvd_inst_op(load) == SpvOpLoad ? load[2] : 0];
}

bool spvd_is_overwritten(struct spvd_analysis *analysis, const uint32_t *store)
{
    return spvd_map_get(&locals_of(analysis)->overwritten,
                        spvd_inst_offset(analysis->module, store));
}

bool spvd_is_move(struct spvd_analysis *analysis, const uint32_t *inst)
{
    return spvd_flow_of(analysis, inst) == SPVD_FLOW_MOVE ||
           spvd_forwarded_to(analysis, inst).value;
}

struct spvd_scalar_name spvd_came_from(struct spvd_analysis *analysis, const uint32_t *move,
                                       uint32_t index)
{
    struct spvd_scalar_name first = spvd_forwarded_to(analysis, move);
    return first.value ? (struct spvd_scalar_name){ first.value, first.index + index }
                       : spvd_moved_from(analysis, move, index);
}

bool spvd_may_read_unwritten(struct spvd_analysis *analysis, const uint32_t *inst)
{
    bool is_load = spvd_inst_op(inst) == SpvOpLoad;
    const struct spvd_local_variable *local = spvd_local_of(analysis, inst[is_load ? 3 : 2]);
    return spvd_is_followed(local) && local->starts_unwritten &&
           !(is_load && analysis->locals->is_written[inst[2]]);
}
