/* Values that the whole invocation shares, and functions that are added on demand. */
#include "passes/guard/guard.h"

void spvd_share_begin(struct spvd_guard *g, struct spvd_shared *shared)
{
    shared->resume = g->b->out;
    g->b->out = &g->prologue;
}

void spvd_share_end(struct spvd_guard *g, struct spvd_shared *shared, spvd_id type,
                    const char *name, spvd_id value)
{
    shared->type = type;
    shared->name = name;
    shared->value = value;
    g->b->out = shared->resume;
}

spvd_id spvd_shared_value(struct spvd_guard *g, struct spvd_shared *shared)
{
    struct spvd_builder *b = g->b;
    if (b->out == &g->prologue || spvd_is_in_unwrapped(g))
        return shared->value;
    if (shared->loaded_in == b->body_number)
        return shared->loaded;
    if (!shared->variable) {
        shared->variable = spvd_variable(b, SpvStorageClassPrivate, shared->type, 0, shared->name);
        spvd_put(b, &g->prologue, SpvOpStore, SPVD_WORDS(shared->variable, shared->value));
    }
    shared->loaded_in = b->body_number;
    shared->loaded = spvd_put_value(b, &b->hoisted, SpvOpLoad, shared->type, &shared->variable, 1);
    return shared->loaded;
}

struct spvd_operand spvd_operand_of(struct spvd_guard *g, spvd_id id, const char *name)
{
    if (g->b->out != &g->prologue)
        return spvd_run_time(id);
    struct spvd_shared *shared = SPVD_NEW(g->context, struct spvd_shared, 1);
    *shared = (struct spvd_shared){ .type = g->b->u32, .value = id, .name = name };
    return (struct spvd_operand){ .kind = SPVD_OPERAND_SHARED, .shared = shared };
}

struct spvd_operand spvd_index_literal(int64_t value)
{
    return spvd_literal(value < INT32_MIN ? (uint32_t)INT32_MIN : (uint32_t)MIN(value, UINT32_MAX));
}

struct spvd_operand spvd_index_operand(struct spvd_guard *g, spvd_id index)
{
    int64_t value = 0;
    if (!index || spvd_constant_value(g->module, index, &value))
        return spvd_index_literal(value);
    return spvd_operand_of(g, spvd_index_value(g->b, index), "spvd_index");
}

spvd_id spvd_helper(struct spvd_guard *g, spvd_helper_builder *build, uint32_t argument)
{
    /* Builders lie within a few gigabytes of each other, so their low bits tell them apart. */
    uint64_t key = (uint64_t)(uintptr_t)build << 32 | (argument + 1);
    uint32_t *id = spvd_map_at(g->context, &g->helper_ids, key);
    if (!*id) {
        *id = spvd_new_id(g->b);
        *SPVD_APPEND(g->context, g->helpers) = (struct spvd_helper){ build, argument, *id };
    }
    return *id;
}

void spvd_helpers_build(struct spvd_guard *g)
{
    for (uint32_t i = 0; i < g->helpers.count; i++) {
        struct spvd_helper helper = g->helpers.items[i];
        helper.build(g, helper.id, helper.argument);
    }
    g->helpers.count = 0;
}
