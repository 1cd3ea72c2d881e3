#include "passes/analysis/demand.h"

#include "passes/analysis/calls.h"
#include "passes/analysis/cfg.h"
#include "passes/analysis/locations.h"

struct finder {
    struct spvd_analysis *analysis;
    const struct spvd_module *module;
    enum spvd_demand_kind kind;
    struct spvd_demand *demands;
    uint32_t chain;      /* of the block that is being read */
    bool counts_staying; /* a value that only stays is taken for used */
    SPVD_LIST(const uint32_t *) insts;
};

static struct spvd_demand *demand_of(struct finder *f, spvd_id id)
{
    return &f->demands[id < f->module->bound ? id : 0];
}

static void demand(struct finder *f, spvd_id value, uint64_t scalars, bool is_sure)
{
    struct spvd_demand *own = demand_of(f, value);
    own->maybe |= scalars;
    own->sure |= is_sure && own->chain == f->chain ? scalars : 0;
}

static void visit_use(void *user, const uint32_t *inst, struct spvd_value_use use)
{
    (void)inst;
    struct finder *f = user;
    if (use.kind != SPVD_USE_CONVERTED &&
        ((use.kind < SPVD_USE_OUTPUT && use.kind != SPVD_USE_SENT) || f->kind == SPVD_DEMAND_KEPT))
        demand(f, use.value, spvd_first_bits(use.count), true);
}

static bool is_sum(const struct spvd_module *module, const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpFAdd || spvd_inst_op(inst) == SpvOpIAdd ||
           (spvd_is_glsl(module, inst) && inst[4] == GLSLstd450Fma);
}

/* Whether a value is the sum of something and what the phi or the pointer held before. */
static bool adds_to(struct finder *f, spvd_id value, spvd_id holder)
{
    const uint32_t *sum = spvd_def(f->module, value);
    struct spvd_inputs inputs = spvd_inputs_of(f->analysis, sum);
    for (uint32_t word = inputs.first; is_sum(f->module, sum) && word < inputs.end; word++) {
        const uint32_t *load = spvd_def(f->module, sum[word]);
        if (sum[word] == holder || (spvd_inst_op(load) == SpvOpLoad && load[3] == holder &&
                                    !spvd_forwarded_to(f->analysis, load).value))
            return true;
    }
    return false;
}

static void visit_store(struct finder *f, const uint32_t *store)
{
    const struct spvd_local_variable *local = spvd_local_of(f->analysis, store[1]);
    if (!spvd_is_followed(local))
        return;
    bool is_output = local->storage == SpvStorageClassOutput;
    uint32_t place = spvd_fixed_place(f->analysis, store[1]);
    if (f->kind == SPVD_DEMAND_KEPT) {
        bool stays = is_output || spvd_origin_of(f->analysis, store[1], store)->run_time_steps ||
                     adds_to(f, store[2], store[1]);
        demand(f, store[2], stays && f->counts_staying ? UINT64_MAX : 0, true);
    } else if (place < 64 && !spvd_is_overwritten(f->analysis, store)) {
        demand(f, store[2], is_output ? UINT64_MAX : demand_of(f, local->id)->maybe >> place,
               false);
        if (is_output && local->write_count == 1 && place == 0 &&
            spvd_interface_place(f->analysis, local->id, 0) == 0)
            demand(f, store[2], 1, true);
    }
}

/* An AND, an OR or an integer's product may mask one operand with the other. */
static bool may_mask(uint32_t op)
{
    return op == SpvOpBitwiseAnd || op == SpvOpBitwiseOr || op == SpvOpLogicalAnd ||
           op == SpvOpLogicalOr || op == SpvOpIMul;
}

/* A value is as surely used as its phi if its own chain has no way to go but there. */
static void demand_phi_inputs(struct finder *f, const uint32_t *phi, uint64_t scalar, bool is_sure)
{
    for (uint32_t word = 3; word + 1 < spvd_inst_words(phi); word += 2) {
        const struct spvd_demand *from = demand_of(f, phi[word + 1]);
        struct spvd_demand *input = demand_of(f, phi[word]);
        input->maybe |= scalar;
        input->sure |= is_sure && from->has_one_way_on && from->chain == input->chain ? scalar : 0;
    }
}

