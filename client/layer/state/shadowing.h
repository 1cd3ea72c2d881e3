/* Which resources have shadows, and what part of one a descriptor names. Whatever the layer cannot
 * follow has none, and so counts as written. */
#ifndef SPVD_LAYER_STATE_SHADOWING_H
#define SPVD_LAYER_STATE_SHADOWING_H

#include "resources.h"

/* For a resource's is_followed. */
bool shadowing_follows_memory(const VkMemoryAllocateInfo *info);
bool shadowing_follows_buffer(const VkBufferCreateInfo *info, uint64_t usage);
bool shadowing_follows_image(const VkImageCreateInfo *info);

/* These take NULL for a resource. They take the state's lock. */
void shadowing_add_image(struct resource *image);
void shadowing_bind_buffer(struct resource *buffer, struct resource *memory, uint64_t offset);
/* For a mapping, a sparse buffer or a linear image, whose bytes a buffer can read. */
void shadowing_expose(struct resource *memory, uint64_t offset, uint64_t size);

/* Of a descriptor with that place and state. resource may be NULL. */
struct spvd_shadow_view shadow_view_of(const struct resource *resource, uint64_t place,
                                       uint32_t state);

#endif
