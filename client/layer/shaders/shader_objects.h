/* VK_EXT_shader_object. */
#ifndef SPVD_LAYER_SHADERS_SHADER_OBJECTS_H
#define SPVD_LAYER_SHADERS_SHADER_OBJECTS_H

#include "executables.h"

/* They stand for vkCreateShadersEXT and vkGetShaderBinaryDataEXT. */
VkResult shader_objects_create(struct instrumenter *instrumenter, uint32_t count,
                               const VkShaderCreateInfoEXT *given,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *out);
VkResult shader_object_get_binary(struct state *state, VkShaderEXT object, size_t *size, void *out);

#endif
