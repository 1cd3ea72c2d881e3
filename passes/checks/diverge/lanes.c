#include "passes/checks/diverge/lanes.h"

#include "passes/analysis/demand.h"
#include "passes/analysis/subgroups.h"
#include "passes/analysis/workgroup.h"
#include "passes/guard/sites.h"

struct spvd_lanes *spvd_lanes_of(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    struct spvd_lanes *lanes = spvd_check_state(g, SPVD_CHECK_DIVERGE, sizeof(*lanes));
    const struct spvd_entry_point *entry = spvd_lone_entry(g->analysis);
    if (lanes->function || lanes->problem)
        return lanes;
    if (!entry) {
        lanes->problem = "divergence is checked only for one entry point at a time";
        return lanes;
    }
    if (!spvd_may_add_ballots(g->analysis))
        lanes->problem = "subgroup ballots are not known to be available in this stage";
    lanes->has_workgroups = spvd_has_workgroups(entry);
    lanes->function = entry->function;
    lanes->is_fragment = entry->model == SpvExecutionModelFragment;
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
    uint32_t chain = spvd_value_demands(g->analysis, SPVD_DEMAND_CONSUMED)[block->label].chain;
    return chain == spvd_top_chain(g->analysis) && !block->terminates;
}

bool spvd_can_ask_lanes(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_lanes *lanes = spvd_lanes_of(g);
    if (lanes->problem)
        spvd_sites_decline_once(g->sites, spvd_site_of(g, inst, SPVD_CHECK_DIVERGE),
                                lanes->problem);
    return !lanes->problem && spvd_writes_records(g);
}

spvd_id spvd_active_lanes(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    spvd_require_subgroups(b, SpvCapabilityGroupNonUniformBallot);
    return spvd_value(b, SpvOpGroupNonUniformBallot, b->uvec4, spvd_u32(b, SpvScopeSubgroup),
                      spvd_constant(b, SpvOpConstantTrue, b->bool_type));
}

/* Unlike the built-in it needs no room among the inputs, and stays right after a ray was traced. */
spvd_id spvd_own_lane(struct spvd_builder *b)
{
    spvd_id ones = spvd_value(b, SpvOpNot, b->uvec4, spvd_zero(b, b->uvec4));
    spvd_require_subgroups(b, SpvCapabilityGroupNonUniformBallot);
    return spvd_value(b, SpvOpGroupNonUniformBallotBitCount, b->u32, spvd_u32(b, SpvScopeSubgroup),
                      SpvGroupOperationExclusiveScan, ones);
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
