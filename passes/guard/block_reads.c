#include "passes/guard/block_reads.h"

#include "passes/guard/sites.h"
#include "passes/guard/slices.h"

struct spvd_block_reads {
    struct spvd_map reaches; /* by the result of a read: from the block's start to its end */
    bool *relies_on_loads;   /* by function */
};

/* The most bytes from the block's start to the end of a read; 0 if nothing bounds them. */
static uint32_t reach_of(struct spvd_guard *g, const struct spvd_access *access, uint32_t rpo)
{
    const struct spvd_origin *origin = access->origin;
    if (spvd_inst_op(access->inst) != SpvOpLoad || access->problem || access->extent.length ||
        origin->offset < 0)
        return 0;
    uint64_t reach = (uint64_t)origin->offset + access->extent.size;
    for (const struct spvd_step *step = origin->steps; step && reach <= INT32_MAX;
         step = step->outer)
        if (step->index)
            reach += (uint64_t)spvd_range_at(g->analysis, g->cfg, step->index, rpo).most *
                     (uint64_t)step->stride;
    return reach <= INT32_MAX ? (uint32_t)reach : 0;
}

static bool is_into(const struct spvd_access *access, spvd_id block)
{
    return access->origin->kind == SPVD_ORIGIN_DYNAMIC && access->origin->root == block;
}

/* The only block that returns; or the first, which every call runs too. */
static uint32_t last_block_of_every_call(const struct spvd_cfg *cfg)
{
    uint32_t last = 0, returns = 0;
    for (uint32_t rpo = 0; rpo < cfg->count; rpo++) {
        if (spvd_inst_op(spvd_terminator_at(cfg, rpo)) == SpvOpReturnValue) {
            last = rpo;
            returns++;
        }
    }
    return returns == 1 ? last : 0;
}

/* A load that robust access would excuse has to be guarded before reads can rely on it. That must
 * not make a fault of a block beyond the range which the function never reads. */
static bool may_guard_loads(struct spvd_guard *g, spvd_id block)
{
    const uint32_t robust = SPVD_ROBUST_STORAGE_BUFFERS | SPVD_ROBUST_COOPERATIVE_MATRICES;
    if ((g->request->robustness & robust) != robust)
        return true;
    uint32_t last = last_block_of_every_call(g->cfg);
    for (uint32_t rpo = 0; rpo <= last; rpo++) {
        const struct spvd_block *code = g->cfg->nodes[rpo].block;
        if (!spvd_dominates(g->cfg, rpo, last))
            continue;
        SPVD_EACH_INST (g->module, inst, code->body, code->tail) {
            struct spvd_access accesses[SPVD_MAX_ACCESSES];
            if (spvd_accesses_of(g->analysis, inst, accesses) && is_into(accesses, block))
                return true;
        }
    }
    return false;
}

static void note_reach(struct spvd_guard *g, const uint32_t *read, uint32_t reach)
{
    if (!g->block_reads) {
        g->block_reads = SPVD_NEW(g->context, struct spvd_block_reads, 1);
        g->block_reads->relies_on_loads = SPVD_NEW(g->context, bool, g->module->functions.count);
    }
    *spvd_map_at(g->context, &g->block_reads->reaches, read[2]) = reach;
    g->block_reads->relies_on_loads[g->b->function - g->module->functions.items] = true;
}

bool spvd_block_needs_guards(struct spvd_guard *g, spvd_id block)
{
    if (!spvd_blocks_are_measured(g->analysis, g->b->function) || !may_guard_loads(g, block))
        return true;
    const struct spvd_extent extent = spvd_decoded_block(g->analysis, g->b->function->id);
    bool needs_guards = false;
    for (uint32_t rpo = 0; rpo < g->cfg->count; rpo++) {
        const struct spvd_block *code = g->cfg->nodes[rpo].block;
        SPVD_EACH_INST (g->module, inst, code->body, code->tail) {
            struct spvd_access accesses[SPVD_MAX_ACCESSES];
            for (uint32_t i = spvd_accesses_of(g->analysis, inst, accesses); i-- > 0;) {
                if (!is_into(&accesses[i], block))
                    continue;
                uint32_t reach = reach_of(g, &accesses[i], rpo);
                if (reach && (reach <= extent.size || extent.length))
                    note_reach(g, inst, reach);
                needs_guards |= !reach || reach > extent.size;
            }
        }
    }
    return needs_guards;
}

static uint32_t noted_reach(const struct spvd_guard *g, const uint32_t *inst)
{
    return g->block_reads && spvd_inst_op(inst) == SpvOpLoad
               ? spvd_map_get(&g->block_reads->reaches, inst[2])
               : 0;
}

bool spvd_list_covered_read(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t reach = noted_reach(g, inst);
    if (!reach || reach > spvd_decoded_block(g->analysis, g->b->function->id).size)
        return false;
    if (spvd_is_left_out(g->analysis, inst))
        return true;
    struct spvd_site site = spvd_site_of(g, inst, spvd_checks_with(g, SPVD_NEEDS_DESCRIPTORS));
    site.access = SPVD_ACCESS_READ;
    spvd_site_add(g, &site);
    return true;
}

bool spvd_covers_reads(const struct spvd_guard *g, const uint32_t *inst)
{
    spvd_id decoders[SPVD_MAX_CALLEES];
    if (!g->block_reads || spvd_inst_op(inst) != SPVD_OP_MATRIX_LOAD_TENSOR)
        return false;
    for (uint32_t i = spvd_callees_of(inst, decoders); i-- > 0;)
        if (g->block_reads->relies_on_loads[spvd_function_index(g->module, decoders[i])])
            return true;
    return false;
}

/* The condition is made of constants, so a driver drops the guard where the block is large enough.
 */
static void waive_where_block_holds_read(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    uint32_t reach = noted_reach(g, probe->access->inst);
    if (!reach || !probe->passes || probe->runs != probe->passes)
        return;
    spvd_id size = spvd_element_bytes(b, spvd_decoded_block(g->analysis, b->function->id));
    spvd_id holds = spvd_test_k(b, SpvOpUGreaterThanEqual, size, reach);
    probe->runs = probe->passes = spvd_test(b, SpvOpLogicalOr, holds, probe->passes);
}

const struct spvd_hooks spvd_block_read_hooks = { .access = waive_where_block_holds_read };
