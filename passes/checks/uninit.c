/* uninit: a value from memory that nothing wrote, once it is used: a variable, shared memory, a
 * push constant, or an output of the stage before. The engine itself follows variables and outputs.
 */
#include "passes/analysis/demand.h"
#include "passes/analysis/locations.h"
#include "passes/analysis/runs.h"
#include "passes/guard/describe.h"
#include "passes/runtime/command_state.h"
#include "passes/shadow/engine.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/poison.h"
#include "passes/shadow/undefined.h"

#define PUSH_WORDS 64u

struct shared_variables {
    struct spvd_map seen; /* by id */
    SPVD_LIST(const struct spvd_local_variable *) filled;
};

static bool reads_push_constants(struct spvd_guard *g, const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpLoad && spvd_kind_of(g->module, inst[3]) == SPVD_KIND_PUSH &&
           !spvd_origin_of(g->analysis, inst[3], inst)->problem;
}

static bool reads_poison(struct spvd_guard *g, const uint32_t *inst)
{
    return spvd_inst_result(inst) && spvd_is_poisoned(g->analysis, inst);
}

static bool is_source(struct spvd_guard *g, const uint32_t *inst)
{
    if (!reads_poison(g, inst))
        return reads_push_constants(g, inst);
    struct shared_variables *shared = spvd_check_state(g, SPVD_CHECK_UNINIT, sizeof(*shared));
    const struct spvd_local_variable *variable = spvd_shared_accessed(g->analysis, inst);
    if (!(*spvd_map_at(g->context, &shared->seen, variable->id))++)
        *SPVD_APPEND(g->context, shared->filled) = variable;
    return true;
}

static struct spvd_site site_of_read(struct spvd_tracer *t, const uint32_t *inst)
{
    struct spvd_site site = spvd_site_of(t->g, inst, SPVD_CHECK_UNINIT);
    site.access = spvd_access_kind_of(inst, 3);
    spvd_site_describe(t->g, spvd_origin_of(t->analysis, inst[3], inst), &site);
    return site;
}

static spvd_id is_unpushed(struct spvd_runtime *rt, uint32_t fixed, spvd_id more)
{
    struct spvd_builder *b = rt->b;
    if (!more)
        return spvd_has_bits(b, SPVD_COMMAND_WORD(rt, unwritten_push, fixed / 4 / 32),
                             1u << fixed / 4 % 32);
    spvd_id word =
        spvd_math_k(b, SpvOpShiftRightLogical, spvd_math_k(b, SpvOpIAdd, more, fixed), 2);
    spvd_id bits = spvd_shadow_if(b, spvd_test_k(b, SpvOpULessThan, word, PUSH_WORDS),
                                  SPVD_COMMAND_WORD(rt, unwritten_push, 1));
    bits = spvd_select(b, spvd_test_k(b, SpvOpULessThan, word, 32),
                       SPVD_COMMAND_WORD(rt, unwritten_push, 0), bits);
    return spvd_has_bits(
        b, spvd_math(b, SpvOpShiftRightLogical, bits, spvd_math_k(b, SpvOpBitwiseAnd, word, 31)),
        1);
}

static void read_push_constants(struct spvd_tracer *t, const uint32_t *load)
{
    struct spvd_builder *b = t->b;
    const struct spvd_origin *origin = spvd_origin_of(t->analysis, load[3], load);
    const struct spvd_site site = site_of_read(t, load);
    spvd_id own = spvd_source_shadow(t, &site, SPVD_UNWRITTEN_SHADOW(SPVD_MEMORY_PUSH_CONSTANT)),
            more = 0;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer)
        if (step->index)
            more = spvd_math(
                b, SpvOpIAdd, spvd_or_zero(b, more),
                spvd_math_k(b, SpvOpIMul, spvd_index_value(b, step->index), step->stride));
    for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, load[2]); i++) {
        uint32_t offset =
            (uint32_t)origin->offset + spvd_scalar_bytes(t->analysis, origin->object, i).first;
        if (offset < 4 * PUSH_WORDS)
            spvd_spoil(t, i, spvd_shadow_if(b, is_unpushed(t->g->rt, offset, more), own));
    }
}

/* An atomic that builds on what it finds uses that, since it leaves no poison behind. */
static void read_shared(struct spvd_tracer *t, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    bool uses = spvd_op_info(op)->flags & SPVD_OP_ATOMIC && op != SpvOpAtomicLoad &&
                op != SpvOpAtomicExchange;
    if (!uses && !spvd_in_slice(t, inst[2]))
        return;
    const struct spvd_site site = site_of_read(t, inst);
    struct spvd_shadow found;
    spvd_poison_read(t, inst, &site, &found);
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.words[i] && uses)
            spvd_sink(t, found.words[i], spvd_number_sink(t, SPVD_CHECK_UNINIT));
        else if (found.words[i])
            spvd_spoil(t, i, found.words[i]);
    }
}

/* For any read but a plain one of a shared variable. */
static const char *why_variable_not_followed(struct spvd_guard *g, spvd_id pointer)
{
    const struct spvd_module *module = g->module;
    spvd_id type = spvd_type_of(module, pointer);
    uint32_t storage = spvd_storage_class(module, type);
    if ((storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
         storage != SpvStorageClassWorkgroup) ||
        !spvd_scalars_in(g->analysis, spvd_pointee(module, type)))
        return NULL;
    const struct spvd_local_variable *variable = spvd_local_of(g->analysis, pointer);
    if (variable && (!variable->starts_unwritten || spvd_is_followed(variable)))
        return NULL;
    return storage == SpvStorageClassWorkgroup
               ? "shared memory is followed only through loads and atomics with a known path"
               : "the variable is too large, or is used in a way that is not followed";
}

