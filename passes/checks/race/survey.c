#include "passes/checks/race/survey.h"

#include "passes/analysis/locals.h"
#include "passes/analysis/subgroups.h"
#include "passes/analysis/workgroup.h"
#include "passes/guard/scalar_places.h"

static struct spvd_racer start_racer(const struct spvd_access *access,
                                     enum spvd_memory_class memory)
{
    return (struct spvd_racer){ *access, memory, spvd_access_writes(access),
                                .runs = { { { 0, 1 } }, 1, 1 } };
}

static bool names_storage_texel(const struct spvd_module *module, const struct spvd_access *access)
{
    const uint32_t *inst = access->inst;
    const uint32_t *image = spvd_image_type(module, access->origin->object.type);
    if (!image)
        image = spvd_image_type(module, spvd_type_of(module, inst[access->word]));
    if (access->kind == SPVD_ACCESS_ATOMIC)
        return true;
    return image && spvd_op_names_texel(spvd_inst_op(inst)) && image[SPVD_IMAGE_SAMPLED] == 2 &&
           image[SPVD_IMAGE_DIM] <= SpvDimBuffer;
}

bool spvd_racer_of(struct spvd_guard *g, const struct spvd_access *access, struct spvd_racer *out)
{
    const struct spvd_origin *origin = access->origin;
    enum spvd_kind kind = spvd_kind_of(g->module, access->inst[access->word]);
    const char *unknown = origin->kind == SPVD_ORIGIN_UNKNOWN ? origin->problem : NULL;
    if (kind == SPVD_KIND_HANDLE || kind == SPVD_KIND_HANDLE_POINTER) {
        *out = start_racer(access, SPVD_IN_IMAGES);
        out->problem = unknown;
        return names_storage_texel(g->module, access);
    }
    if (access->footprint == SPVD_FOOTPRINT_DESCRIPTOR ||
        (origin->resource && origin->resource->row.type != SPVD_DESCRIPTOR_STORAGE_BUFFER))
        return false;
    *out = start_racer(access, SPVD_IN_BUFFERS);
    out->problem = unknown ? unknown : access->problem;
    if (!out->problem)
        out->problem = spvd_runs_of_access(g->analysis, access, true, &out->runs);
    return true;
}

uint32_t spvd_first_pointer_word(const struct spvd_module *module, const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    return spvd_writes_second_result(module, inst) ? 6
           : info->op_class == SPVD_CLASS_ACCESS   ? info->result_at + 1u
                                                   : spvd_inst_words(inst);
}

bool spvd_shared_racer_at(struct spvd_guard *g, const uint32_t *inst, uint32_t word,
                          struct spvd_racer *out)
{
    const struct spvd_module *module = g->module;
    if (word >= spvd_inst_words(inst) ||
        (word != spvd_first_pointer_word(module, inst) && !spvd_op_copies(spvd_inst_op(inst))) ||
        spvd_storage_class(module, spvd_type_of(module, inst[word])) != SpvStorageClassWorkgroup)
        return false;
    const struct spvd_access access = { inst, word, spvd_access_kind_of(inst, word),
                                        .origin = spvd_origin_of(g->analysis, inst[word], inst) };
    *out = start_racer(&access, SPVD_IN_SHARED);
    const struct spvd_local_variable *variable = spvd_local_of(g->analysis, inst[word]);
    if (!variable || spvd_def_op(module, variable->id) != SpvOpVariable || access.origin->problem)
        out->problem = "the shared variable is chosen at run time, or is a parameter";
    else if (spvd_info(module, variable->type)->flags & SPVD_ID_BLOCK)
        out->problem = "shared blocks lie on top of each other";
    else if (!spvd_scalars_in(g->analysis, variable->type))
        out->problem = "the shared variable has too many scalars";
    else
        out->problem = spvd_runs_of_access(g->analysis, &access, false, &out->runs);
    return true;
}

static void note_target(struct spvd_surveyed_memory *memory, const struct spvd_origin *origin)
{
    const struct spvd_resource *resource = origin->resource;
    if (origin->kind == SPVD_ORIGIN_RESOURCE && spvd_is_target(memory, resource))
        return;
    if (origin->kind != SPVD_ORIGIN_RESOURCE || resource->path ||
        resource->binding->flags & SPVD_BINDING_VARIABLE_COUNT || resource->row.count == 0 ||
        resource->row.count > SPVD_MAX_TARGETS - memory->target_descriptors) {
        memory->is_written_anywhere = true;
        return;
    }
    memory->targets[memory->target_count++] = resource;
    memory->target_descriptors += resource->row.count;
}

static void note_shared(struct spvd_guard *g, struct spvd_survey *survey,
                        const struct spvd_local_variable *variable)
{
    struct spvd_builder *b = g->b;
    if (spvd_map_get(&survey->shared_starts, variable->id))
        return;
    spvd_id start = survey->shared_scalars ? survey->shared_scalars : spvd_u32(b, 0);
    spvd_id own = spvd_scalar_count(g, variable->type);
    *spvd_map_at(g->context, &survey->shared_starts, variable->id) = start;
    survey->shared_scalars =
        spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpSpecConstantOp, b->u32,
                       SPVD_WORDS(SpvOpIAdd, start, own));
}

