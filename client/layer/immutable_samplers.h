/* The samplers that a set layout gives its sets. Shapes leave them out, since layouts that differ
 * only in them look alike to shaders. */
#ifndef SPVD_LAYER_IMMUTABLE_SAMPLERS_H
#define SPVD_LAYER_IMMUTABLE_SAMPLERS_H

#include "sets.h"

/* Those that find no memory here stay unknown. */
void immutable_samplers_remember(struct device *device, VkDescriptorSetLayout layout,
                                 const struct shape *shape,
                                 const VkDescriptorSetLayoutCreateInfo *info);
void immutable_samplers_forget(struct device *device, VkDescriptorSetLayout layout);

/* Has a new set's descriptors use them. Needs the state_lock. */
void immutable_samplers_give(struct device *device, VkDescriptorSetLayout layout, struct set *set);

#endif
