#include "pipeline_plans.h"

#include "client/layer/report/unchecked.h"
#include "lean.h"
#include "mappings.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

/* A guess, which only sizes the room for records. */
enum { SITES_OF_AN_EXECUTION_SET = 1024 };

static void read_stages(const struct pipeline_call *call, const struct plan *plan)
{
    struct state *state = call->instrumenter->state;
    const bool may_prove = settings.proofs != PROOFS_OFF && call->point != POINT_RAY_TRACING;
    const struct pipeline_parts *parts = &plan->parts;
    struct draw_traits traits = plan->executable->variants.traits;
    /* The passes know whether the shader discards. */
    bool suits_any_draw = traits.parts & FRAGMENT_OUTPUT_PART &&
                          !early_tests_would_show(traits.fixed | traits.dynamic | IS_QUERIED);
    for (uint32_t i = 0; i < parts->stage_count; i++) {
        const VkPipelineShaderStageCreateInfo *stage = &parts->stages[i];
        bool may_be_early = suits_any_draw && stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT;
        plan->sources[i] = (struct shader_source){
            .robustness = stage_robustness(state->gpu->robustness, parts->chain, stage->pNext),
            .flags = (may_be_early ? SPVD_REQUEST_EARLY_FRAGMENT_TESTS : 0) |
                     (may_prove ? SPVD_REQUEST_SUMMARY : 0),
            .result = call->recipe ? held_result_share(call->recipe->results[i]) : NULL,
            .unchecked_reason = parts->unchecked_reason,
        };
        read_stage(state, stage, &plan->sources[i]);
        if (stage->stage == VK_SHADER_STAGE_VERTEX_BIT)
            plan->executable->stages.vertex_robustness =
                stage_vertex_robustness(parts->chain, stage->pNext);
    }
}

static bool replace_stage(const struct plan *plan, struct replacements *replacements,
                          VkPipelineShaderStageCreateInfo *stage, struct spvd_result *result)
{
    VkPipelineShaderStageCreateInfo changed = *stage;
    if ((uses_heaps(plan->executable) &&
         !mappings_add_root(replacements->arena, &changed.pNext, stage->stage)) ||
        !replacements_add(replacements, &changed, result))
        return false;
    *stage = changed;
    return true;
}

/* Each source holds its result between the two loops. A ray-tracing pipeline can have no plain
 * variant to fall back on, since the program has its groups' handles. */
static void instrument_stages(const struct pipeline_call *call, const struct plan *plan,
                              struct replacements *replacements)
{
    bool has_unchecked = plan->executable->stages.has_unchecked;
    for (uint32_t i = 0; i < plan->parts.stage_count; i++) {
        const VkPipelineShaderStageCreateInfo *stage = &plan->parts.stages[i];
        struct shader_source *source = &plan->sources[i];
        count_unknown_parts("a shader stage", stage->pNext, stage->flags & ~KNOWN_STAGE_FLAGS);
        if (call->recipe && call->recipe->has_results && !source->result)
            source->outcome = call->recipe->outcomes[i];
        else
            source->result =
                shader_instrument(call->instrumenter, plan->executable->layout, source);
        has_unchecked |= !source->outcome.is_checked;
    }
    lean_plan(call, plan->given, &plan->parts, plan->sources, plan->executable);
    const bool lacks_root =
        has_unchecked && call->point == POINT_RAY_TRACING && uses_heaps(plan->executable);
    for (uint32_t i = 0; i < plan->parts.stage_count; i++) {
        struct shader_source *source = &plan->sources[i];
        struct spvd_result *result = source->result;
        source->result = NULL;
        if (result && !lacks_root &&
            replace_stage(plan, replacements, &plan->parts.stages[i], result)) {
            executable_add_sites(plan->executable, spvd_result_sites(result));
        } else if (result) {
            shader_discard(source, result,
                           lacks_root
                               ? "another ray-tracing stage may read the last 8 bytes of push data"
                               : IS_REFUSED);
        }
        executable_add_stage(plan->executable, source);
    }
}