static bool is_among_push_words(struct spvd_guard *g, const uint32_t *load)
{
    uint32_t count = spvd_scalars_of(g->analysis, load[2]);
    if (!reads_push_constants(g, load) || !count)
        return false;
    const struct spvd_origin *origin = spvd_origin_of(g->analysis, load[3], load);
    return origin->offset + spvd_scalar_bytes(g->analysis, origin->object, count - 1).first <
           4 * PUSH_WORDS;
}

/* A call stands for what its function reads through a parameter. */
static const char *why_not_followed(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    const char *reason = NULL;
    if (op == SpvOpFunctionCall) {
        for (uint32_t word = 4; !reason && word < spvd_inst_words(inst); word++)
            reason = why_variable_not_followed(g, inst[word]);
        return reason;
    }
    if (!spvd_inst_result(inst))
        return op == SpvOpCopyMemory ? why_variable_not_followed(g, inst[2]) : NULL;
    const struct spvd_local_variable *shared = spvd_shared_accessed(g->analysis, inst);
    if (shared) {
        reason = spvd_why_no_poison(g->analysis, shared);
        return reason || spvd_points_to_poison(g->analysis, inst[3]) ? reason
                                                                     : SPVD_ONLY_SHARED_WORDS;
    }
    if (op == SpvOpLoad && spvd_kind_of(g->module, inst[3]) == SPVD_KIND_PUSH)
        return is_among_push_words(g, inst)
                   ? NULL
                   : "only small reads of the first 256 bytes of push constants are followed";
    return op == SpvOpLoad || spvd_op_info(op)->flags & (SPVD_OP_COOPERATIVE | SPVD_OP_ATOMIC)
               ? why_variable_not_followed(g, spvd_inst_word(inst, 3))
               : NULL;
}

static bool is_filled(struct spvd_guard *g, const uint32_t *inst)
{
    struct shared_variables *shared = spvd_check_state(g, SPVD_CHECK_UNINIT, sizeof(*shared));
    return spvd_is_poisoned(g->analysis, inst) &&
           spvd_map_get(&shared->seen, spvd_shared_accessed(g->analysis, inst)->id);
}

static void before_access(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_tracer *t = spvd_tracer_of(g, SPVD_CHECK_UNINIT);
    const char *reason = why_not_followed(g, inst);
    if (reason)
        spvd_sites_decline_once(g->sites, spvd_site_of(g, inst, SPVD_CHECK_UNINIT), reason);
    else if (t && !spvd_inst_result(inst) && is_filled(g, inst))
        spvd_poison_before_write(t, inst);
}

static void after_access(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_tracer *t = spvd_tracer_of(g, SPVD_CHECK_UNINIT);
    if (t && reads_push_constants(g, inst) && spvd_in_slice(t, inst[2])) {
        spvd_cursor_after(g->b, inst);
        read_push_constants(t, inst);
    } else if (t && is_filled(g, inst)) {
        spvd_cursor_after(g->b, inst);
        if (spvd_inst_result(inst))
            read_shared(t, inst);
        if (spvd_op_info(spvd_inst_op(inst))->flags & (SPVD_OP_WRITES | SPVD_OP_ATOMIC))
            spvd_poison_after_write(t, inst);
    }
}

static void fill_shared_memory(struct spvd_guard *g)
{
    struct shared_variables *shared = spvd_check_state(g, SPVD_CHECK_UNINIT, sizeof(*shared));
    if (g->rpo == 0 && shared->filled.count && spvd_is_in_entry(g))
        spvd_poison_fill(spvd_tracer_of(g, SPVD_CHECK_UNINIT), shared->filled.items,
                         shared->filled.count);
}

static void list_inputs_of_load(struct spvd_guard *g, const uint32_t *load)
{
    const struct spvd_demand *demand =
        &spvd_value_demands(g->analysis, SPVD_DEMAND_CONSUMED)[load[2]];
    const struct spvd_local_variable *input = spvd_local_of(g->analysis, load[3]);
    struct spvd_fragment_inputs *inputs = &g->sites->header.inputs;
    uint32_t place = input && input->storage == SpvStorageClassInput
                         ? spvd_fixed_place(g->analysis, load[3])
                         : UINT32_MAX;
    for (uint32_t i = 0; place != UINT32_MAX && i < spvd_scalars_of(g->analysis, load[2]); i++) {
        uint32_t at = demand->maybe >> i & 1
                          ? spvd_interface_place(g->analysis, input->id, place + i)
                          : SPVD_NO_LOCATION;
        if (at >= 32 * SPVD_INPUT_WORDS)
            continue;
        inputs->used[at / 32] |= 1u << at % 32;
        inputs->always_used[at / 32] |=
            (uint32_t)(demand->sure >> i & 1 && demand->chain == spvd_top_chain(g->analysis))
            << at % 32;
    }
}

/* For the shim, which tells the stage before. */
static void list_inputs(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    const struct spvd_entry_point *entry = spvd_lone_entry(g->analysis);
    if (!entry || entry->model != SpvExecutionModelFragment)
        return;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count)
        if (spvd_inst_op(inst) == SpvOpLoad)
            list_inputs_of_load(g, inst);
}

const struct spvd_hooks spvd_uninit_hooks = {
    .classes = SPVD_CLASS_BIT(ACCESS) | SPVD_CLASS_BIT(CALL),
    .instruction = before_access,
    .after_instruction = after_access,
    .block_start = fill_shared_memory,
    .end = list_inputs,
    .tracing =
        &(const struct spvd_tracing){ &spvd_undefined_rules, is_source, .names_use = true,
                                      .finds_unwritten = true,
                                      .unwritten = SPVD_UNWRITTEN_SHADOW(SPVD_MEMORY_LOCAL) },
};
