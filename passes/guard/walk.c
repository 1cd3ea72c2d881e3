#include "passes/guard/walk.h"

#include "passes/guard/block_reads.h"
#include "passes/guard/countdowns.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/entry.h"
#include "passes/guard/fast_loops.h"
#include "passes/guard/fast_reads.h"
#include "passes/guard/faults.h"
#include "passes/guard/groups.h"
#include "passes/guard/halves.h"
#include "passes/guard/hangs.h"
#include "passes/guard/lookups.h"
#include "passes/guard/repeats.h"
#include "passes/guard/rewrite.h"
#include "passes/guard/rolled_loops.h"
#include "passes/guard/shadows.h"
#include "passes/guard/tensors.h"
#include "passes/runtime/memory.h"
#include "passes/runtime/push.h"

static bool has_shadow(enum spvd_kind kind)
{
    return kind == SPVD_KIND_TENSOR || spvd_kind_has_descriptor(kind);
}

static void visit_chain(struct spvd_guard *g, const uint32_t *chain)
{
    enum spvd_kind kind = spvd_kind_of(g->module, chain[2]);
    if (kind == SPVD_KIND_PUSH && g->rt->push)
        spvd_push_rewrite(g->rt, chain, spvd_chain_base_word(chain));
    if (!spvd_kind_has_descriptor(kind) || !spvd_checks_with(g, SPVD_NEEDS_DESCRIPTORS))
        return;
    const struct spvd_origin *origin = spvd_origin_of(g->analysis, chain[2], chain);
    if (origin->descriptor == SPVD_DESCRIPTOR_NAME(chain[2], SPVD_PART_MAIN) && origin->index &&
        origin->kind != SPVD_ORIGIN_UNKNOWN)
        spvd_descriptor_index(g, chain, origin);
}

static void visit_forward(struct spvd_guard *g, const uint32_t *inst)
{
    enum spvd_kind kind = spvd_kind_of(g->module, inst[1]);
    if (spvd_inst_op(inst) == SpvOpSelect && has_shadow(kind))
        spvd_shadows_follow(g, inst);
    else if (kind == SPVD_KIND_TENSOR)
        spvd_tensor_follow(g, inst);
    else if (kind == SPVD_KIND_PUSH)
        spvd_push_rewrite(g->rt, inst, 3);
    else if (kind == SPVD_KIND_HANDLE)
        spvd_keep_handles_near(g, inst);
}

static void visit_call(struct spvd_guard *g, const uint32_t *inst)
{
    spvd_repeats_follow_call(g, inst);
    spvd_hangs_follow_call(g, inst);
    spvd_rolled_loops_follow_call(g, inst);
    spvd_shadows_follow(g, inst);
}

static void visit_access(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpLoad || op == SpvOpStore) {
        enum spvd_kind kind = spvd_kind_of(g->module, inst[op == SpvOpLoad ? 3 : 1]);
        if (kind == SPVD_KIND_INDIRECT)
            spvd_shadows_follow(g, inst);
        if (kind == SPVD_KIND_ADDRESS && spvd_list_covered_read(g, inst))
            return;
        if (kind < SPVD_KIND_ADDRESS && kind != SPVD_KIND_UNDEFINED && !spvd_is_to_change(g) &&
            !spvd_reads_wide_push(g->rt, inst) &&
            !(op == SpvOpStore && spvd_is_widened_half(g, inst[2])))
            return;
    } else if (op == SPVD_OP_MATRIX_LOAD_TENSOR) {
        visit_call(g, inst);
    }
    spvd_guard_instruction(g, inst);
}

static void decline_unknown_call(struct spvd_guard *g, const uint32_t *inst)
{
    for (uint32_t word = 1; word < spvd_inst_words(inst); word++)
        if (spvd_function_of(g->module, inst[word]) &&
            !g->calls->reached[spvd_function_index(g->module, inst[word])]) {
            struct spvd_site site = spvd_site_of(g, inst, g->sites->header.checks);
            spvd_sites_decline(g->sites, site,
                               "an instruction that this build does not know calls a function");
        }
}

static void call_hooks(struct spvd_guard *g, const uint32_t *inst, enum spvd_op_class op_class)
{
    if (g->hooked_classes >> op_class & 1)
        for (uint32_t i = 0; i < g->checker_count; i++)
            if (g->checkers[i].hooks->instruction && g->checkers[i].hooks->classes >> op_class & 1)
                g->checkers[i].hooks->instruction(g, inst);
}

