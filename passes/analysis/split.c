#include "passes/analysis/split.h"

static bool is_same_step(const struct spvd_step *a, const struct spvd_step *b)
{
    return a->index == b->index && a->container == b->container &&
           (a->index || a->value == b->value);
}

/* Finds the steps at which two paths part. False if either has a run-time index from there. */
static bool find_fork(const struct spvd_origin *first, const struct spvd_origin *second,
                      const struct spvd_step *fork[2])
{
    const struct spvd_step *a = first->steps, *b = second->steps;
    uint32_t a_count = first->step_count, b_count = second->step_count;
    bool is_constant = true, forks = false;
    for (; a_count > b_count; a_count--, a = a->outer)
        is_constant &= !a->index;
    for (; b_count > a_count; b_count--, b = b->outer)
        is_constant &= !b->index;
    for (; a && b; a = a->outer, b = b->outer) {
        is_constant &= !a->index && !b->index;
        if (is_same_step(a, b))
            continue;
        forks = is_constant;
        fork[0] = a;
        fork[1] = b;
    }
    return forks;
}

/* Nothing lies between the members' accesses but their pointers and the parts of their value. */
static bool are_adjacent(const uint32_t *before, const uint32_t *next)
{
    for (const uint32_t *inst = before + spvd_inst_words(before); inst < next;
         inst += spvd_inst_words(inst)) {
        uint32_t op = spvd_inst_op(inst);
        if (op != SpvOpAccessChain && op != SpvOpInBoundsAccessChain &&
            op != SpvOpCompositeExtract && op != SpvOpCompositeConstruct && op != SpvOpSelect &&
            op != SpvOpINotEqual)
            return false;
    }
    return true;
}

bool spvd_continues_split(const struct spvd_module *module, const struct spvd_access *before,
                          const struct spvd_access *next, bool share_line)
{
    const struct spvd_origin *a = before->origin, *b = next->origin;
    uint32_t op = spvd_inst_op(next->inst);
    const struct spvd_step *fork[2] = { NULL, NULL };
    if ((op != SpvOpLoad && op != SpvOpStore) || before->inst > next->inst ||
        op != spvd_inst_op(before->inst) || a->root != b->root || a->resource != b->resource ||
        a->index != b->index || before->problem || next->problem || !find_fork(a, b, fork) ||
        fork[0]->value >= fork[1]->value)
        return false;
    spvd_id whole = fork[0]->container;
    uint32_t whole_op = spvd_def_op(module, whole);
    if (whole != fork[1]->container ||
        (whole_op != SpvOpTypeStruct && whole_op != SpvOpTypeArray) ||
        spvd_info(module, whole)->flags & (SPVD_ID_BLOCK | SPVD_ID_BUFFER_BLOCK))
        return false;
    /* The members' chains go on from one pointer to the whole. An optimiser joins the chains of
     * stores again, and then only the line tells them from the author's own. */
    bool share_pointer = fork[0]->outer && fork[0]->outer == fork[1]->outer;
    return (share_pointer || (op == SpvOpStore && share_line)) &&
           are_adjacent(before->inst, next->inst);
}
