#include "immutable_samplers.h"

#include <stdlib.h>

struct immutable_sampler {
    struct resource stand_in; /* it rests on the sampler, and so hears of its end */
    uint32_t at;              /* among the set's descriptors */
};

struct immutable_samplers {
    size_t count;
    struct immutable_sampler items[];
};

void immutable_samplers_remember(struct device *device, VkDescriptorSetLayout layout,
                                 const struct shape *shape,
                                 const VkDescriptorSetLayoutCreateInfo *info)
{
    size_t most = 0;
    for (uint32_t i = 0; i < shape->binding_count; i++)
        most += shape->extras[i].immutable_samplers ? shape->bindings[i].count : 0;
    if (most == 0)
        return;
    struct immutable_samplers *all =
        device_keep(device, OBJECT_IMMUTABLE_SAMPLERS, KEY(layout),
                    calloc(1, sizeof(*all) + most * sizeof(*all->items)), free);

    pthread_mutex_lock(&device->state_lock);
    /* Equal layouts may share a handle, and then the list is full already. */
    for (uint32_t i = 0; all && i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        const struct shape_binding *extra = &shape->extras[shape_find(shape, given->binding)];
        for (uint32_t k = 0;
             k < given->descriptorCount && extra->immutable_samplers && all->count < most; k++) {
            struct immutable_sampler *item = &all->items[all->count++];
            item->at = extra->first + k;
            use_point_at(&item->stand_in.parent,
                         FIND(device, OBJECT_SAMPLER, given->pImmutableSamplers[k]));
        }
    }
    pthread_mutex_unlock(&device->state_lock);
}

void immutable_samplers_forget(struct device *device, VkDescriptorSetLayout layout)
{
    struct immutable_samplers *all = TAKE(device, OBJECT_IMMUTABLE_SAMPLERS, layout);
    pthread_mutex_lock(&device->state_lock);
    for (size_t i = 0; all && i < all->count; i++)
        use_point_at(&all->items[i].stand_in.parent, NULL);
    pthread_mutex_unlock(&device->state_lock);
    free(all);
}

void immutable_samplers_give(struct device *device, VkDescriptorSetLayout layout, struct set *set)
{
    const struct immutable_samplers *all = FIND(device, OBJECT_IMMUTABLE_SAMPLERS, layout);
    for (size_t i = 0; all && i < all->count; i++) {
        const struct resource *stand_in = &all->items[i].stand_in;
        if (all->items[i].at >= set->descriptor_count ||
            !(stand_in->dead || stand_in->parent.resource))
            continue;
        struct use *use = &set->descriptors[all->items[i].at].sampler;
        use->set = set;
        use_point_at(use, stand_in->parent.resource);
        if (stand_in->dead)
            set_lose_resource(use);
    }
}