static void visit(struct spvd_guard *g, const uint32_t *inst, enum spvd_op_class op_class)
{
    if ((op_class == SPVD_CLASS_LINE || op_class == SPVD_CLASS_EXTENDED) &&
        spvd_follow_debug_info(g->b, inst))
        return;
    call_hooks(g, inst, op_class);

    switch (op_class) {
    case SPVD_CLASS_CHAIN:
        visit_chain(g, inst);
        break;
    case SPVD_CLASS_FORWARD:
        visit_forward(g, inst);
        break;
    case SPVD_CLASS_ACCESS:
        visit_access(g, inst);
        break;
    case SPVD_CLASS_CALL:
        visit_call(g, inst);
        break;
    case SPVD_CLASS_TERMINATE:
        spvd_cursor_before(g->b, inst);
        spvd_call_finish(g);
        break;
    case SPVD_CLASS_TENSOR:
        if (spvd_kind_of(g->module, inst[1]) == SPVD_KIND_TENSOR)
            spvd_tensor_follow(g, inst);
        break;
    case SPVD_CLASS_UNKNOWN:
        decline_unknown_call(g, inst);
        spvd_guard_instruction(g, inst);
        break;
    default:
        if (op_class == SPVD_CLASS_EXTENDED || spvd_is_to_change(g))
            spvd_guard_instruction(g, inst);
    }
}

static void end_block(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const uint32_t *terminator = g->module->words + b->block->terminator;
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i].hooks->block_end)
            g->checkers[i].hooks->block_end(g);
    spvd_shadows_leave_block(g);
    if (!spvd_add_fast_loop(g))
        spvd_look_up_before_loop(g);
    spvd_faults_leave_block(g);
    if (spvd_op_ends_shader(spvd_inst_op(terminator))) {
        spvd_cursor_before(b, terminator);
        spvd_call_finish(g);
    } else if (spvd_is_in_unwrapped(g->rt) && spvd_inst_op(terminator) == SpvOpReturn) {
        spvd_cursor_before(b, terminator);
        spvd_faults_leave_function(g);
        spvd_emit_finish(g);
    }
    spvd_block_leave(b);
}

static void walk_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    const uint32_t quiet = SPVD_CLASS_BIT(OTHER) | SPVD_CLASS_BIT(ARITHMETIC) |
                           SPVD_CLASS_BIT(TYPE) | SPVD_CLASS_BIT(CONSTANT);
    enum spvd_op_class op_class = spvd_op_info(spvd_inst_op(inst))->op_class;
    if ((~quiet | g->hooked_classes) >> op_class & 1)
        visit(g, inst, op_class);
    spvd_disguise_limit(g, inst);
    if (spvd_inst_op(inst) == SpvOpFConvert && spvd_is_widened_half(g, inst[3]))
        spvd_half_convert(g, inst);
    for (uint32_t i = g->hooked_classes >> op_class & 1 ? g->checker_count : 0; i-- > 0;)
        if (g->checkers[i].hooks->after_instruction &&
            g->checkers[i].hooks->classes >> op_class & 1)
            g->checkers[i].hooks->after_instruction(g, inst);
}

/* First what the reads need, and then the reads. The cursor ends before the first. */
static void walk_run(struct spvd_guard *g, const struct spvd_read_run *run)
{
    struct spvd_builder *b = g->b;
    const struct spvd_run_inst *end = run->insts + run->count;
    spvd_cursor_before(b, run->insts->inst);
    for (const struct spvd_run_inst *each = run->insts; each < end; each++) {
        if (each->role < SPVD_RUN_MOVES)
            continue;
        b->line = each->line;
        spvd_cursor_jump(b, each->inst);
        if (each->role == SPVD_RUN_MOVES) {
            walk_instruction(g, each->inst);
            spvd_cursor_after(b, each->inst);
        } else {
            call_hooks(g, each->inst, SPVD_CLASS_ACCESS);
        }
    }
    b->line = run->insts->line;
    spvd_fast_reads_emit(g);
    spvd_cursor_jump(b, run->insts->inst);
}

