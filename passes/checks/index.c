/* index: a descriptor beyond its array, never written, or whose resource is gone. */
#include "passes/guard/descriptors.h"

static void check_descriptor(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    if (probe->is_address)
        return;
    if (probe->problem) {
        spvd_probe_decline(probe, SPVD_CHECK_INDEX, probe->problem);
        return;
    }
    probe->site.checks |= SPVD_CHECK_INDEX;
    /* Nothing fits in a descriptor that is not live, so a test of bounds has this one in it. */
    if (probe->runs)
        return;
    spvd_id is_live = probe->runs = spvd_descriptor_is_live(g, probe->descriptor);
    if (!probe->passes)
        probe->passes = is_live;

    /* A quad's derivatives need all four of its invocations, so a bad one samples the fallback. */
    struct spvd_operand fallback = probe->descriptor->fields[SPVD_FIELD_FALLBACK];
    if (spvd_op_info(spvd_inst_op(probe->access->inst))->flags & SPVD_OP_IMPLICIT_LOD &&
        fallback.kind != SPVD_OPERAND_CONSTANT) {
        spvd_id has_fallback =
            spvd_test_k(b, SpvOpINotEqual, spvd_use(g->rt, fallback), SPVD_NO_FALLBACK);
        probe->runs = spvd_test(b, SpvOpLogicalOr, has_fallback, is_live);
        probe->keeps = is_live;
    }
}

const struct spvd_hooks spvd_index_hooks = { .access = check_descriptor };
