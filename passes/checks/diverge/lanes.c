#include "passes/checks/diverge/lanes.h"

#include "passes/analysis/demand.h"
#include "passes/analysis/workgroup.h"
#include "passes/guard/sites.h"

static const char *find_problem(const struct spvd_module *module,
                                const struct spvd_entry_point *entry)
{
    if (!entry)
        return "divergence is checked only for one entry point at a time";
    if (entry->model != SpvExecutionModelFragment && !spvd_has_workgroups(entry))
        return "a device need not have subgroup operations in this stage";
    return module->version < SPVD_SPIRV_VERSION(1, 3) ? "subgroup operations take SPIR-V 1.3"
                                                      : NULL;
}

struct spvd_lanes *spvd_lanes_of(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    struct spvd_lanes *lanes = spvd_check_state(g, SPVD_CHECK_DIVERGE, sizeof(*lanes));
    const struct spvd_entry_point *entry = spvd_lone_entry(g->analysis);
    if (lanes->function || lanes->problem)
        return lanes;
    lanes->problem = find_problem(module, entry);
    if (!entry)
        return lanes;
    lanes->function = entry->function;
    lanes->is_fragment = entry->model == SpvExecutionModelFragment;
    spvd_id first =
        module->blocks.items[spvd_function_of(module, entry->function)->first_block].label;
    lanes->top_chain = spvd_demands_of(g->analysis, SPVD_DEMAND_CONSUMED)[first].chain;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count) {
        lanes->kills |=
            spvd_inst_op(inst) == SpvOpKill || spvd_inst_op(inst) == SpvOpTerminateInvocation;
        lanes->demotes |= spvd_inst_op(inst) == SpvOpDemoteToHelperInvocation;
    }
    return lanes;
}

bool spvd_all_run_here(struct spvd_guard *g)
{
    const struct spvd_block *block = g->cfg->nodes[g->rpo].block;
    return spvd_demands_of(g->analysis, SPVD_DEMAND_CONSUMED)[block->label].chain ==
               spvd_lanes_of(g)->top_chain &&
           !block->terminates;
}

bool spvd_can_ask_lanes(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_lanes *lanes = spvd_lanes_of(g);
    if (lanes->problem && !lanes->has_declined)
        spvd_sites_decline(g->sites, spvd_site_of(g, inst, SPVD_CHECK_DIVERGE), lanes->problem);
    lanes->has_declined = true;
    return !lanes->problem && spvd_writes_records(g);
}

spvd_id spvd_active_lanes(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    spvd_require_capability(b, SpvCapabilityGroupNonUniformBallot);
    return spvd_value(b, SpvOpGroupNonUniformBallot, b->uvec4, spvd_u32(b, SpvScopeSubgroup),
                      spvd_constant(b, SpvOpConstantTrue, b->bool_type));
}

static spvd_id expected_of(struct spvd_guard *g)
{
    struct spvd_lanes *lanes = spvd_lanes_of(g);
    if (!lanes->expected)
        lanes->expected =
            spvd_variable(g->b, SpvStorageClassPrivate, g->b->uvec4, 0, "spvd_expected_lanes");
    return lanes->expected;
}

/* A driver may leave helpers out of a ballot, and so also those that were demoted. Where the shader
 * demotes, the ballot is taken anew before each outermost construct, and one that may demote
 * expects nobody. */
void spvd_lanes_enter_block(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    struct spvd_lanes *lanes = spvd_lanes_of(g);
    const struct spvd_node *node = &g->cfg->nodes[g->rpo];
    if (!lanes->is_needed || b->function->id != lanes->function || g->rpo != lanes->next_top)
        return;
    if (lanes->demotes)
        lanes->next_top = node->merge                  ? node->merge
                          : node->successor_count == 1 ? node->successors[0]
                                                       : 0;
    bool may_demote = lanes->demotes && (node->block->terminates || (node->merge && node->leaves));
    spvd_emit(b, SpvOpStore, expected_of(g),
              may_demote ? spvd_zero(b, b->uvec4) : spvd_active_lanes(g));
}

spvd_id spvd_missing_lanes(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    spvd_id inactive = spvd_value(b, SpvOpNot, b->uvec4, spvd_active_lanes(g));
    return spvd_value(b, SpvOpBitwiseAnd, b->uvec4,
                      spvd_value(b, SpvOpLoad, b->uvec4, expected_of(g)), inactive);
}

spvd_id spvd_bits_from(struct spvd_builder *b, spvd_id ballot, spvd_id lane)
{
    spvd_id word = spvd_math_k(b, SpvOpShiftRightLogical, lane, 5), bits = spvd_u32(b, 0);
    for (uint32_t i = 0; i < 4; i++)
        bits =
            spvd_select(b, spvd_test_k(b, SpvOpIEqual, word, i), spvd_extract(b, ballot, i), bits);
    return spvd_math(b, SpvOpShiftRightLogical, bits, spvd_math_k(b, SpvOpBitwiseAnd, lane, 31));
}
