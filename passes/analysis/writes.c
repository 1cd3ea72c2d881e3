#include "passes/analysis/writes.h"

#include <stdlib.h>

static uint64_t key_of(const struct spvd_write *write)
{
    return (uint64_t)write->variable << 32 | write->rpo;
}

static int compare_writes(const void *left, const void *right)
{
    const struct spvd_write *a = left, *b = right;
    if (key_of(a) != key_of(b))
        return key_of(a) < key_of(b) ? -1 : 1;
    return (a->inst > b->inst) - (a->inst < b->inst);
}

struct spvd_writes spvd_writes_of(struct spvd_analysis *analysis, const struct spvd_cfg *cfg)
{
    const struct spvd_module *module = analysis->module;
    if (!analysis->writes)
        analysis->writes = SPVD_NEW(module->context, struct spvd_writes, module->functions.count);
    struct spvd_writes *known = &analysis->writes[cfg->function - module->functions.items];
    if (known->items)
        return *known;
    SPVD_LIST(struct spvd_write) writes = { 0 };
    SPVD_RESERVE(module->context, writes, 1);
    for (uint32_t rpo = 0; rpo < cfg->count; rpo++) {
        const struct spvd_block *block = cfg->nodes[rpo].block;
        SPVD_EACH_INST (module, inst, block->body, block->tail) {
            uint32_t op = spvd_inst_op(inst);
            bool calls = op == SpvOpFunctionCall;
            if (calls)
                *SPVD_APPEND(module->context, writes) = (struct spvd_write){ 0, rpo, inst };
            else if (op != SpvOpStore && op != SpvOpCopyMemory)
                continue;
            for (uint32_t word = calls ? 4 : 1; word < (calls ? spvd_inst_words(inst) : 2);
                 word++) {
                if (spvd_kind_of(module, inst[word]) != SPVD_KIND_LOCAL)
                    continue;
                spvd_id base = spvd_base_of(module, inst[word], NULL);
                *SPVD_APPEND(module->context, writes) = (struct spvd_write){ base, rpo, inst };
                if (spvd_def_op(module, base) != SpvOpVariable)
                    *SPVD_APPEND(module->context, writes) =
                        (struct spvd_write){ SPVD_ANY_VARIABLE, rpo, inst };
            }
        }
    }
    qsort(writes.items, writes.count, sizeof(*writes.items), compare_writes);
    return *known = (struct spvd_writes){ writes.items, writes.count };
}

static uint32_t count_before(struct spvd_writes all, spvd_id variable, uint32_t rpo)
{
    const struct spvd_write bound = { .variable = variable, .rpo = rpo };
    uint32_t low = 0, high = all.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (key_of(&all.items[middle]) < key_of(&bound))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct spvd_writes spvd_writes_to(struct spvd_writes all, spvd_id variable, uint32_t first,
                                  uint32_t end)
{
    uint32_t before = count_before(all, variable, first);
    return (struct spvd_writes){ all.items + before,
                                 count_before(all, variable, MAX(first, end)) - before };
}

/* A parameter may name a global or a caller's variable, but none of the function's own. */
bool spvd_may_alias(const struct spvd_module *module, spvd_id a, spvd_id b)
{
    const uint32_t *left = spvd_def(module, a), *right = spvd_def(module, b);
    if (spvd_inst_op(left) != SpvOpVariable) {
        const uint32_t *other = left;
        left = right;
        right = other;
    }
    if (a == b || spvd_inst_op(left) != SpvOpVariable)
        return true;
    return spvd_inst_op(right) != SpvOpVariable &&
           (spvd_inst_op(right) != SpvOpFunctionParameter || left[3] != SpvStorageClassFunction);
}
