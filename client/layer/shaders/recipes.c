#include "recipes.h"

#include "client/layer/state/pins.h"
#include "info_copies.h"
#include "stages.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

enum { FIRST_INSTRUCTION = 5 };
#define CAPABILITY (2U << SpvWordCountShift | SpvOpCapability)

/* The program, or the device, goes on to use such a pipeline in ways that a swap would break. */
#define FLAGS_OF_ONE_VARIANT                                                                       \
    (PIPELINE_CREATE_CAPTURE_DATA | PIPELINE_CREATE_INDIRECT_BINDABLE | ~KNOWN_PIPELINE_FLAGS)

/* No pipeline may be bound while transform feedback is on. */
static bool may_feed_back(struct state *state, const VkPipelineShaderStageCreateInfo *stage)
{
    struct shader_source source = { 0 };
    read_stage(state, stage, &source);
    const uint32_t *words = source.code;
    const size_t count = source.code_size / sizeof(*words);
    for (size_t at = FIRST_INSTRUCTION; at + 1 < count && words[at] == CAPABILITY; at += 2)
        if (words[at + 1] == SpvCapabilityTransformFeedback)
            return true;
    return !words;
}

static void *pin(struct recipe *recipe, enum object_kind kind, uint64_t handle)
{
    struct object *object = object_pin(recipe->call.instrumenter->state, kind, handle);
    if (object)
        recipe->pinned[recipe->pin_count++] = object;
    return object;
}

static bool pin_shaders(struct recipe *recipe, const struct pipeline_parts *parts)
{
    struct state *state = recipe->call.instrumenter->state;
    for (uint32_t i = 0; i < parts->stage_count; i++)
        if (may_feed_back(state, &parts->stages[i]) ||
            (parts->stages[i].module && !pin(recipe, OBJECT_MODULE, KEY(parts->stages[i].module))))
            return false;
    for (uint32_t i = 0; parts->libraries && i < parts->libraries->libraryCount; i++)
        if (!pin(recipe, OBJECT_PIPELINE, KEY(parts->libraries->pLibraries[i])))
            return false;
    return true;
}

/* Where a library has no use for a layout or a render pass, the handle may be anything. */
static const void *copy_graphics(struct recipe *recipe, const VkGraphicsPipelineCreateInfo *given,
                                 const struct pipeline_parts *parts, bool has_layout)
{
    const VkGraphicsPipelineLibraryFlagsEXT own = parts->own_parts;
    const bool links = parts->libraries && parts->libraries->libraryCount > 0;
    const bool needs_pass =
        own & ~(uint32_t)VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
    const struct render_pass *pass = pin(recipe, OBJECT_RENDER_PASS, KEY(given->renderPass));
    if ((links && own) ||
        (needs_pass && given->renderPass && (!pass || given->subpass >= pass->subpass_count)))
        return NULL;
    VkGraphicsPipelineCreateInfo *info = copy_graphics_info(
        &recipe->arena, given, own, pass && needs_pass ? &pass->subpasses[given->subpass] : NULL);
    if (!info)
        return NULL;
    info->renderPass = pass ? info->renderPass : VK_NULL_HANDLE;
    info->layout = has_layout ? info->layout : VK_NULL_HANDLE;
    const VkPipelineRenderingCreateInfo *rendering =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    recipe->has_several_views = pass ? pass->has_several_views : rendering && rendering->viewMask;
    return info;
}

static bool fill_recipe(struct recipe *recipe, const void *info, const struct pipeline_parts *parts)
{
    const size_t libraries = parts->libraries ? parts->libraries->libraryCount : 0;
    recipe->pinned =
        spvd_arena_alloc(&recipe->arena, 2 + MOST_STAGES + libraries, sizeof(struct object *));
    if (!recipe->pinned || !pin_shaders(recipe, parts))
        return false;
    const bool has_layout = pin(recipe, OBJECT_PIPELINE_LAYOUT, KEY(parts->layout));
    if (!has_layout && parts->layout && parts->stage_count > 0)
        return false;
    recipe->call.infos = recipe->call.point == POINT_COMPUTE
                             ? copy_compute_info(&recipe->arena, info)
                             : copy_graphics(recipe, info, parts, has_layout);
    return recipe->call.infos;
}

struct recipe *recipe_create(const struct pipeline_call *call, const void *info,
                             const struct pipeline_parts *parts)
{
    if (call->point == POINT_RAY_TRACING || call->recipe || parts->unchecked_reason ||
        call->instrumenter->unchecked_reason || parts->stage_count > MOST_STAGES ||
        pipeline_flags(parts) & FLAGS_OF_ONE_VARIANT)
        return NULL;
    /* The recipes of its links would keep it for longer than its allocator need last. */
    if (call->allocator && pipeline_flags(parts) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)
        return NULL;
    struct recipe *recipe = malloc(sizeof(*recipe));
    if (!recipe)
        return NULL;
    *recipe = (struct recipe){ .arena = { .limit = CALL_ARENA.limit, .first_chunk = 1024 },
                               .call = *call,
                               .lock = PTHREAD_MUTEX_INITIALIZER };
    /* The program's cache and allocator are its to end, and to keep to its own threads. */
    recipe->call.cache = VK_NULL_HANDLE;
    recipe->call.allocator = NULL;
    recipe->call.count = 1;
    recipe->call.recipe = recipe;
    if (fill_recipe(recipe, info, parts))
        return recipe;
    recipe_unpin(recipe);
    recipe_free(recipe);
    return NULL;
}

void recipe_unpin(struct recipe *recipe)
{
    while (recipe && recipe->pin_count > 0)
        object_unpin(recipe->call.instrumenter->state, recipe->pinned[--recipe->pin_count]);
}

void recipe_free(struct recipe *recipe)
{
    if (!recipe)
        return;
    for (size_t i = 0; i < MOST_STAGES; i++)
        held_result_drop(recipe->results[i]);
    object_release(recipe->account);
    spvd_arena_free(&recipe->arena);
    free(recipe);
}
