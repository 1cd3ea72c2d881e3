#include "passes/guard/entry.h"

#include "passes/analysis/early_tests.h"
#include "passes/analysis/mappings.h"
#include "passes/guard/groups.h"
#include "passes/runtime/invocation.h"
#include "passes/runtime/mapped_data.h"
#include "passes/runtime/memory.h"
#include "passes/runtime/push.h"

struct wrapper {
    spvd_id function;
    spvd_id push; /* the block that stands in for the entry point's, or 0 */
    struct spvd_span inputs;
};

static void place_root(struct spvd_guard *g)
{
    const struct spvd_request *request = g->request;
    const struct spvd_resources *resources = g->resources;
    struct spvd_site_table *header = &g->sites->header;
    header->root_kind = g->rt->push ? SPVD_ROOT_PUSH_CONSTANT : SPVD_ROOT_DESCRIPTOR;
    if (g->rt->push) {
        header->root_offset = request->root_offset;
    } else if (request->root_kind != SPVD_ROOT_NEXT_SET) {
        header->root_kind = request->root_kind;
        header->root_offset = spvd_uses_heaps(request) ? request->root_offset : 0;
        header->root_set = request->root_set;
        header->root_binding = request->root_binding;
        if (spvd_binding_is_taken(resources, request->root_set, request->root_binding))
            spvd_fail(g->context, SPVD_ERROR_LAYOUT,
                      "the root cannot go at set %u, binding %u, which is in use",
                      request->root_set, request->root_binding);
    } else {
        if (resources->binding_count)
            header->root_set = resources->bindings[resources->binding_count - 1].set + 1;
        for (uint32_t i = 0; i < resources->count; i++)
            if (resources->items[i].row.set < SPVD_MAX_SETS)
                header->root_set = MAX(header->root_set, resources->items[i].row.set + 1);
        while (spvd_binding_is_taken(resources, header->root_set, UINT32_MAX))
            header->root_set++;
    }
}

static spvd_id declare_root_buffer(struct spvd_guard *g, uint32_t storage)
{
    struct spvd_builder *b = g->b;
    spvd_id block = spvd_type_unique(b, SpvOpTypeStruct, &b->uvec2, 1);
    spvd_name(b, block, "spvd_root_block");
    spvd_decorate(b, block,
                  storage == SpvStorageClassUniform ? SpvDecorationBufferBlock
                                                    : SpvDecorationBlock);
    spvd_decorate_member(b, block, 0, SpvDecorationOffset, 0);
    spvd_decorate_member(b, block, 0, SpvDecorationNonWritable);
    spvd_id variable = spvd_variable(b, storage, block, 0, "spvd_root_buffer");
    spvd_decorate(b, variable, SpvDecorationDescriptorSet, g->sites->header.root_set);
    spvd_decorate(b, variable, SpvDecorationBinding, g->sites->header.root_binding);
    return variable;
}

static spvd_id load_root_buffer(struct spvd_guard *g, spvd_id *variable)
{
    struct spvd_builder *b = g->b;
    if (spvd_uses_heaps(g->request))
        return spvd_address_join(
            b, spvd_load_data_address(g->rt, SPVD_IN_PUSH_DATA, g->request->root_offset));
    uint32_t storage = g->module->version < SPVD_SPIRV_VERSION(1, 3) ? SpvStorageClassUniform
                                                                     : SpvStorageClassStorageBuffer;
    if (!*variable)
        *variable = declare_root_buffer(g, storage);
    spvd_id pointer = spvd_type(b, SpvOpTypePointer, storage, b->uvec2);
    return spvd_value(b, SpvOpLoad, b->uvec2,
                      spvd_value(b, SpvOpAccessChain, pointer, *variable, spvd_u32(b, 0)));
}

static void emit_prologue(struct spvd_guard *g, spvd_id root, spvd_id invocation)
{
    struct spvd_builder *b = g->b;
    spvd_emit(b, SpvOpCopyObject, b->uvec2, g->rt->memory->root.value, root);
    spvd_emit(b, SpvOpCopyObject, b->uvec4, g->rt->memory->invocation.value, invocation);
    if (g->rt->prologue.count)
        memcpy(spvd_extend(b, b->out, g->rt->prologue.count), g->rt->prologue.items,
               (size_t)g->rt->prologue.count * 4);
}

