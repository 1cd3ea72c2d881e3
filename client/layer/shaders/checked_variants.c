#include "checked_variants.h"

#include "pipeline_plans.h"
#include "pipelines.h"

#include <stdlib.h>
#include <string.h>

static void make_variants_of_libraries(struct state *state, const struct any_info *info)
{
    const VkPipelineLibraryCreateInfoKHR *libraries =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const struct executable *library = FIND(state, OBJECT_PIPELINE, libraries->pLibraries[i]);
        if (library && library->recipe)
            checked_variant_of(library->recipe);
    }
}

static struct executable *create(const struct recipe *recipe)
{
    struct state *state = recipe->call.instrumenter->state;
    struct spvd_arena arena = CALL_ARENA;
    VkPipeline handle = VK_NULL_HANDLE;
    struct pipeline_call call = recipe->call;
    struct any_info *info = copy_array(&arena, call.infos, 1, 0, call.info_size);
    call.infos = info;
    call.out = &handle;
    make_variants_of_libraries(state, recipe->call.infos);
    if (info && name_checked_libraries(state, &arena, &info->pNext) == VK_SUCCESS)
        pipelines_create(&call);
    spvd_arena_free(&arena);
    return FIND(state, OBJECT_PIPELINE, handle);
}

struct executable *checked_variant_of(struct recipe *recipe)
{
    if (recipe->was_tried)
        return recipe->checked;
    pthread_mutex_lock(&recipe->lock);
    if (!recipe->was_tried) {
        recipe->checked = create(recipe);
        for (size_t i = 0; i < MOST_STAGES; i++)
            held_result_drop(recipe->results[i]);
        memset(recipe->results, 0, sizeof(recipe->results));
        recipe->was_tried = true;
    }
    pthread_mutex_unlock(&recipe->lock);
    return recipe->checked;
}

static void make_variant_of(struct state *state, uint64_t pipeline)
{
    pthread_mutex_lock(&state->lock);
    struct executable *executable = FIND(state, OBJECT_PIPELINE, pipeline);
    executable = executable && executable->recipe ? object_retain(executable) : NULL;
    pthread_mutex_unlock(&state->lock);
    if (executable)
        checked_variant_of(executable->recipe);
    object_release(executable);
}

/* A second thread goes through them too, and so waits for the first. */
void checked_variants_make_ahead(struct instrumenter *instrumenter)
{
    struct state *state = instrumenter->state;
    if (!state->gpu->is_cpu || instrumenter->has_compiled_ahead)
        return;
    instrumenter->compiles_ahead = true;
    uint64_t *handles = table_copy_keys(&state->objects[OBJECT_PIPELINE]);
    for (const uint64_t *handle = handles; handle && *handle; handle++)
        make_variant_of(state, *handle);
    free(handles);
    instrumenter->has_compiled_ahead = true;
}

VkResult pipelines_create_in_time(const struct pipeline_call *call)
{
    VkResult result = pipelines_create(call);
    if (result == NEEDS_CHECKED_LIBRARIES) {
        for (uint32_t i = 0; i < call->count; i++)
            make_variants_of_libraries(
                call->instrumenter->state,
                (const void *)((const char *)call->infos + i * call->info_size));
        result = pipelines_create(call);
    }
    for (uint32_t i = 0; call->instrumenter->compiles_ahead && i < call->count; i++)
        make_variant_of(call->instrumenter->state, KEY(call->out[i]));
    return result;
}

void checked_variant_discard(struct recipe *recipe)
{
    struct state *state = recipe->call.instrumenter->state;
    /* Another thread may be making it ahead. */
    pthread_mutex_lock(&recipe->lock);
    recipe->was_tried = true;
    const struct executable *checked = atomic_exchange(&recipe->checked, NULL);
    pthread_mutex_unlock(&recipe->lock);
    if (checked)
        state_forget(state, OBJECT_PIPELINE, checked->object.handle);
    recipe_unpin(recipe);
}