/* A library with independent sets knows only some of them, and the link may name no layout. */
static void inherit(struct executable *executable, const struct executable *library)
{
    if (!library || !library->layout)
        return;
    if (!executable->layout || (library->needs_root && executable->layout->has_root_set !=
                                                           library->layout->has_root_set)) {
        object_release(executable->layout);
        executable->layout = object_retain(library->layout);
    }
    layout_interface_merge(&executable->interfaces, &library->interfaces);
    for (uint32_t set = 0; set < library->interfaces.count; set++)
        executable->sites_by_set[set] += library->sites_by_set[set];
    executable->needs_root |= library->needs_root;
    executable->checks |= library->checks;
    executable->site_count += library->site_count;
    executable->shader_bits |= library->shader_bits;
}

/* A pipeline with a mesh shader ignores that state, whose pointer may then be wild. */
static bool has_own_vertex_input(const struct pipeline_parts *parts)
{
    bool has_vertex_shader = false;
    for (uint32_t i = 0; i < parts->stage_count; i++)
        has_vertex_shader |= parts->stages[i].stage == VK_SHADER_STAGE_VERTEX_BIT;
    return parts->own_parts & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT &&
           (has_vertex_shader ||
            (!parts->libraries &&
             !(parts->own_parts & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT)));
}

static void read_draw_state(struct state *state, struct spvd_arena *arena, const void *info,
                            const struct plan *plan)
{
    const VkPipelineLibraryCreateInfoKHR *libraries = plan->parts.libraries;
    struct draw_traits *traits = &plan->executable->variants.traits;
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const struct executable *library = FIND(state, OBJECT_PIPELINE, libraries->pLibraries[i]);
        draw_traits_merge(traits, library ? library->variants.traits
                                          : (struct draw_traits){ .fixed = IS_OPAQUE });
        if (library)
            colour_state_inherit(&plan->executable->colours, &library->colours,
                                 library->variants.traits.parts);
        if (library && !plan->executable->vertex_layout)
            plan->executable->vertex_layout = vertex_layout_copy(library->vertex_layout);
    }
    if ((settings.finds_hazards || settings.checks_draws) && !plan->executable->vertex_layout &&
        has_own_vertex_input(&plan->parts))
        plan->executable->vertex_layout = vertex_layout_of_pipeline(info);
    colour_state_read(&plan->executable->colours, state, info, plan->parts.own_parts);
    draw_traits_add(traits, arena, info, pipeline_flags(&plan->parts), plan->parts.own_parts);
}

static const char *why_as_written(const struct pipeline_call *call, const struct layout *layout,
                                  const struct pipeline_parts *parts)
{
    const uint64_t flags = pipeline_flags(parts);
    const VkPipelineBinaryInfoKHR *binaries = chain_find(parts->chain, TYPE_PIPELINE_BINARIES);
    if (binaries && binaries->binaryCount > 0)
        return "the program made its pipeline from binaries";
    if (flags & PIPELINE_CREATE_EXECUTION_GRAPH)
        return IS_GRAPH_NODE;
    if (flags & VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV)
        return "its pipeline is for NVIDIA's generated commands";
    if (flags & PIPELINE_CREATE_DESCRIPTOR_HEAP && flags & PIPELINE_CREATE_INDIRECT_BINDABLE)
        return "its pipeline uses heaps, and the device may bind it";
    if (flags & PIPELINE_CREATE_DESCRIPTOR_HEAP && flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR &&
        call->point == POINT_RAY_TRACING)
        return "its pipeline is a ray-tracing library that uses heaps";
    if (!layout || !layout->has_root_set)
        return NULL;
    if (flags & PIPELINE_CREATE_INDIRECT_BINDABLE)
        return NO_ROOM_BESIDE("the device may bind its pipeline");
    return flags & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT
               ? NO_ROOM_BESIDE("descriptor buffers")
               : NULL;
}