static spvd_id variable_of(struct spvd_guard *g, const struct spvd_racer *racer)
{
    return spvd_local_of(g->analysis, racer->access.inst[racer->access.word])->id;
}

static uint64_t phases_of(struct spvd_guard *g, const struct spvd_racer *racer)
{
    const uint64_t phases = spvd_phases_at(g->analysis, racer->access.inst);
    return phases ? phases : UINT64_MAX;
}

static void note_shared_write(struct spvd_guard *g, struct spvd_survey *survey,
                              const struct spvd_racer *racer)
{
    const uint64_t phases = phases_of(g, racer);
    survey->phases_written |= phases;
    survey->phases_written_anywhere |= racer->problem ? phases : 0;
    for (int half = 0; half < 2 && !racer->problem; half++)
        *spvd_map_at(g->context, &survey->written_phases[half], variable_of(g, racer)) |=
            (uint32_t)(phases >> 32 * half);
}

bool spvd_may_race(struct spvd_guard *g, const struct spvd_survey *survey,
                   const struct spvd_racer *racer)
{
    if (racer->memory != SPVD_IN_SHARED)
        return survey->memory[racer->memory].is_written;
    uint64_t written = racer->problem ? survey->phases_written : survey->phases_written_anywhere;
    for (int half = 0; half < 2 && !racer->problem; half++)
        written |= (uint64_t)spvd_map_get(&survey->written_phases[half], variable_of(g, racer))
                   << 32 * half;
    return written & phases_of(g, racer);
}

static void note_racer(struct spvd_guard *g, struct spvd_survey *survey,
                       const struct spvd_racer *racer)
{
    struct spvd_surveyed_memory *memory = &survey->memory[racer->memory];
    memory->is_written |= racer->writes;
    if (racer->memory == SPVD_IN_SHARED && racer->writes)
        note_shared_write(g, survey, racer);
    if (racer->problem)
        return;
    if (racer->memory == SPVD_IN_SHARED) {
        note_shared(g, survey, spvd_local_of(g->analysis, racer->access.inst[racer->access.word]));
    } else if (racer->writes) {
        memory->unit = MIN(memory->unit, racer->runs.unit);
        note_target(memory, racer->access.origin);
    }
}

static void note_barrier(struct spvd_guard *g, struct spvd_survey *survey, const uint32_t *barrier)
{
    for (int i = 0; i < SPVD_MEMORY_CLASSES; i++) {
        enum spvd_reach reach = spvd_barrier_reach(g->analysis, barrier, (enum spvd_memory_class)i);
        const struct spvd_entry_point *entry = spvd_lone_entry(g->analysis);
        survey->memory[i].has_subgroups |= reach == SPVD_REACHES_SUBGROUP;
        if (reach && entry && !spvd_has_workgroups(entry))
            survey->memory[i].problem = "barriers are followed only in a stage with workgroups";
        else if (reach == SPVD_REACHES_SUBGROUP && !spvd_may_add_subgroup_arithmetic(g->analysis))
            survey->memory[i].problem = "to follow a subgroup's barriers takes its arithmetic";
    }
}

static void note_instruction(struct spvd_guard *g, struct spvd_survey *survey, const uint32_t *inst)
{
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    struct spvd_racer racer;
    if (spvd_inst_op(inst) == SpvOpControlBarrier)
        note_barrier(g, survey, inst);
    for (uint32_t i = spvd_accesses_of(g->analysis, inst, accesses); i-- > 0;)
        if (spvd_racer_of(g, &accesses[i], &racer))
            note_racer(g, survey, &racer);
    for (uint32_t i = 0, first = spvd_first_pointer_word(g->module, inst); i < 2; i++)
        if (spvd_shared_racer_at(g, inst, first + i, &racer))
            note_racer(g, survey, &racer);
}

static const char *why_not_checked(struct spvd_guard *g, enum spvd_memory_class memory)
{
    const struct spvd_entry_point *entry = spvd_lone_entry(g->analysis);
    if (!entry || (spvd_has_workgroups(entry) && !spvd_workgroup_sides(g->analysis)))
        return "races are found only for one entry point at a time";
    if (g->request->flags & SPVD_REQUEST_NO_HANG_REPORTS)
        return SPVD_COUNTS_OUR_LOOPS;
    return memory == SPVD_IN_SHARED && entry->model != SpvExecutionModelGLCompute
               ? "two workgroups of a task or mesh shader may have one id"
               : NULL;
}

void spvd_survey_module(struct spvd_guard *g, struct spvd_survey *survey)
{
    const struct spvd_module *module = g->module;
    survey->memory[SPVD_IN_BUFFERS].unit = sizeof(uint32_t);
    for (uint32_t i = 0; i < g->calls->order_count; i++) {
        if (!g->calls->reached[g->calls->order[i]])
            continue;
        const struct spvd_cfg *cfg =
            spvd_cfg_of(g->analysis, &module->functions.items[g->calls->order[i]]);
        for (const struct spvd_node *node = cfg->nodes; node < cfg->nodes + cfg->count; node++)
            SPVD_EACH_INST (module, inst, node->block->body, node->block->tail)
                note_instruction(g, survey, inst);
    }
    for (int i = 0; i < SPVD_MEMORY_CLASSES; i++) {
        const char *problem = why_not_checked(g, (enum spvd_memory_class)i);
        survey->memory[i].problem = problem ? problem : survey->memory[i].problem;
    }
}
