#include "passes/checks/operand/meshes.h"

#include "passes/analysis/calls.h"
#include "passes/checks/operand/expect.h"
#include "passes/runtime/command_state.h"
#include "passes/runtime/invocation.h"

static bool stores_indices(const struct spvd_module *module, const uint32_t *inst)
{
    if (spvd_inst_op(inst) != SpvOpStore ||
        spvd_storage_class(module, spvd_type_of(module, inst[1])) != SpvStorageClassOutput)
        return false;
    const spvd_id output = spvd_base_of(module, inst[1], NULL);
    return spvd_has_built_in(module, output, SpvBuiltInPrimitivePointIndicesEXT) ||
           spvd_has_built_in(module, output, SpvBuiltInPrimitiveLineIndicesEXT) ||
           spvd_has_built_in(module, output, SpvBuiltInPrimitiveTriangleIndicesEXT);
}

static bool loads_payload(const struct spvd_module *module, const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpLoad &&
           spvd_storage_class(module, spvd_type_of(module, inst[3])) ==
               SpvStorageClassTaskPayloadWorkgroupEXT;
}

bool spvd_has_mesh_operands(const struct spvd_module *module, const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpSetMeshOutputsEXT || stores_indices(module, inst) ||
           loads_payload(module, inst);
}

/* The operand of the entry point's execution mode as a word, or 0 if it has none. */
static spvd_id declared(struct spvd_guard *g, uint32_t mode)
{
    const struct spvd_module *module = g->module;
    const spvd_id function = spvd_lone_entry(g->analysis)->function;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_ENTRY_POINTS],
                    module->section_ends[SPVD_SECTION_MODES])
        if (spvd_inst_words(inst) > 3 && inst[1] == function && inst[2] == mode)
            return spvd_inst_op(inst) == SpvOpExecutionModeId ? spvd_index_value(g->b, inst[3])
                                                              : spvd_u32(g->b, inst[3]);
    return 0;
}

/* Counts are taken from a workgroup's first invocation. Each invocation guards its own, as some
 * drivers take them from another. */
static spvd_id expect_of_first(struct spvd_guard *g, const uint32_t *inst, spvd_id fits,
                               struct spvd_operand what, spvd_id value, spvd_id limit)
{
    struct spvd_builder *b = g->b;
    spvd_id is_other = spvd_test_k(b, SpvOpINotEqual, spvd_built_in(g->rt, SPVD_LOCAL_INDEX), 0);
    spvd_expect_operand(g, inst, spvd_or(b, fits, is_other), what, value, limit);
    return spvd_or(b, fits, spvd_is_off(g->rt, SPVD_CHECK_OPERAND));
}

static spvd_id or_zero(struct spvd_guard *g, spvd_id keeps, spvd_id value)
{
    const spvd_id type = spvd_type_of(g->module, value);
    uint32_t count;
    spvd_scalar_of(g->module, type, &count);
    return spvd_select_typed(g->b, 0, type, count, keeps, value, spvd_zero(g->b, type));
}

/* A mesh that is too large has no primitives, and keeps as many vertices as there is room for. */
static void check_counts(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    const spvd_id most_vertices = declared(g, SpvExecutionModeOutputVertices);
    const spvd_id most_primitives = declared(g, SpvExecutionModeOutputPrimitivesEXT);
    if (!most_vertices || !most_primitives) {
        spvd_decline_operand(g, inst, "the mesh shader declares no counts");
        return;
    }
    spvd_id vertices = spvd_index_value(b, inst[1]), primitives = spvd_index_value(b, inst[2]);
    spvd_id vertices_fit = spvd_test(b, SpvOpULessThanEqual, vertices, most_vertices);
    spvd_id fits =
        spvd_and(b, vertices_fit, spvd_test(b, SpvOpULessThanEqual, primitives, most_primitives));
    spvd_id what = spvd_u32(b, SPVD_MESH_PRIMITIVES);
    what = spvd_select(b, vertices_fit, what, spvd_u32(b, SPVD_MESH_VERTICES));
    spvd_id value = spvd_select(b, vertices_fit, primitives, vertices);
    spvd_id limit = spvd_select(b, vertices_fit, most_primitives, most_vertices);
    spvd_id keeps = expect_of_first(g, inst, fits, spvd_run_time(what), value, limit);
    spvd_replace_operand(g, 1,
                         spvd_select(b, keeps, vertices, spvd_min(b, vertices, most_vertices)));
    spvd_replace_operand(g, 2, or_zero(g, keeps, inst[2]));
}

