#include "steps.h"

#include "client/run/settings.h"

struct step *steps_add(struct command_buffer *commands, enum step_kind kind, const char *name)
{
    struct step *step =
        settings.finds_hazards ? command_buffer_allocate(commands, sizeof(*step)) : NULL;
    if (!step)
        return NULL;
    struct recording *recording = commands->recording;
    *step = (struct step){ .name = name,
                           .label = commands->label,
                           .recorded = stack_capture(),
                           .kind = kind,
                           .action = NO_ACTION,
                           .number = commands->action_count };
    *(recording->last_step ? &recording->last_step->next : &recording->steps) = step;
    return recording->last_step = step;
}

static struct step *last_step(const struct command_buffer *commands)
{
    return commands->recording ? commands->recording->last_step : NULL;
}

void steps_add_access(struct command_buffer *commands, struct access access)
{
    struct step *step = last_step(commands);
    struct access *kept = step ? command_buffer_allocate(commands, sizeof(*kept)) : NULL;
    if (!kept)
        return;
    *kept = access;
    kept->next = step->accesses;
    step->accesses = kept;
}

void steps_add_dependency(struct command_buffer *commands, struct dependency dependency)
{
    struct step *step = last_step(commands);
    struct dependency *kept = step ? command_buffer_allocate(commands, sizeof(*kept)) : NULL;
    if (!kept)
        return;
    *kept = dependency;
    kept->next = step->dependencies;
    step->dependencies = kept;
}

static void touch(struct command_buffer *commands, const struct resource *resource,
                  struct region region, struct usage usage)
{
    if (regions_overlap(&region, &region))
        steps_add_access(commands,
                         access_to(resource, region, usage.stages, usage.types, usage.flags));
}

void steps_touch_buffer(struct command_buffer *commands, VkBuffer handle, uint64_t offset,
                        uint64_t size, struct usage usage)
{
    const struct resource *buffer = FIND(commands->recorder->state, OBJECT_BUFFER, handle);
    if (buffer && buffer->place)
        touch(commands, buffer, region_of_buffer(buffer, offset, size), usage);
}

void steps_touch_image(struct command_buffer *commands, VkImage handle,
                       const VkImageSubresourceRange *range, struct usage usage)
{
    const struct resource *image = FIND(commands->recorder->state, OBJECT_IMAGE, handle);
    if (image)
        touch(commands, image, region_of_image(image, range), usage);
}

void steps_touch_texels(struct command_buffer *commands, VkImage handle,
                        const VkImageSubresourceLayers *layers, VkOffset3D offset,
                        VkExtent3D extent, struct usage usage)
{
    const struct resource *image = FIND(commands->recorder->state, OBJECT_IMAGE, handle);
    const VkImageSubresourceRange range = { layers->aspectMask, layers->mipLevel, 1,
                                            layers->baseArrayLayer, layers->layerCount };
    if (!image)
        return;
    struct region region = region_of_image(image, &range);
    region_narrow(&region, image, offset, extent);
    touch(commands, image, region, usage);
}
