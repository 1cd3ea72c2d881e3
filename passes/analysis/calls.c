#include "passes/analysis/calls.h"

#include <string.h>

enum visit { UNSEEN, OPEN, DONE };

struct frame {
    uint32_t function, call;
};

/* The VkShaderStageFlagBits of an execution model. */
static uint32_t stage_bit(uint32_t model)
{
    static const uint32_t later_stages[][2] = {
        { SpvExecutionModelTaskNV, 0x40 },
        { SpvExecutionModelTaskEXT, 0x40 },
        { SpvExecutionModelMeshNV, 0x80 },
        { SpvExecutionModelMeshEXT, 0x80 },
        { SpvExecutionModelRayGenerationKHR, 0x100 },
        { SpvExecutionModelAnyHitKHR, 0x200 },
        { SpvExecutionModelClosestHitKHR, 0x400 },
        { SpvExecutionModelMissKHR, 0x800 },
        { SpvExecutionModelIntersectionKHR, 0x1000 },
        { SpvExecutionModelCallableKHR, 0x2000 },
    };
    for (size_t i = 0; i < ARRAY_LEN(later_stages); i++)
        if (later_stages[i][0] == model)
            return later_stages[i][1];
    return model <= SpvExecutionModelGLCompute ? 1u << model : 0;
}

static void inherit_flags(struct spvd_module *module, struct spvd_function *function)
{
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct spvd_call *call = &module->calls.items[function->first_call + i];
        struct spvd_function *callee = spvd_function_of(module, call->callee);
        function->flags |=
            callee->flags & (SPVD_FUNCTION_TERMINATES | SPVD_FUNCTION_WRITES | SPVD_FUNCTION_SYNCS);
        module->blocks.items[call->block].syncs |= callee->flags & SPVD_FUNCTION_SYNCS;
        module->blocks.items[call->block].terminates |= callee->flags & SPVD_FUNCTION_TERMINATES;
        if (spvd_inst_op(module->words + call->at) == SPVD_OP_MATRIX_LOAD_TENSOR)
            callee->flags |= SPVD_FUNCTION_DECODES;
    }
}

static void mark_callbacks(struct spvd_module *module, const struct spvd_calls *calls)
{
    for (uint32_t i = calls->order_count; i-- > 0;) {
        const struct spvd_function *function = &module->functions.items[calls->order[i]];
        for (uint32_t k = 0; k < function->call_count; k++) {
            const struct spvd_call *call = &module->calls.items[function->first_call + k];
            if (function->flags & SPVD_FUNCTION_IS_CALLBACK ||
                spvd_inst_op(module->words + call->at) != SpvOpFunctionCall)
                spvd_function_of(module, call->callee)->flags |= SPVD_FUNCTION_IS_CALLBACK;
        }
    }
}

static void visit(struct spvd_module *module, struct spvd_calls *calls, uint8_t *visits,
                  struct frame *stack, uint32_t root)
{
    if (visits[root] != UNSEEN)
        return;
    uint32_t depth = 0;
    stack[depth++] = (struct frame){ root, 0 };
    visits[root] = OPEN;
    while (depth) {
        struct frame *top = &stack[depth - 1];
        struct spvd_function *function = &module->functions.items[top->function];
        if (top->call == function->call_count) {
            inherit_flags(module, function);
            visits[top->function] = DONE;
            calls->order[calls->order_count++] = top->function;
            depth--;
            continue;
        }
        const struct spvd_call *call = &module->calls.items[function->first_call + top->call++];
        if (!spvd_function_of(module, call->callee))
            spvd_fail(
                module->context, SPVD_ERROR_MODULE,
                "the call at word %u names %%%u, which is no function: the module may be cut short",
                call->at, call->callee);
        uint32_t callee = spvd_function_index(module, call->callee);
        if (visits[callee] == OPEN)
            spvd_fail(module->context, SPVD_ERROR_MODULE,
                      "recursion, which Vulkan forbids: the call at word %u enters function %%%u "
                      "'%s' again",
                      call->at, call->callee, spvd_name_of(module, call->callee));
        if (visits[callee] == UNSEEN) {
            visits[callee] = OPEN;
            stack[depth++] = (struct frame){ callee, 0 };
        }
    }
}