static void walk_block(struct spvd_guard *g)
{
    const struct spvd_block *block = g->cfg->nodes[g->rpo].block;
    uint32_t first_word = g->b->code.count;
    spvd_block_enter(g->b, block);
    if (g->rpo == 0)
        spvd_shadows_enter_function(g);
    else if (g->b->function->flags & SPVD_FUNCTION_HAS_RESOURCE_PHI)
        spvd_shadows_enter_block(g);
    spvd_faults_enter_block(g);
    bool may_hang = spvd_hangs_enter_block(g);
    if (!may_hang)
        spvd_repeats_enter_block(g);
    for (uint32_t i = 0; i < g->checker_count; i++) {
        if (may_hang && g->checkers[i].hooks->before_hang)
            g->checkers[i].hooks->before_hang(g);
        if (g->checkers[i].hooks->block_start)
            g->checkers[i].hooks->block_start(g);
    }

    SPVD_EACH_INST (g->module, inst, block->body, block->tail) {
        const struct spvd_read_run *run;
        if (spvd_inst_op(inst) == SpvOpLoad && !spvd_ran_early(g, inst) &&
            (run = spvd_fast_reads_find(g, inst)))
            walk_run(g, run);
        if (spvd_ran_early(g, inst))
            spvd_drop(g->b, inst);
        else
            walk_instruction(g, inst);
    }
    end_block(g);
    spvd_resume_fast_loop(g, first_word);
}

static void walk_function(struct spvd_guard *g, const struct spvd_function *function,
                          bool runs_once)
{
    g->cfg = spvd_cfg_of(g->analysis, function);
    g->row = (struct spvd_site){ .function = spvd_sites_string(
                                     g->sites, spvd_name_of(g->module, function->id)) };
    g->row_line = NULL;
    g->seldom_runs_until = 0;
    g->function_runs_once = runs_once;
    if (spvd_needs_no_wrapper(g, function))
        g->rt->unwrapped = function;
    spvd_function_enter(g->b, function);
    for (g->rpo = 0; g->rpo < g->cfg->count; g->rpo++) {
        g->runs_once = runs_once && !g->cfg->nodes[g->rpo].loop;
        walk_block(g);
    }
    spvd_faults_leave_function(g);
    spvd_rolled_loops_leave_function(g);
    spvd_function_leave(g->b);
}

static void walk_module(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    const bool *runs_once = spvd_calls_run_once(module, g->calls);
    spvd_memory_create(g->rt);
    spvd_descriptors_create(g);
    spvd_faults_create(g);
    if (g->request->root_kind == SPVD_ROOT_PUSH_CONSTANT)
        spvd_push_create(g->rt);
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i].hooks->start)
            g->checkers[i].hooks->start(g);
    for (uint32_t i = 0; i < g->calls->order_count; i++) {
        uint32_t index = g->calls->order[i];
        if (g->calls->reached[index])
            walk_function(g, &module->functions.items[index], runs_once[index]);
    }
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i].hooks->end)
            g->checkers[i].hooks->end(g);
}

struct spvd_builder *spvd_guard_run(struct spvd_analysis *analysis, struct spvd_sites *sites,
                                    const struct spvd_checker *checkers, uint32_t checker_count)
{
    struct spvd_checker all[SPVD_MAX_CHECKS + 1];
    memcpy(all, checkers, checker_count * sizeof(*all));
    all[checker_count] = (struct spvd_checker){ .hooks = &spvd_block_read_hooks };
    struct spvd_guard guard = {
        .context = analysis->module->context,
        .request = analysis->request,
        .module = analysis->module,
        .b = spvd_builder_create(analysis->module),
        .analysis = analysis,
        .resources = spvd_resources_of(analysis),
        .calls = spvd_calls_of(analysis),
        .sites = sites,
        .checkers = all,
        .checker_count = checker_count + 1,
    };
    struct spvd_guard *g = &guard;
    g->rt = &(struct spvd_runtime){ g->context, g->module, g->b, analysis, sites, .user = g };
    for (uint32_t i = 0; i < checker_count; i++) {
        sites->header.checks |= checkers[i].bit;
        g->hooked_classes |= checkers[i].hooks->classes;
        for (uint32_t needs = checkers[i].needs; needs; needs &= needs - 1)
            g->checks_by_need[__builtin_ctz(needs)] |= checkers[i].bit;
    }
    walk_module(g);
    spvd_sites_update_resources(sites, g->resources);
    if (sites->checked.count == 0)
        return NULL;
    for (uint32_t i = 0; i < checker_count; i++)
        if (checkers[i].hooks->tidy)
            checkers[i].hooks->tidy(g);
    spvd_entries_complete(g);
    return g->b;
}
