/* Makes the variants of a fragment shader object, and of those that are linked to it. If anything
 * fails they have none, which costs only device time. */
#ifndef SPVD_LAYER_SHADERS_VARIANT_OBJECTS_H
#define SPVD_LAYER_SHADERS_VARIANT_OBJECTS_H

#include "executables.h"

/* infos and executables are those of one call, in which the shader has that index. */
void variant_objects_create(struct variant_shaders *shaders, uint32_t count,
                            const VkShaderCreateInfoEXT *infos,
                            struct executable *const *executables, uint32_t index);

#endif
