#include "passes/summary/built_ins.h"

#include "passes/analysis/workgroup.h"

/* What Vulkan allows any device. */
#define LARGEST_SUBGROUP 128u

static spvd_symbol from_one_to(struct spvd_graph *graph, spvd_symbol most)
{
    const spvd_symbol less_one = spvd_symbol_of(graph, SPVD_IS_BELOW, most, 0);
    return spvd_symbol_of(graph, SPVD_IS_SUM, less_one, spvd_constant_symbol(graph, 1));
}

static spvd_symbol scale_and_add(struct spvd_graph *graph, spvd_symbol value, spvd_symbol factor,
                                 spvd_symbol term)
{
    return spvd_symbol_of(graph, SPVD_IS_SUM, spvd_symbol_of(graph, SPVD_IS_PRODUCT, value, factor),
                          term);
}

static void add_workgroup(struct spvd_values *values, const uint32_t *size, bool is_dispatched,
                          struct spvd_built_ins *all)
{
    struct spvd_graph *graph = values->graph;
    spvd_symbol invocations = spvd_constant_symbol(graph, 1);
    all->local_index = spvd_constant_symbol(graph, 0);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const spvd_symbol side = spvd_inst_op(size) == SpvOpExecutionMode
                                     ? spvd_constant_symbol(graph, size[3 + axis])
                                     : spvd_index_symbol(values, size[3 + axis]);
        all->local[axis] = spvd_symbol_of(graph, SPVD_IS_BELOW, side, 0);
        all->local_index = scale_and_add(graph, all->local[axis], invocations, all->local_index);
        invocations = spvd_symbol_of(graph, SPVD_IS_PRODUCT, invocations, side);
        if (!is_dispatched)
            continue;
        all->group[axis] = spvd_symbol_add(graph, SPVD_IS_LAUNCH_ID, axis, 0, 0);
        all->groups[axis] = spvd_symbol_add(graph, SPVD_IS_LAUNCH_COUNT, axis, 0, 0);
        all->global[axis] = scale_and_add(graph, all->group[axis], side, all->local[axis]);
    }
    all->subgroup_size = from_one_to(graph, spvd_constant_symbol(graph, LARGEST_SUBGROUP));
    all->lane = spvd_symbol_of(graph, SPVD_IS_BELOW, all->subgroup_size, 0);
    all->subgroups = from_one_to(graph, invocations);
    all->subgroup = spvd_symbol_of(graph, SPVD_IS_BELOW, all->subgroups, 0);
}

struct spvd_built_ins spvd_built_ins_of(struct spvd_values *values,
                                        const struct spvd_entry_point *entry)
{
    struct spvd_built_ins all = { 0 };
    const uint32_t *size =
        spvd_has_workgroups(entry) ? spvd_workgroup_sides(values->analysis) : NULL;
    if (size)
        add_workgroup(values, size, entry->model == SpvExecutionModelGLCompute, &all);
    if (entry->model == SpvExecutionModelVertex) {
        all.vertex = spvd_symbol_add(values->graph, SPVD_IS_LAUNCH_ID, SPVD_LAUNCH_VERTICES, 0, 0);
        all.instance =
            spvd_symbol_add(values->graph, SPVD_IS_LAUNCH_ID, SPVD_LAUNCH_INSTANCES, 0, 0);
    }
    return all;
}

spvd_symbol spvd_built_in_symbol(const struct spvd_built_ins *all, uint32_t built_in,
                                 uint32_t component)
{
    const struct {
        uint32_t built_in, count;
        const spvd_symbol *symbols;
    } rows[] = {
        { SpvBuiltInLocalInvocationId, 3, all->local },
        { SpvBuiltInWorkgroupId, 3, all->group },
        { SpvBuiltInNumWorkgroups, 3, all->groups },
        { SpvBuiltInGlobalInvocationId, 3, all->global },
        { SpvBuiltInLocalInvocationIndex, 1, &all->local_index },
        { SpvBuiltInSubgroupSize, 1, &all->subgroup_size },
        { SpvBuiltInSubgroupLocalInvocationId, 1, &all->lane },
        { SpvBuiltInNumSubgroups, 1, &all->subgroups },
        { SpvBuiltInSubgroupId, 1, &all->subgroup },
        { SpvBuiltInVertexIndex, 1, &all->vertex },
        { SpvBuiltInInstanceIndex, 1, &all->instance },
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        if (rows[i].built_in == built_in && component < rows[i].count)
            return rows[i].symbols[component];
    return 0;
}
