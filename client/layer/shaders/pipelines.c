#include "pipelines.h"

#include <string.h>

static void create_variants(const struct pipeline_call *call, struct spvd_arena *arena,
                            const struct plan *plan, const void *info)
{
    const struct variant_call variants = {
        call->instrumenter->state, arena, call->cache, info, plan->parts.own_parts, plan->variants,
    };
    bool may_wait =
        !(pipeline_flags(&plan->parts) & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
    if (may_wait || !plan->variants || plan->variants->are_ready)
        variant_pipelines_create(&variants, &plan->executable->variants);
}

static void destroy_created(const struct pipeline_call *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        call->gpu->next.DestroyPipeline(call->gpu->handle, call->out[i], call->allocator);
        call->out[i] = VK_NULL_HANDLE;
    }
}

static VkResult create_or_fall_back(const struct pipeline_call *call, const void *infos,
                                    const struct replacement *replacements, bool *fell_back)
{
    VkResult result = call->create(call, infos);
    /* A lean pipeline is a better stand-in for its checked variant. */
    *fell_back = result < 0 && replacements && !call->recipe;
    if (!*fell_back)
        return result;
    destroy_created(call);
    result = call->create(call, call->infos);
    bool made_any = false;
    for (uint32_t i = 0; i < call->count; i++)
        made_any |= call->out[i] != VK_NULL_HANDLE;
    for (; made_any && replacements; replacements = replacements->next)
        shader_withdraw(replacements->result, IS_REFUSED);
    return result;
}

/* Moves the infos of the chosen pipelines to the front. */
static void close_gaps(const struct pipeline_call *call, const struct batch_member *members,
                       char *infos)
{
    for (uint32_t i = 0; i < call->count; i++) {
        if (members[i].place == BATCH_LEFT_OUT)
            continue;
        char *info = infos + (size_t)members[i].place * call->info_size;
        memmove(info, infos + i * call->info_size, call->info_size);
        memcpy(info + call->base_index_offset, &members[i].base_index, sizeof(int32_t));
    }
}

static bool needs_plain_variant(const struct plan *plan)
{
    const struct executable *executable = plan->executable;
    const uint64_t flags = pipeline_flags(&plan->parts);
    const bool may_meet_unchecked =
        executable->stages.has_unchecked || flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return executable->needs_root &&
           (flags & PIPELINE_CREATE_CAPTURE_DATA || (uses_heaps(executable) && may_meet_unchecked));
}

/* A pipeline that cannot have it fails too. */
static VkResult create_plain_variant(const struct pipeline_call *call, struct spvd_arena *arena,
                                     uint32_t index, struct variants *variants)
{
    VkPipeline plain = VK_NULL_HANDLE;
    struct pipeline_call lone = *call;
    lone.count = 1;
    lone.allocator = NULL;
    lone.out = &plain;
    const void *info = variant_describe_plain(call->instrumenter->state, arena,
                                              (const char *)call->infos + index * call->info_size,
                                              call->info_size);
    const VkResult result = info ? call->create(&lone, info) : VK_ERROR_OUT_OF_HOST_MEMORY;
    variants->gpu = call->gpu;
    variants->handles[VARIANT_PLAIN] = KEY(plain);
    if (!plain) {
        call->gpu->next.DestroyPipeline(call->gpu->handle, call->out[index], call->allocator);
        call->out[index] = VK_NULL_HANDLE;
    }
    return result;
}

