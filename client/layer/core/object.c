#include "object.h"

#include <stdlib.h>

void *object_new(enum object_kind kind, size_t size, void (*finish)(void *object))
{
    struct object *object = calloc(1, size);
    if (object)
        *object = (struct object){ .finish = finish, .references = 1, .kind = kind };
    return object;
}

void *object_retain(void *object)
{
    if (object)
        ((struct object *)object)->references++;
    return object;
}

void object_release(void *object)
{
    struct object *own = object;
    if (!own || --own->references > 0)
        return;
    if (own->finish)
        own->finish(own);
    free(own->destruction);
    free(own->name);
    free(own);
}

VkObjectType object_type(enum object_kind kind)
{
    static const VkObjectType types[OBJECT_KINDS] = {
        [OBJECT_BUFFER] = VK_OBJECT_TYPE_BUFFER,
        [OBJECT_BUFFER_VIEW] = VK_OBJECT_TYPE_BUFFER_VIEW,
        [OBJECT_IMAGE] = VK_OBJECT_TYPE_IMAGE,
        [OBJECT_IMAGE_VIEW] = VK_OBJECT_TYPE_IMAGE_VIEW,
        [OBJECT_SAMPLER] = VK_OBJECT_TYPE_SAMPLER,
        [OBJECT_ACCELERATION_STRUCTURE] = VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR,
        [OBJECT_SET] = VK_OBJECT_TYPE_DESCRIPTOR_SET,
        [OBJECT_MODULE] = VK_OBJECT_TYPE_SHADER_MODULE,
        [OBJECT_PIPELINE] = VK_OBJECT_TYPE_PIPELINE,
        [OBJECT_SHADER] = VK_OBJECT_TYPE_SHADER_EXT,
        [OBJECT_COMMAND_BUFFER] = VK_OBJECT_TYPE_COMMAND_BUFFER,
        [OBJECT_QUEUE] = VK_OBJECT_TYPE_QUEUE,
    };
    return types[kind];
}