VkResult name_checked_libraries(struct state *state, struct spvd_arena *arena, const void **chain)
{
    VkPipeline *handles;
    uint32_t count;
    if (!chain_edit_libraries(arena, chain, &handles, &count))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        const struct executable *library = FIND(state, OBJECT_PIPELINE, handles[i]);
        if (!library || !library->recipe)
            continue;
        if (!library->recipe->was_tried)
            return NEEDS_CHECKED_LIBRARIES;
        const struct executable *checked = library->recipe->checked;
        if (!checked)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        handles[i] = (VkPipeline)checked->object.handle;
    }
    return VK_SUCCESS;
}

/* Under a budget a pipeline is made as the program wrote it. One that cannot be checked later is
 * checked now, and so are its libraries. */
static VkResult plan_budget(const struct pipeline_call *call, struct spvd_arena *arena, void *info,
                            struct plan *plan)
{
    struct state *state = call->instrumenter->state;
    const VkPipelineLibraryCreateInfoKHR *libraries = plan->parts.libraries;
    bool may_be_left = !call->instrumenter->compiles_ahead, has_several_views = false;
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const struct executable *library = FIND(state, OBJECT_PIPELINE, libraries->pLibraries[i]);
        may_be_left &= library && library->recipe;
        has_several_views |= may_be_left && library->recipe->has_several_views;
    }
    struct recipe *recipe = may_be_left ? recipe_create(call, plan->given, &plan->parts) : NULL;
    plan->executable->recipe = recipe;
    if (recipe)
        recipe->has_several_views |= has_several_views;
    if (recipe || !libraries || call->point != POINT_GRAPHICS)
        return VK_SUCCESS;
    const void **chain = &((struct any_info *)info)->pNext;
    const VkResult result = name_checked_libraries(state, arena, chain);
    plan->parts.chain = *chain;
    plan->parts.libraries = chain_find(*chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    return result;
}

