/* Mapped, coherent device memory, handed out in blocks. It goes back to the driver only with the
 * device, so a stale address in a recorded command still points at memory of ours. */
#ifndef SPVD_LAYER_CORE_HEAP_H
#define SPVD_LAYER_CORE_HEAP_H

#include "gpu.h"

#include <pthread.h>

enum heap_use {
    HEAP_INPUT,  /* shaders read it all the time, and the host only writes */
    HEAP_OUTPUT, /* the host reads it */
};

struct chunk {
    struct chunk *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDescriptorPool pool;
    VkDescriptorSet root_set; /* of an input chunk: itself, as a dynamic storage buffer */
    char *bytes;
    uint64_t address;
    size_t size, used;
};

struct block {
    struct block *next;      /* the owner's to use */
    struct block *next_made; /* the heap's list of all */
    const struct chunk *chunk;
    char *bytes;
    uint64_t address;
    unsigned size_class;
};

enum { SIZE_CLASSES = 48, LARGEST_ALIGNMENT = 256 };

struct heap {
    const struct gpu *gpu;
    enum heap_use use;
    pthread_mutex_t lock;
    struct chunk *chunks;
    struct block *made;
    struct block *spare[SIZE_CLASSES];
    uint64_t size;
};

void heap_init(struct heap *heap, const struct gpu *gpu, enum heap_use use);
void heap_finish(struct heap *heap);

/* Not cleared. Aligned to 16, or to LARGEST_ALIGNMENT if at least that large. NULL on failure. */
struct block *heap_alloc(struct heap *heap, size_t size);
/* Takes NULL. */
void heap_free(struct heap *heap, struct block *block);

/* In its chunk's buffer. */
static inline size_t block_offset(const struct block *block)
{
    return (size_t)(block->bytes - block->chunk->bytes);
}

static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

#endif