static void visit_value(struct finder *f, const uint32_t *inst)
{
    struct spvd_analysis *analysis = f->analysis;
    struct spvd_demand own = *demand_of(f, inst[2]);
    struct spvd_inputs inputs = spvd_inputs_of(analysis, inst);
    enum spvd_flow flow = spvd_flow_of(analysis, inst);
    uint32_t op = spvd_inst_op(inst);
    for (uint32_t i = 0; i < spvd_scalars_of(analysis, inst[2]); i++) {
        bool is_sure = own.sure >> i & 1;
        if (!(own.maybe >> i & 1))
            continue;
        if (spvd_is_move(analysis, inst)) {
            struct spvd_scalar_name from = spvd_came_from(analysis, inst, i);
            demand(f, from.value, 1ull << from.index, is_sure);
            continue;
        }
        if (op == SpvOpLoad && spvd_is_followed(spvd_local_of(analysis, inst[3])) &&
            spvd_fixed_place(analysis, inst[3]) < 64)
            demand(f, spvd_local_of(analysis, inst[3])->id,
                   1ull << i << spvd_fixed_place(analysis, inst[3]), false);
        if (op == SpvOpPhi)
            demand_phi_inputs(f, inst, 1ull << i, is_sure && !f->counts_staying);
        for (uint32_t word = inputs.first; word < inputs.end; word++)
            demand(f, inst[word], spvd_depends_on(analysis, inst, word, i),
                   is_sure && (flow == SPVD_FLOW_COMPUTE
                                   ? !may_mask(op) ||
                                         spvd_is_constant(f->module, spvd_inst_word(inst, 7 - word))
                                   : flow == SPVD_FLOW_SELECT && word == 3));
    }
}

static uint32_t number_chains(struct finder *f, const struct spvd_cfg *cfg, uint32_t count)
{
    for (uint32_t rpo = 0; rpo < cfg->count; rpo++) {
        const struct spvd_node *node = &cfg->nodes[rpo];
        struct spvd_demand *own = demand_of(f, node->block->label);
        uint32_t outer = own->chain ? own->chain : ++count, next = node->merge;
        own->chain = node->is_loop ? ++count : outer;
        own->has_one_way_on = node->successor_count == 1 && !node->block->terminates;
        if (own->has_one_way_on && node->successors[0] > rpo &&
            cfg->nodes[node->successors[0]].predecessors == 1)
            demand_of(f, cfg->nodes[node->successors[0]].block->label)->chain = own->chain;
        if (next && node->is_closed && !node->leaves && !node->block->terminates)
            demand_of(f, cfg->nodes[next].block->label)->chain = outer;
        SPVD_EACH_INST (f->module, inst, node->block->start, node->block->end) {
            demand_of(f, spvd_inst_result(inst))->chain = own->chain;
            *SPVD_APPEND(f->module->context, f->insts) = inst;
        }
        /* The walk backwards meets the label first. */
        *SPVD_APPEND(f->module->context, f->insts) = f->module->words + node->block->start;
    }
    return count;
}

static void keep_running_sums(struct finder *f)
{
    for (uint32_t i = 0; i < f->insts.count; i++) {
        const uint32_t *phi = f->insts.items[i];
        for (uint32_t word = 3; spvd_inst_op(phi) == SpvOpPhi && word < spvd_inst_words(phi);
             word += 2)
            if (adds_to(f, phi[word], phi[2]))
                demand_of(f, phi[word])->maybe = demand_of(f, phi[word])->sure = UINT64_MAX;
    }
}

static void walk_backwards(struct finder *f)
{
    for (uint32_t i = f->insts.count; i-- > 0;) {
        const uint32_t *inst = f->insts.items[i];
        uint32_t op = spvd_inst_op(inst);
        spvd_each_use(f->analysis, inst, visit_use, f);
        if (op == SpvOpLabel)
            f->chain = demand_of(f, inst[1])->chain;
        else if (op == SpvOpStore)
            visit_store(f, inst);
        else if (spvd_op_info(op)->result_at == 2)
            visit_value(f, inst);
    }
}

const struct spvd_demand *spvd_value_demands(struct spvd_analysis *analysis,
                                             enum spvd_demand_kind kind)
{
    const struct spvd_module *module = analysis->module;
    if (analysis->demands[kind])
        return analysis->demands[kind];
    const struct spvd_calls *calls = spvd_calls_of(analysis);
    struct finder f = { analysis, module, kind,
                        .demands = SPVD_NEW(module->context, struct spvd_demand, module->bound) };
    for (uint32_t i = 0, chains = 0; i < calls->order_count; i++)
        if (calls->reached[calls->order[i]])
            chains = number_chains(
                &f, spvd_cfg_of(analysis, &module->functions.items[calls->order[i]]), chains);
    walk_backwards(&f);
    if (kind == SPVD_DEMAND_KEPT) {
        /* Now for what the next round of a loop uses, which spares a check the shadows. */
        walk_backwards(&f);
        /* Last, and across no phi: a loop may fetch ahead for a sum that it then drops. */
        f.counts_staying = true;
        keep_running_sums(&f);
        walk_backwards(&f);
    }
    return analysis->demands[kind] = f.demands;
}

uint32_t spvd_top_chain(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_entry_point *entry = spvd_lone_entry(analysis);
    if (!entry)
        return 0;
    spvd_id first =
        module->blocks.items[spvd_function_of(module, entry->function)->first_block].label;
    return spvd_value_demands(analysis, SPVD_DEMAND_CONSUMED)[first].chain;
}