VkResult plan_make(const struct pipeline_call *call, struct spvd_arena *arena, void *info,
                   struct plan *plan)
{
    struct state *state = call->instrumenter->state;
    struct pipeline_parts parts = call->open(arena, info);
    plan->sources = spvd_arena_zalloc(arena, parts.stage_count + 1, sizeof(*plan->sources));
    const uint64_t flags = pipeline_flags(&parts);
    struct layout *layout = flags & PIPELINE_CREATE_DESCRIPTOR_HEAP
                                ? state->heap_layout
                                : FIND(state, OBJECT_PIPELINE_LAYOUT, parts.layout);
    if (!parts.stages || !plan->sources ||
        !(plan->executable = executable_new(OBJECT_PIPELINE, layout)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    parts.unchecked_reason = why_as_written(call, layout, &parts);
    plan->executable->stages.forbidden_ray_flags =
        (flags & VK_PIPELINE_CREATE_RAY_TRACING_SKIP_TRIANGLES_BIT_KHR ? SpvRayFlagsSkipAABBsKHRMask
                                                                       : 0) |
        (flags & VK_PIPELINE_CREATE_RAY_TRACING_SKIP_AABBS_BIT_KHR ? SpvRayFlagsSkipTrianglesKHRMask
                                                                   : 0);
    plan->parts = parts;
    const VkResult result =
        settings.budget > 0 && !call->recipe ? plan_budget(call, arena, info, plan) : VK_SUCCESS;
    if (result != VK_SUCCESS)
        return result;
    if (call->point == POINT_GRAPHICS)
        read_draw_state(state, arena, info, plan);
    read_stages(call, plan);
    return VK_SUCCESS;
}

static bool is_known_by_identifier(const struct pipeline_parts *parts)
{
    bool is_known = false;
    for (uint32_t i = 0; i < parts->stage_count; i++) {
        const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier =
            chain_find(parts->stages[i].pNext,
                       VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
        is_known |= identifier && identifier->identifierSize > 0;
    }
    return is_known;
}

/* Every stage is sent before any is waited for, so that the daemon works on them side by side. An
 * identifier fails as if no cache had it, so that the program comes back with its SPIR-V. */
struct batch_member plan_send_stages(const struct pipeline_call *call, uint32_t index,
                                     const struct plan *plan)
{
    struct batch_member member = { plan->parts.chain, .flags = pipeline_flags(&plan->parts) };
    memcpy(&member.base_index,
           (const char *)call->infos + index * call->info_size + call->base_index_offset,
           sizeof(member.base_index));
    if (is_left_for_later(plan) || (call->recipe && call->recipe->has_results))
        return member;
    member.is_pending = !call->instrumenter->unchecked_reason && !plan->parts.unchecked_reason &&
                        is_known_by_identifier(&plan->parts);
    if (call->count > 1 || plan->parts.stage_count > 1 ||
        member.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
        for (uint32_t i = 0; i < plan->parts.stage_count; i++)
            member.is_pending |=
                !shader_send(call->instrumenter, plan->executable->layout, &plan->sources[i]);
    return member;
}

static void send_variants(struct instrumenter *instrumenter, struct spvd_arena *arena,
                          struct plan *plan)
{
    struct executable *executable = plan->executable;
    if (pipeline_flags(&plan->parts) & PIPELINE_CREATE_INDIRECT_BINDABLE ||
        instrumenter->unchecked_reason)
        executable->variants.traits.fixed |= IS_OPAQUE;
    for (uint32_t i = 0; i < plan->parts.stage_count; i++)
        if (plan->sources[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT)
            plan->variants = variant_shaders_send(instrumenter, arena, executable->layout,
                                                  &plan->sources[i], executable->variants.traits);
}

void plan_complete(const struct pipeline_call *call, struct plan *plan,
                   struct replacements *replacements)
{
    struct instrumenter *instrumenter = call->instrumenter;
    struct state *state = instrumenter->state;
    const struct pipeline_parts *parts = &plan->parts;
    struct executable *executable = plan->executable;
    uint64_t flags = pipeline_flags(parts);
    bool has_root_set = executable->layout && executable->layout->has_root_set;
    if (is_left_for_later(plan)) {
        for (uint32_t i = 0; parts->libraries && i < parts->libraries->libraryCount; i++)
            inherit(executable, FIND(state, OBJECT_PIPELINE, parts->libraries->pLibraries[i]));
        return;
    }
    count_unknown_parts("a pipeline", parts->chain, flags & ~KNOWN_PIPELINE_FLAGS);
    for (uint32_t i = 0; parts->libraries && i < parts->libraries->libraryCount; i++) {
        const struct executable *library =
            FIND(state, OBJECT_PIPELINE, parts->libraries->pLibraries[i]);
        if (library)
            stage_interface_merge(&executable->stages, &library->stages);
    }
    instrument_stages(call, plan, replacements);
    send_variants(instrumenter, replacements->arena, plan);
    for (uint32_t i = 0; parts->libraries && i < parts->libraries->libraryCount; i++)
        inherit(executable, FIND(state, OBJECT_PIPELINE, parts->libraries->pLibraries[i]));
    /* Generated commands go on from it to others of its layout, which may need a root. */
    if (flags & PIPELINE_CREATE_INDIRECT_BINDABLE && !has_root_set && !uses_heaps(executable) &&
        layout_has_root(executable->layout, call->point) && !instrumenter->unchecked_reason) {
        executable->needs_root = true;
        executable->checks |= SPVD_CHECK_PRINTF;
        executable->site_count += SITES_OF_AN_EXECUTION_SET;
    }
    if (executable->needs_root)
        layout_interface_prepare(state, &executable->interfaces);
}
