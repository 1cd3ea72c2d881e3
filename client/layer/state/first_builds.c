/* A structure is only a view of its buffer, so a build of one serves all at the same offset. */
#include "first_builds.h"

#include "client/run/settings.h"
#include "common/macros.h"

void first_builds_expect(struct resource *structure, VkAccelerationStructureTypeKHR type,
                         uint64_t offset)
{
    if (!settings.finds_mismatches || type == VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR)
        return;
    pthread_mutex_lock(&structure->state->lock);
    struct resource *buffer = structure->parent.resource;
    if (buffer) {
        struct first_builds *builds = &buffer->details.first_builds;
        structure->details.structure.offset = offset;
        structure->is_unbuilt = type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR &&
                                (offset < builds->least || offset >= builds->end);
        structure->awaits_build = true;
        builds->has_unbuilt |= structure->is_unbuilt;
    }
    pthread_mutex_unlock(&structure->state->lock);
}

bool first_builds_await(struct state *state, VkAccelerationStructureKHR handle)
{
    const struct resource *structure = FIND(state, OBJECT_ACCELERATION_STRUCTURE, handle);
    return structure && structure->awaits_build;
}

static void mark_built(struct resource *structure)
{
    const struct use *use;
    structure->is_unbuilt = false;
    LIST_FOREACH (use, &structure->users, link)
        if (use->owner && use->owner->see_built)
            use->owner->see_built(use);
}

static void note_in_buffer(struct resource *buffer, uint64_t offset)
{
    struct first_builds *builds = &buffer->details.first_builds;
    builds->least = builds->end ? MIN(builds->least, offset) : offset;
    builds->end = MAX(builds->end, offset + 1);
    for (struct use *use = LIST_FIRST(&buffer->users); builds->has_unbuilt && use;
         use = LIST_NEXT(use, link)) {
        struct resource *view = use->owner ? NULL : CONTAINER_OF(use, struct resource, parent);
        if (view && view->is_unbuilt && view->details.structure.offset == offset)
            mark_built(view);
    }
}

void first_builds_note(struct state *state, VkAccelerationStructureKHR handle)
{
    pthread_mutex_lock(&state->lock);
    struct resource *structure = FIND(state, OBJECT_ACCELERATION_STRUCTURE, handle);
    if (structure && atomic_exchange(&structure->awaits_build, false) && structure->parent.resource)
        note_in_buffer(structure->parent.resource, structure->details.structure.offset);
    pthread_mutex_unlock(&state->lock);
}
