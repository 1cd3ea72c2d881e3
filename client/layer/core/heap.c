#include "heap.h"

#include "common/macros.h"

#include <spvd/shader.h>
#include <stdlib.h>

enum { FIRST_CHUNK_SIZE = 2 << 20, LARGEST_SHARED_CHUNK = 32 << 20 };

/* 32, 48, 64, 96 and so on. */
static size_t class_size(unsigned size_class)
{
    return (size_t)(size_class % 2 ? 48 : 32) << size_class / 2;
}

static bool allocate_memory(struct heap *heap, struct chunk *chunk, VkMemoryPropertyFlags extra)
{
    const struct gpu *gpu = heap->gpu;
    VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | extra;
    VkMemoryRequirements needs;
    gpu->next.GetBufferMemoryRequirements(gpu->handle, chunk->buffer, &needs);
    for (uint32_t i = 0; i < gpu->memory.memoryTypeCount; i++) {
        VkMemoryType type = gpu->memory.memoryTypes[i];
        if (!(needs.memoryTypeBits & 1U << i) || (type.propertyFlags & wanted) != wanted ||
            (type.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD))
            continue;
        /* Mappable device memory can be as small as 256 MiB, and the program needs it too. */
        if (extra && heap->size + needs.size > gpu->memory.memoryHeaps[type.heapIndex].size / 4)
            continue;
        if ((chunk->memory = gpu_allocate(gpu, needs.size, i)))
            return true;
    }
    return false;
}

static bool create_root_set(const struct gpu *gpu, struct chunk *chunk)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){ type, 1 },
    };
    if (gpu->next.CreateDescriptorPool(gpu->handle, &pool, NULL, &chunk->pool) != VK_SUCCESS)
        return false;
    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = chunk->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &gpu->root_set_layout,
    };
    if (gpu->next.AllocateDescriptorSets(gpu->handle, &set, &chunk->root_set) != VK_SUCCESS)
        return false;
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = chunk->root_set,
        .descriptorCount = 1,
        .descriptorType = type,
        .pBufferInfo = &(VkDescriptorBufferInfo){ chunk->buffer, 0, SPVD_ROOT_SIZE(0) },
    };
    gpu->next.UpdateDescriptorSets(gpu->handle, 1, &write, 0, NULL);
    return true;
}

static bool fill_chunk(struct heap *heap, struct chunk *chunk)
{
    const struct gpu *gpu = heap->gpu;
    const struct device_commands *vk = &gpu->next;
    VkMemoryPropertyFlags best = heap->use == HEAP_INPUT ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                                                         : VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    void *mapped;
    if (!(chunk->buffer = gpu_create_buffer(gpu, chunk->size)) ||
        !(allocate_memory(heap, chunk, best) || allocate_memory(heap, chunk, 0)) ||
        vk->BindBufferMemory(gpu->handle, chunk->buffer, chunk->memory, 0) != VK_SUCCESS ||
        vk->MapMemory(gpu->handle, chunk->memory, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS)
        return false;
    chunk->bytes = mapped;
    chunk->address = gpu_buffer_address(gpu, chunk->buffer);
    return heap->use != HEAP_INPUT || create_root_set(gpu, chunk);
}

static void free_chunk(const struct gpu *gpu, struct chunk *chunk)
{
    gpu->next.DestroyDescriptorPool(gpu->handle, chunk->pool, NULL);
    gpu->next.DestroyBuffer(gpu->handle, chunk->buffer, NULL);
    gpu->next.FreeMemory(gpu->handle, chunk->memory, NULL);
    free(chunk);
}

/* Aligns the address, since a CPU driver's buffers can start on any multiple of 64. */
static size_t next_offset(const struct chunk *chunk, size_t size)
{
    size_t alignment = size >= LARGEST_ALIGNMENT ? LARGEST_ALIGNMENT : SPVD_BLOCK_ALIGNMENT;
    size_t skew = (size_t)(chunk->address % alignment);
    return align_up(chunk->used + skew, alignment) - skew;
}

static struct chunk *chunk_with_room(struct heap *heap, size_t size)
{
    for (struct chunk *chunk = heap->chunks; chunk; chunk = chunk->next)
        if (next_offset(chunk, size) + size <= chunk->size)
            return chunk;
    struct chunk *chunk = calloc(1, sizeof(*chunk));
    if (!chunk)
        return NULL;
    size_t usual = (size_t)MIN(MAX(heap->size, FIRST_CHUNK_SIZE), LARGEST_SHARED_CHUNK);
    chunk->size = MAX(usual, size + LARGEST_ALIGNMENT);
    if (!fill_chunk(heap, chunk)) {
        free_chunk(heap->gpu, chunk);
        return NULL;
    }
    heap->size += chunk->size;
    chunk->next = heap->chunks;
    heap->chunks = chunk;
    return chunk;
}

static struct block *carve(struct heap *heap, unsigned size_class)
{
    size_t size = class_size(size_class);
    struct chunk *chunk = chunk_with_room(heap, size);
    struct block *block = chunk ? malloc(sizeof(*block)) : NULL;
    if (!block)
        return NULL;
    size_t offset = next_offset(chunk, size);
    chunk->used = offset + size;
    *block = (struct block){
        .next_made = heap->made,
        .chunk = chunk,
        .bytes = chunk->bytes + offset,
        .address = chunk->address + offset,
        .size_class = size_class,
    };
    heap->made = block;
    return block;
}

struct block *heap_alloc(struct heap *heap, size_t size)
{
    unsigned size_class = 0;
    while (class_size(size_class) < size)
        if (++size_class == SIZE_CLASSES)
            return NULL;
    pthread_mutex_lock(&heap->lock);
    struct block *block = heap->spare[size_class];
    if (block) {
        heap->spare[size_class] = block->next;
        block->next = NULL;
    } else {
        block = carve(heap, size_class);
    }
    pthread_mutex_unlock(&heap->lock);
    return block;
}

void heap_free(struct heap *heap, struct block *block)
{
    if (!block)
        return;
    pthread_mutex_lock(&heap->lock);
    block->next = heap->spare[block->size_class];
    heap->spare[block->size_class] = block;
    pthread_mutex_unlock(&heap->lock);
}

void heap_init(struct heap *heap, const struct gpu *gpu, enum heap_use use)
{
    *heap = (struct heap){ .gpu = gpu, .use = use, .lock = PTHREAD_MUTEX_INITIALIZER };
}

void heap_finish(struct heap *heap)
{
    for (struct block *block = heap->made, *next; block; block = next) {
        next = block->next_made;
        free(block);
    }
    for (struct chunk *chunk = heap->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free_chunk(heap->gpu, chunk);
    }
}
