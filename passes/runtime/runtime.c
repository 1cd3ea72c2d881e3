#include "passes/runtime/runtime.h"

void spvd_share_begin(struct spvd_runtime *rt, struct spvd_shared *shared)
{
    shared->resume = rt->b->out;
    rt->b->out = &rt->prologue;
}

void spvd_share_end(struct spvd_runtime *rt, struct spvd_shared *shared, spvd_id type,
                    const char *name, spvd_id value)
{
    shared->type = type;
    shared->name = name;
    shared->value = value;
    rt->b->out = shared->resume;
}

spvd_id spvd_shared_value(struct spvd_runtime *rt, struct spvd_shared *shared)
{
    struct spvd_builder *b = rt->b;
    if (b->out == &rt->prologue || spvd_is_in_unwrapped(rt))
        return shared->value;
    if (shared->loaded_in == b->body_number)
        return shared->loaded;
    if (!shared->variable) {
        shared->variable = spvd_variable(b, SpvStorageClassPrivate, shared->type, 0, shared->name);
        spvd_put(b, &rt->prologue, SpvOpStore, SPVD_WORDS(shared->variable, shared->value));
    }
    shared->loaded_in = b->body_number;
    shared->loaded = spvd_put_value(b, &b->hoisted, SpvOpLoad, shared->type, &shared->variable, 1);
    return shared->loaded;
}

struct spvd_operand spvd_operand_of(struct spvd_runtime *rt, spvd_id id, const char *name)
{
    if (rt->b->out != &rt->prologue)
        return spvd_run_time(id);
    struct spvd_shared *shared = SPVD_NEW(rt->context, struct spvd_shared, 1);
    *shared = (struct spvd_shared){ .type = rt->b->u32, .value = id, .name = name };
    return (struct spvd_operand){ .kind = SPVD_OPERAND_SHARED, .shared = shared };
}

struct spvd_operand spvd_index_literal(int64_t value)
{
    return spvd_literal(value < INT32_MIN ? (uint32_t)INT32_MIN : (uint32_t)MIN(value, UINT32_MAX));
}

struct spvd_operand spvd_index_operand(struct spvd_runtime *rt, spvd_id index)
{
    int64_t value = 0;
    if (!index || spvd_constant_value(rt->module, index, &value))
        return spvd_index_literal(value);
    return spvd_operand_of(rt, spvd_index_value(rt->b, index), "spvd_index");
}

spvd_id spvd_helper(struct spvd_runtime *rt, spvd_helper_builder *build, uint32_t argument)
{
    /* Builders lie within a few gigabytes of each other, so their low bits tell them apart. */
    uint64_t key = (uint64_t)(uintptr_t)build << 32 | (argument + 1);
    uint32_t *id = spvd_map_at(rt->context, &rt->helper_ids, key);
    if (!*id) {
        *id = spvd_new_id(rt->b);
        *SPVD_APPEND(rt->context, rt->helpers) = (struct spvd_helper){ build, argument, *id };
    }
    return *id;
}

void spvd_helpers_build(struct spvd_runtime *rt)
{
    for (uint32_t i = 0; i < rt->helpers.count; i++) {
        struct spvd_helper helper = rt->helpers.items[i];
        helper.build(rt, helper.id, helper.argument);
    }
    rt->helpers.count = 0;
}
