#include "passes/runtime/runtime.h"

void spvd_prologue_begin(struct spvd_runtime *rt, struct spvd_prologue_value *early)
{
    early->resume = rt->b->out;
    rt->b->out = &rt->prologue;
}

void spvd_prologue_end(struct spvd_runtime *rt, struct spvd_prologue_value *early, spvd_id type,
                       const char *name, spvd_id value)
{
    early->type = type;
    early->name = name;
    early->value = value;
    rt->b->out = early->resume;
}

spvd_id spvd_from_prologue(struct spvd_runtime *rt, struct spvd_prologue_value *early)
{
    struct spvd_builder *b = rt->b;
    if (b->out == &rt->prologue || spvd_is_in_unwrapped(rt))
        return early->value;
    if (early->loaded_in == b->body_number)
        return early->loaded;
    if (!early->variable) {
        early->variable = spvd_variable(b, SpvStorageClassPrivate, early->type, 0, early->name);
        spvd_put(b, &rt->prologue, SpvOpStore, SPVD_WORDS(early->variable, early->value));
    }
    early->loaded_in = b->body_number;
    early->loaded = spvd_put_value(b, &b->hoisted, SpvOpLoad, early->type, &early->variable, 1);
    return early->loaded;
}

struct spvd_operand spvd_operand_of(struct spvd_runtime *rt, spvd_id id, const char *name)
{
    if (rt->b->out != &rt->prologue)
        return spvd_run_time(id);
    struct spvd_prologue_value *early = SPVD_NEW(rt->context, struct spvd_prologue_value, 1);
    *early = (struct spvd_prologue_value){ .type = rt->b->u32, .value = id, .name = name };
    return (struct spvd_operand){ .kind = SPVD_OPERAND_PROLOGUE, .early = early };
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

struct spvd_operand spvd_length_operand(struct spvd_runtime *rt, spvd_id length)
{
    int64_t value;
    if (spvd_constant_length(rt->module, length, &value))
        return spvd_index_literal(value);
    return spvd_operand_of(rt, spvd_length_value(rt->b, length), "spvd_index");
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