/* A primitive with a bad index shrinks to its mesh's first vertex. */
static void check_indices(struct spvd_guard *g, const uint32_t *store)
{
    struct spvd_builder *b = g->b;
    const spvd_id vertices = declared(g, SpvExecutionModeOutputVertices);
    uint32_t count;
    if (!vertices || !spvd_can_select(g->module, spvd_type_of(g->module, store[2]), &count)) {
        spvd_decline_operand(g, store, "a mesh's indices are stored all at once");
        return;
    }
    spvd_id most = spvd_index_component(b, store[2], 0);
    for (uint32_t i = 1; i < count; i++)
        most = spvd_glsl(b, GLSLstd450UMax, most, spvd_index_component(b, store[2], i));
    spvd_id keeps = spvd_expect_operand(g, store, spvd_test(b, SpvOpULessThan, most, vertices),
                                        spvd_literal(SPVD_MESH_INDEX), most, vertices);
    spvd_replace_operand(g, 2, or_zero(g, keeps, store[2]));
}

static void check_payload(struct spvd_guard *g, const uint32_t *load)
{
    struct spvd_builder *b = g->b;
    spvd_id lacks = spvd_extract(b, SPVD_LIMITS(g->rt, lacks_task_shader), 1);
    spvd_run_only_if(g, spvd_expect_operand(g, load, spvd_test_k(b, SpvOpIEqual, lacks, 0),
                                            spvd_literal(SPVD_TASK_PAYLOAD), 0, 0));
}

static const char several_entries[] = "a mesh's operands are checked for one entry point at a time";

void spvd_check_mesh_operands(struct spvd_guard *g, const uint32_t *inst)
{
    const struct spvd_entry_point *entry = spvd_lone_entry(g->analysis);
    spvd_cursor_before(g->b, inst);
    if (!entry)
        spvd_decline_operand(g, inst, several_entries);
    else if (spvd_inst_op(inst) == SpvOpSetMeshOutputsEXT)
        check_counts(g, inst);
    else if (spvd_inst_op(inst) == SpvOpStore)
        check_indices(g, inst);
    else if (entry->model == SpvExecutionModelMeshEXT)
        check_payload(g, inst);
}

static spvd_id saturated_product(struct spvd_builder *b, spvd_id left, spvd_id right)
{
    spvd_id high, low = spvd_wide_math(b, SpvOpUMulExtended, left, right, &high);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, high, 0), low, spvd_u32(b, UINT32_MAX));
}

/* A launch that is too large launches nothing. */
void spvd_check_task_launch(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const uint32_t *launch = g->module->words + b->block->terminator;
    if (spvd_inst_op(launch) != SpvOpEmitMeshTasksEXT)
        return;
    if (!spvd_lone_entry(g->analysis)) {
        spvd_decline_operand(g, launch, several_entries);
        return;
    }
    spvd_cursor_before(b, launch);
    spvd_id counts[4], limits[2];
    for (uint32_t axis = 0; axis < 3; axis++)
        counts[axis] = spvd_index_value(b, launch[1 + axis]);
    counts[3] = saturated_product(b, saturated_product(b, counts[0], counts[1]), counts[2]);
    limits[0] = SPVD_LIMITS(g->rt, mesh_groups[0]);
    limits[1] = SPVD_LIMITS(g->rt, mesh_groups[2]);

    spvd_id all = 0, value = spvd_u32(b, 0), limit = value;
    for (uint32_t i = 4; i-- > 0;) {
        spvd_id most = spvd_extract(b, limits[i / 2], i % 2);
        spvd_id fits = spvd_test(b, SpvOpULessThanEqual, counts[i], most);
        fits = spvd_or(b, fits, spvd_test_k(b, SpvOpIEqual, most, 0));
        value = spvd_select(b, fits, value, counts[i]);
        limit = spvd_select(b, fits, limit, most);
        all = spvd_and(b, all, fits);
    }
    all = spvd_or(b, all, spvd_test_k(b, SpvOpIEqual, counts[3], 0));
    spvd_id keeps = expect_of_first(g, launch, all, spvd_literal(SPVD_TASK_LAUNCH), value, limit);
    for (uint32_t axis = 0; axis < 3; axis++)
        b->terminator_operands[axis] = or_zero(g, keeps, launch[1 + axis]);
}