const struct spvd_calls *spvd_calls_of(struct spvd_analysis *analysis)
{
    if (analysis->calls)
        return analysis->calls;
    struct spvd_module *module = analysis->module;
    const char *name = analysis->request->entry_point;
    uint32_t stages = analysis->request->entry_stages;
    struct spvd_context *context = module->context;
    uint32_t count = module->functions.count;
    struct spvd_calls *calls = analysis->calls = SPVD_NEW(context, struct spvd_calls, 1);
    calls->chosen = SPVD_NEW(context, bool, module->entry_points.count);
    calls->reached = SPVD_NEW(context, bool, count);
    calls->order = SPVD_NEW(context, uint32_t, count);
    uint8_t *visits = SPVD_NEW(context, uint8_t, count);
    struct frame *stack = SPVD_NEW(context, struct frame, count);

    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const struct spvd_entry_point *entry = &module->entry_points.items[i];
        calls->chosen[i] = (!name || strcmp(name, entry->name) == 0) &&
                           (!stages || stages & stage_bit(entry->model));
        if (!calls->chosen[i])
            continue;
        calls->chosen_count++;
        calls->last_chosen = i;
        visit(module, calls, visits, stack, spvd_function_index(module, entry->function));
    }
    if (calls->order_count == 0)
        spvd_fail(context, SPVD_ERROR_MODULE,
                  "the module has no entry point '%s'%s; its first is '%s'", name ? name : "*",
                  stages ? " of that stage" : "", module->entry_points.items[0].name);
    mark_callbacks(module, calls);
    for (uint32_t i = 0; i < calls->order_count; i++) {
        const struct spvd_function *function = &module->functions.items[calls->order[i]];
        if (function->block_count == 0)
            spvd_fail(context, SPVD_ERROR_MODULE,
                      "the function at word %u has no body: link the module first",
                      function->start);
        calls->reached[calls->order[i]] = true;
    }
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        visit(module, calls, visits, stack,
              spvd_function_index(module, module->entry_points.items[i].function));
    return calls;
}

const struct spvd_entry_point *spvd_lone_entry(struct spvd_analysis *analysis)
{
    const struct spvd_calls *calls = spvd_calls_of(analysis);
    return calls->chosen_count == 1 ? &analysis->module->entry_points.items[calls->last_chosen]
                                    : NULL;
}

void spvd_calls_spread(const struct spvd_module *module, const struct spvd_calls *calls,
                       uint32_t *values)
{
    for (uint32_t i = 0; i < calls->order_count; i++) {
        uint32_t index = calls->order[i];
        const struct spvd_function *function = &module->functions.items[index];
        for (uint32_t k = 0; k < function->call_count && !values[index]; k++)
            values[index] = values[spvd_function_index(
                module, module->calls.items[function->first_call + k].callee)];
    }
}

const bool *spvd_calls_run_once(const struct spvd_module *module, const struct spvd_calls *calls)
{
    bool *once = SPVD_NEW(module->context, bool, module->functions.count);
    uint32_t *entries = SPVD_NEW(module->context, uint32_t, module->functions.count);
    for (uint32_t i = calls->order_count; i-- > 0;) {
        uint32_t index = calls->order[i];
        const struct spvd_function *function = &module->functions.items[index];
        once[index] = entries[index] <= 1;
        for (uint32_t k = 0; k < function->call_count; k++) {
            const struct spvd_call *call = &module->calls.items[function->first_call + k];
            bool repeats = !once[index] || function->flags & SPVD_FUNCTION_HAS_LOOP ||
                           spvd_inst_op(module->words + call->at) != SpvOpFunctionCall;
            entries[spvd_function_index(module, call->callee)] += 1 + repeats;
        }
    }
    return once;
}
