#include "passes/runtime/invocation.h"

#include "passes/analysis/inputs.h"
#include "passes/analysis/workgroup.h"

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

/* The built-ins that each stage's id is made of, and how many of their components it takes. */
static const struct id_part {
    uint32_t first_model, last_model, built_in;
    const char *name;
    uint32_t components, count;
} id_parts[] = {
#define PART(first, last, built_in, ...)                                                           \
    {                                                                                              \
        SpvExecutionModel##first, SpvExecutionModel##last, SpvBuiltIn##built_in, __VA_ARGS__       \
    }
    PART(Vertex, Vertex, VertexIndex, "spvd_vertex_index", 1, 1),
    PART(Vertex, Vertex, InstanceIndex, "spvd_instance_index", 1, 1),
    PART(TessellationControl, TessellationControl, InvocationId, "spvd_invocation_id", 1, 1),
    PART(TessellationControl, Geometry, PrimitiveId, "spvd_primitive_id", 1, 1),
    PART(TessellationEvaluation, TessellationEvaluation, TessCoord, "spvd_tess_coord", 3, 2),
    PART(Geometry, Geometry, InvocationId, "spvd_invocation_id", 1, 1),
    PART(Fragment, Fragment, FragCoord, "spvd_frag_coord", 4, 2),
    PART(GLCompute, GLCompute, GlobalInvocationId, "spvd_global_id", 3, 3),
    PART(TaskNV, MeshNV, GlobalInvocationId, "spvd_global_id", 3, 3),
    PART(TaskEXT, MeshEXT, GlobalInvocationId, "spvd_global_id", 3, 3),
    PART(RayGenerationKHR, CallableKHR, LaunchIdKHR, "spvd_launch_id", 3, 3),
};

static void take(struct loader *loader, struct id_part part)
{
    struct spvd_builder *b = loader->rt->b;
    bool is_float = part.built_in == SpvBuiltInTessCoord || part.built_in == SpvBuiltInFragCoord;
    spvd_id scalar = is_float ? spvd_type(b, SpvOpTypeFloat, 32, 0) : b->u32;
    spvd_id type = spvd_type_vector(b, scalar, part.components);
    spvd_id as_words = spvd_type_vector(b, b->u32, part.components);
    spvd_id value = load_built_in(loader, part.built_in, part.name, &type);
    if (value && type != as_words)
        value =
            spvd_value(b, part.built_in == SpvBuiltInFragCoord ? SpvOpConvertFToU : SpvOpBitcast,
                       as_words, value);
    for (uint32_t i = 0; i < part.count; i++)
        loader->words[loader->count++] = !value                 ? spvd_u32(b, SPVD_UNKNOWN_ID)
                                         : part.components == 1 ? value
                                                                : spvd_extract(b, value, i);
}

static const struct {
    uint32_t built_in, components;
    const char *name;
} kept_built_ins[SPVD_BUILT_INS] = {
    [SPVD_WORKGROUP_ID] = { SpvBuiltInWorkgroupId, 3, "spvd_workgroup_id" },
    [SPVD_LOCAL_INDEX] = { SpvBuiltInLocalInvocationIndex, 1, "spvd_local_index" },
    [SPVD_WORKGROUP_COUNT] = { SpvBuiltInNumWorkgroups, 3, "spvd_workgroup_count" },
    [SPVD_SUBGROUP_ID] = { SpvBuiltInSubgroupId, 1, "spvd_subgroup_id" },
};

spvd_id spvd_built_in(struct spvd_runtime *rt, enum spvd_built_in which)
{
    struct spvd_builder *b = rt->b;
    spvd_id type = spvd_type_vector(b, b->u32, kept_built_ins[which].components);
    if (!rt->built_ins[which])
        rt->built_ins[which] =
            spvd_variable(b, SpvStorageClassPrivate, type, 0, kept_built_ins[which].name);
    return spvd_value(b, SpvOpLoad, type, rt->built_ins[which]);
}

spvd_id spvd_workgroup_side(struct spvd_runtime *rt, uint32_t axis)
{
    const uint32_t *size = spvd_workgroup_sides(rt->analysis);
    return spvd_inst_op(size) == SpvOpExecutionMode ? spvd_u32(rt->b, size[3 + axis])
                                                    : spvd_index_value(rt->b, size[3 + axis]);
}

spvd_id spvd_workgroup_invocations(struct spvd_runtime *rt)
{
    spvd_id count = spvd_u32(rt->b, 1);
    for (uint32_t axis = 0; axis < 3; axis++)
        count = spvd_math(rt->b, SpvOpIMul, count, spvd_workgroup_side(rt, axis));
    return count;
}

static void keep_built_ins(struct loader *loader)
{
    struct spvd_builder *b = loader->rt->b;
    for (uint32_t i = 0; i < SPVD_BUILT_INS; i++) {
        if (!loader->rt->built_ins[i] || !spvd_has_workgroups(loader->entry))
            continue;
        spvd_id words = spvd_type_vector(b, b->u32, kept_built_ins[i].components), type = words;
        loader->has_room = true;
        spvd_id value =
            load_built_in(loader, kept_built_ins[i].built_in, kept_built_ins[i].name, &type);
        spvd_emit(b, SpvOpStore, loader->rt->built_ins[i],
                  type == words ? value : spvd_value(b, SpvOpBitcast, words, value));
    }
}

spvd_id spvd_load_invocation(struct spvd_runtime *rt, const struct spvd_entry_point *entry,
                             struct spvd_words *inputs)
{
    struct spvd_builder *b = rt->b;
    spvd_id zero = spvd_u32(b, 0);
    struct loader loader = { rt,     entry,
                             inputs, { spvd_u32(b, entry->model), zero, zero, zero },
                             1,      spvd_has_room_for_inputs(rt->module, entry) };
    for (size_t i = 0; i < ARRAY_LEN(id_parts); i++)
        if (entry->model >= id_parts[i].first_model && entry->model <= id_parts[i].last_model)
            take(&loader, id_parts[i]);
    keep_built_ins(&loader);
    return spvd_put_value(b, b->out, SpvOpCompositeConstruct, b->uvec4, loader.words, 4);
}
