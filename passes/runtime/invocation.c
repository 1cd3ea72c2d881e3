#include "passes/runtime/invocation.h"

#include "passes/analysis/inputs.h"

struct loader {
    struct spvd_runtime *rt;
    const struct spvd_entry_point *entry;
    struct spvd_words *inputs;
    spvd_id words[4];
    uint32_t count;
    bool has_room; /* for more inputs */
};

/* An entry point may declare a built-in only once, so its own is used where it has one.
 * Returns 0 where it must not be read. */
static spvd_id load_built_in(struct loader *loader, uint32_t built_in, const char *name,
                             spvd_id *type)
{
    /* Once an evaluation shader reads it, lavapipe gives the fragment shader no PrimitiveId. */
    bool only_if_read = built_in == SpvBuiltInPrimitiveId &&
                        loader->entry->model == SpvExecutionModelTessellationEvaluation;
    struct spvd_builder *b = loader->rt->b;
    const struct spvd_module *module = b->module;
    const uint32_t *entry = loader->entry->inst;
    for (uint32_t word = loader->entry->interface_at; word < spvd_inst_words(entry); word++) {
        spvd_id variable = entry[word];
        uint32_t value;
        if (spvd_storage_class(module, spvd_type_of(module, variable)) != SpvStorageClassInput)
            continue;
        spvd_id held = spvd_variable_type(module, variable);
        if (spvd_find_decoration(module, variable, SPVD_NO_MEMBER, SpvDecorationBuiltIn, &value) &&
            value == built_in)
            return only_if_read && !spvd_is_loaded(module, variable)
                       ? 0
                       : spvd_value(b, SpvOpLoad, *type = held, variable);

        const uint32_t *block = spvd_def(module, held);
        for (uint32_t i = 0;
             spvd_inst_op(block) == SpvOpTypeStruct && i + 2 < spvd_inst_words(block); i++)
            if (spvd_find_decoration(module, held, i, SpvDecorationBuiltIn, &value) &&
                value == built_in) {
                spvd_id pointer =
                    spvd_type(b, SpvOpTypePointer, SpvStorageClassInput, *type = block[2 + i]);
                return spvd_value(
                    b, SpvOpLoad, *type,
                    spvd_value(b, SpvOpAccessChain, pointer, variable, spvd_u32(b, i)));
            }
    }
    if (only_if_read || !loader->has_room)
        return 0;
    spvd_id variable = spvd_variable(b, SpvStorageClassInput, *type, 0, name);
    spvd_decorate(b, variable, SpvDecorationBuiltIn, built_in);
    *spvd_extend(b, loader->inputs, 1) = variable;
    return spvd_value(b, SpvOpLoad, *type, variable);
}

/* Adds the first count of its components. */
static void take(struct loader *loader, uint32_t built_in, const char *name, spvd_id scalar,
                 uint32_t components, uint32_t count)
{
    struct spvd_builder *b = loader->rt->b;
    spvd_id type = spvd_type_vector(b, scalar, components);
    spvd_id as_words = spvd_type_vector(b, b->u32, components);
    spvd_id value = load_built_in(loader, built_in, name, &type);
    if (value && type != as_words)
        value = spvd_value(b, built_in == SpvBuiltInFragCoord ? SpvOpConvertFToU : SpvOpBitcast,
                           as_words, value);
    for (uint32_t i = 0; i < count; i++)
        loader->words[loader->count++] = !value            ? spvd_u32(b, SPVD_UNKNOWN_ID)
                                         : components == 1 ? value
                                                           : spvd_extract(b, value, i);
}

static void take_word(struct loader *loader, uint32_t built_in, const char *name)
{
    take(loader, built_in, name, loader->rt->b->u32, 1, 1);
}

spvd_id spvd_load_invocation(struct spvd_runtime *rt, const struct spvd_entry_point *entry,
                             struct spvd_words *inputs)
{
    struct spvd_builder *b = rt->b;
    spvd_id zero = spvd_u32(b, 0);
    struct loader loader = { rt,     entry,
                             inputs, { spvd_u32(b, entry->model), zero, zero, zero },
                             1,      spvd_has_room_for_inputs(rt->module, entry) };
    switch (entry->model) {
    case SpvExecutionModelVertex:
        take_word(&loader, SpvBuiltInVertexIndex, "spvd_vertex_index");
        take_word(&loader, SpvBuiltInInstanceIndex, "spvd_instance_index");
        break;
    case SpvExecutionModelTessellationControl:
        take_word(&loader, SpvBuiltInInvocationId, "spvd_invocation_id");
        take_word(&loader, SpvBuiltInPrimitiveId, "spvd_primitive_id");
        break;
    case SpvExecutionModelTessellationEvaluation:
        take_word(&loader, SpvBuiltInPrimitiveId, "spvd_primitive_id");
        take(&loader, SpvBuiltInTessCoord, "spvd_tess_coord", spvd_type(b, SpvOpTypeFloat, 32, 0),
             3, 2);
        break;
    case SpvExecutionModelGeometry:
        take_word(&loader, SpvBuiltInPrimitiveId, "spvd_primitive_id");
        take_word(&loader, SpvBuiltInInvocationId, "spvd_invocation_id");
        break;
    case SpvExecutionModelFragment:
        take(&loader, SpvBuiltInFragCoord, "spvd_frag_coord", spvd_type(b, SpvOpTypeFloat, 32, 0),
             4, 2);
        break;
    case SpvExecutionModelGLCompute:
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelTaskEXT:
    case SpvExecutionModelMeshEXT:
        take(&loader, SpvBuiltInGlobalInvocationId, "spvd_global_id", b->u32, 3, 3);
        break;
    default:
        if (entry->model >= SpvExecutionModelRayGenerationKHR &&
            entry->model <= SpvExecutionModelCallableKHR)
            take(&loader, SpvBuiltInLaunchIdKHR, "spvd_launch_id", b->u32, 3, 3);
    }
    return spvd_put_value(b, b->out, SpvOpCompositeConstruct, b->uvec4, loader.words, 4);
}