/* infos is the copy that the plans point into. */
static VkResult create_chosen(const struct pipeline_call *call, char *infos, struct plan *plans,
                              struct batch_member *members, struct replacements *replacements)
{
    struct spvd_arena *arena = replacements->arena;
    struct pipeline_call chosen = *call;
    char *originals = copy_array(arena, call->infos, call->count, 0, call->info_size);
    chosen.infos = originals;
    chosen.count = batch_choose(members, call->count);
    chosen.out = spvd_arena_zalloc(arena, chosen.count + 1, sizeof(VkPipeline));
    if (!originals || !chosen.out)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < call->count; i++)
        if (members[i].place != BATCH_LEFT_OUT)
            plan_complete(call, &plans[i], replacements);
    close_gaps(call, members, infos);
    close_gaps(call, members, originals);

    bool fell_back = false;
    VkResult result = chosen.count > 0
                          ? create_or_fall_back(&chosen, infos, replacements->first, &fell_back)
                          : VK_SUCCESS;
    for (uint32_t i = 0; i < call->count; i++) {
        if (members[i].place != BATCH_LEFT_OUT)
            call->out[i] = chosen.out[members[i].place];
        plans[i].executable->stages.has_unchecked |= fell_back;
        if (call->out[i] && call->point == POINT_GRAPHICS && !fell_back &&
            !is_left_for_later(&plans[i]))
            create_variants(call, arena, &plans[i],
                            infos + (size_t)members[i].place * call->info_size);
        const VkResult plain =
            call->out[i] && needs_plain_variant(&plans[i])
                ? create_plain_variant(call, arena, i, &plans[i].executable->variants)
                : VK_SUCCESS;
        result = result < 0 || plain == VK_SUCCESS ? result : plain;
    }
    return result == VK_SUCCESS && chosen.count < call->count ? VK_PIPELINE_COMPILE_REQUIRED
                                                              : result;
}

static VkResult keep_executables(const struct pipeline_call *call, struct plan *plans,
                                 VkResult result)
{
    for (uint32_t i = 0; i < call->count; i++) {
        if (!call->out[i])
            continue;
        plans[i].executable->program_handle = call->recipe ? call->recipe->program_handle : 0;
        plans[i].executable->variants.gpu = call->gpu;
        if (plans[i].executable->recipe)
            plans[i].executable->recipe->program_handle = KEY(call->out[i]);
        if (!state_add(call->instrumenter->state, plans[i].executable, KEY(call->out[i]))) {
            if (!call->recipe)
                call->gpu->next.DestroyPipeline(call->gpu->handle, call->out[i], call->allocator);
            call->out[i] = VK_NULL_HANDLE;
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
        plans[i].executable = NULL;
    }
    return result;
}

VkResult pipelines_create(const struct pipeline_call *call)
{
    struct spvd_arena arena = CALL_ARENA;
    struct replacements replacements = { .gpu = call->gpu, .arena = &arena };
    char *infos = copy_array(&arena, call->infos, call->count, 0, call->info_size);
    struct plan *plans = spvd_arena_zalloc(&arena, call->count + 1, sizeof(*plans));
    struct batch_member *members = spvd_arena_zalloc(&arena, call->count + 1, sizeof(*members));
    VkResult result = infos && plans && members ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < call->count; i++) {
        call->out[i] = VK_NULL_HANDLE;
        if (result != VK_SUCCESS)
            continue;
        plans[i].given = (const char *)call->infos + i * call->info_size;
        result = plan_make(call, &arena, infos + i * call->info_size, &plans[i]);
        if (result == VK_SUCCESS)
            members[i] = plan_send_stages(call, i, &plans[i]);
    }
    if (result == VK_SUCCESS)
        result = keep_executables(call, plans,
                                  create_chosen(call, infos, plans, members, &replacements));

    for (uint32_t i = 0; plans && i < call->count; i++) {
        variant_shaders_release(plans[i].variants);
        if (plans[i].executable)
            recipe_unpin(plans[i].executable->recipe);
        object_release(plans[i].executable);
        for (uint32_t stage = 0; stage < plans[i].parts.stage_count; stage++)
            shader_source_release(&plans[i].sources[stage]);
    }
    replacements_release(&replacements);
    spvd_arena_free(&arena);
    return result;
}

void pipeline_count_stages(struct instrumenter *instrumenter, uint32_t count,
                           const VkPipelineShaderStageCreateInfo *stages, const char *reason)
{
    for (uint32_t i = 0; stages && i < count; i++) {
        struct shader_source source = { .unchecked_reason = reason };
        read_stage(instrumenter->state, &stages[i], &source);
        shader_instrument(instrumenter, NULL, &source);
    }
}