static void build_prologue(struct spvd_guard *g, spvd_id id)
{
    struct spvd_builder *b = g->b;
    spvd_id parameters[2];
    spvd_function_add(b, id, "spvd_begin", SPVD_WORDS(b->void_type, b->uvec2, b->uvec4),
                      parameters);
    emit_prologue(g, parameters[0], parameters[1]);
    spvd_function_return(b, 0);
}

static void declare_entry(struct spvd_guard *g, const struct spvd_entry_point *entry,
                          const struct wrapper *wrapper, const struct spvd_words *inputs)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    struct spvd_words words = { 0 };
    uint32_t own = spvd_inst_words(entry->inst);
    SPVD_RESERVE(g->context, words, (size_t)own + b->interface.count + 4);
    for (uint32_t word = 0; word < own; word++)
        if (word < entry->interface_at || !wrapper->push ||
            spvd_kind_of(module, entry->inst[word]) != SPVD_KIND_PUSH)
            words.items[words.count++] = entry->inst[word];
    for (uint32_t i = wrapper->inputs.start; i < wrapper->inputs.end; i++)
        words.items[words.count++] = inputs->items[i];
    if (module->version >= SPVD_SPIRV_VERSION(1, 4)) {
        for (uint32_t i = 0; i < b->interface.count; i++)
            words.items[words.count++] = b->interface.items[i];
        if (wrapper->push)
            words.items[words.count++] = wrapper->push;
    }
    if (words.count > SPVD_MAX_INST_WORDS)
        spvd_fail(g->context, SPVD_ERROR_LIMIT, "entry point '%s' would have too many variables",
                  entry->name);
    words.items[0] = words.count << SpvWordCountShift | SpvOpEntryPoint;
    words.items[2] = wrapper->function;
    memcpy(spvd_replace_global(b, entry->inst, words.count), words.items, (size_t)words.count * 4);

    if (!spvd_writes_records(g))
        return;
    if (entry->model == SpvExecutionModelFragment)
        b->features |= SPVD_FEATURE_FRAGMENT_STORES_AND_ATOMICS;
    else if (entry->model < SpvExecutionModelFragment)
        b->features |= SPVD_FEATURE_VERTEX_PIPELINE_STORES_AND_ATOMICS;
    if (spvd_tests_of(g->analysis, entry) == SPVD_TESTS_MADE_EARLY)
        spvd_put(b, &b->sections[SPVD_SECTION_MODES], SpvOpExecutionMode,
                 SPVD_WORDS(wrapper->function, SpvExecutionModeEarlyFragmentTests));
}

static bool is_mode(const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpExecutionMode || spvd_inst_op(inst) == SpvOpExecutionModeId;
}

/* An entry point that was not chosen, but runs changed code, would lack the prologue: it goes. */
static void declare_entries(struct spvd_guard *g, const struct wrapper *wrappers,
                            const struct spvd_words *inputs)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    uint32_t first_mode = module->section_ends[SPVD_SECTION_ENTRY_POINTS];
    uint32_t modes_end = module->section_ends[SPVD_SECTION_MODES];
    uint32_t *is_changed = SPVD_NEW(g->context, uint32_t, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        is_changed[i] = g->calls->reached[i];
    spvd_calls_spread(module, g->calls, is_changed);
    SPVD_EACH_INST (module, inst, first_mode, modes_end)
        if (is_mode(inst) && spvd_function_of(module, inst[1]) &&
            is_changed[spvd_function_index(module, inst[1])])
            spvd_replace_global(b, inst, 0);

    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const struct spvd_entry_point *entry = &module->entry_points.items[i];
        if (!g->calls->chosen[i]) {
            if (is_changed[spvd_function_index(module, entry->function)])
                spvd_replace_global(b, entry->inst, 0);
            continue;
        }
        declare_entry(g, entry, &wrappers[i], inputs);
        b->out = &b->sections[SPVD_SECTION_MODES];
        SPVD_EACH_INST (module, inst, first_mode, modes_end)
            if (is_mode(inst) && inst[1] == entry->function)
                spvd_emit_copy(b, inst)[1] = wrappers[i].function;
        b->out = &b->code;
    }
}

