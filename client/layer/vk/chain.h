/* Reading and changing pNext chains. The program's own may be in read-only memory. */
#ifndef SPVD_LAYER_VK_CHAIN_H
#define SPVD_LAYER_VK_CHAIN_H

#include "api.h"
#include "common/arena.h"

#include <stdbool.h>

/* For the copies that live as long as one call. It starts small, since each command buffer has one
 * too, and a 32-bit program has little address space. */
#define CALL_ARENA ((struct spvd_arena){ .limit = SIZE_MAX / 2, .first_chunk = 4096 })

const void *chain_find(const void *chain, VkStructureType type);

/* For a struct of features, the first of which is its extension's main one. */
bool chain_has_feature(const void *chain, VkStructureType type);

/* Replaces *chain with one whose struct of that type is a copy, and returns the copy. NULL if there
 * is no such struct or memory ran out. */
void *chain_edit(struct spvd_arena *arena, const void **chain, VkStructureType type, size_t size);

/* The same, but a chain without such a struct gains one of zeros. */
void *chain_provide(struct spvd_arena *arena, const void **chain, VkStructureType type,
                    size_t size);

/* As chain_edit() does, for a chain without that struct. False only if memory ran out. */
bool chain_remove(struct spvd_arena *arena, const void **chain, VkStructureType type);

/* For a struct of any size, behind a pointer that may be wild. NULL if it cannot be read. */
void *copy_unknown_struct(struct spvd_arena *arena, const void *source);

/* Gives a chain its own copy of its libraries' handles, to be changed. count is 0 if it links none.
 * False only if memory ran out. */
bool chain_edit_libraries(struct spvd_arena *arena, const void **chain, VkPipeline **handles,
                          uint32_t *count);

/* Makes room for extra elements after a copy of count. NULL if memory ran out. */
void *copy_array(struct spvd_arena *arena, const void *array, size_t count, size_t extra,
                 size_t size);

#endif