static void require_addresses(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const uint32_t *model = g->module->words + g->module->memory_model_at;
    uint32_t *changed = memcpy(spvd_replace_global(b, model, spvd_inst_words(model)), model,
                               (size_t)spvd_inst_words(model) * 4);
    changed[1] = SpvAddressingModelPhysicalStorageBuffer64;
    spvd_require_capability(b, SpvCapabilityPhysicalStorageBufferAddresses);
    if (g->module->version < SPVD_SPIRV_VERSION(1, 5))
        spvd_require_extension(b, "SPV_KHR_physical_storage_buffer");
    b->features |= SPVD_FEATURE_BUFFER_DEVICE_ADDRESS;
}

/* At the end, since the shader may read its outputs back. Its own stores are then dead. */
static void zero_outputs(struct spvd_guard *g, const struct spvd_entry_point *entry)
{
    const struct spvd_module *module = g->module;
    if (!(g->request->flags & SPVD_REQUEST_ZERO_OUTPUTS) ||
        entry->model != SpvExecutionModelFragment)
        return;
    for (uint32_t word = entry->interface_at; word < spvd_inst_words(entry->inst); word++) {
        spvd_id variable = entry->inst[word];
        spvd_id type = spvd_variable_type(module, variable);
        if (spvd_storage_class(module, spvd_type_of(module, variable)) == SpvStorageClassOutput &&
            !(spvd_info(module, type)->flags & SPVD_ID_STORAGE_ONLY))
            spvd_emit(g->b, SpvOpStore, variable, spvd_zero(g->b, type));
    }
}

bool spvd_needs_no_wrapper(const struct spvd_guard *g, const struct spvd_function *function)
{
    const struct spvd_module *module = g->module;
    uint32_t own = 0, others = 0, first_return = 0;
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        if (g->calls->chosen[i])
            ++*(module->entry_points.items[i].function == function->id ? &own : &others);
    if (own != 1 || others || g->request->flags & SPVD_REQUEST_ZERO_OUTPUTS)
        return false;
    while (first_return < g->cfg->count &&
           spvd_inst_op(spvd_terminator_at(g->cfg, first_return)) != SpvOpReturn)
        first_return++;
    return first_return + 1 == g->cfg->count;
}

void spvd_entries_complete(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    struct wrapper *wrappers = SPVD_NEW(g->context, struct wrapper, module->entry_points.count);
    struct spvd_words inputs = { 0 };
    spvd_id prologue = spvd_new_id(b);
    spvd_id root_buffer = 0;
    SPVD_RESERVE(g->context, inputs, module->entry_points.count);
    place_root(g);
    /* The helpers add to the prologue, and both add variables. */
    if (!g->rt->unwrapped)
        spvd_finish_function(g);
    spvd_helpers_build(g->rt);

    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const struct spvd_entry_point *entry = &module->entry_points.items[i];
        struct wrapper *wrapper = &wrappers[i];
        if (!g->calls->chosen[i])
            continue;
        wrapper->function = g->rt->unwrapped ? entry->function : spvd_new_id(b);
        if (g->rt->unwrapped)
            spvd_hoist_begin(b, g->rt->unwrapped);
        else
            spvd_function_add(b, wrapper->function, "spvd_main", &b->void_type, 1, NULL);
        spvd_id root = g->rt->push ? spvd_push_load_root(g->rt, entry->function, &wrapper->push)
                                   : load_root_buffer(g, &root_buffer);
        wrapper->inputs.start = inputs.count;
        spvd_id invocation = spvd_writes_records(g) ? spvd_load_invocation(g->rt, entry, &inputs)
                                                    : spvd_constant(b, SpvOpConstantNull, b->uvec4);
        wrapper->inputs.end = inputs.count;
        if (g->rt->unwrapped) {
            emit_prologue(g, root, invocation);
            spvd_hoist_end(b, g->rt->unwrapped);
            continue;
        }
        spvd_call(b, prologue, root, invocation);
        spvd_call(b, entry->function);
        spvd_call_finish(g);
        zero_outputs(g, entry);
        spvd_function_return(b, 0);
    }
    if (!g->rt->unwrapped)
        build_prologue(g, prologue);
    declare_entries(g, wrappers, &inputs);
    require_addresses(g);
}
