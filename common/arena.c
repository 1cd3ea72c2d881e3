#include "common/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/macros.h"

#ifndef __has_feature
#define __has_feature(name) 0 /* NOLINT(bugprone-reserved-identifier,cert-dcl*): clang's */
#endif

/* AddressSanitizer cannot see an overrun inside a chunk, so there each allocation gets its own, of
 * its exact size. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define CHUNK_SIZE ((size_t)0)
#define ALIGNMENT ((size_t)1)
#else
#define CHUNK_SIZE ((size_t)8 << 20)
#define ALIGNMENT ((size_t)8)
#endif

struct spvd_arena_chunk {
    struct spvd_arena_chunk *previous;
    size_t size;
    char bytes[];
};

static void enter_chunk(struct spvd_arena *arena, struct spvd_arena_chunk *chunk)
{
    arena->chunk = chunk;
    arena->next = chunk ? chunk->bytes : NULL;
    arena->end = chunk ? chunk->bytes + chunk->size : NULL;
}

static size_t first_chunk_size(const struct spvd_arena *arena)
{
    return CHUNK_SIZE && arena->first_chunk ? arena->first_chunk : CHUNK_SIZE;
}

void *spvd_arena_alloc(struct spvd_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (++arena->allocations == arena->fail_at || __builtin_mul_overflow(count, size, &bytes) ||
        bytes > SIZE_MAX / 2)
        return NULL;
    bytes = (bytes + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
    if (bytes > arena->limit - arena->used)
        return NULL;

    if (!arena->chunk || CHUNK_SIZE == 0 || bytes > (size_t)(arena->end - arena->next)) {
        size_t usual =
            MAX(first_chunk_size(arena), arena->used > CHUNK_SIZE ? CHUNK_SIZE : arena->used);
        size_t chunk_size = MAX(bytes, usual);
        struct spvd_arena_chunk *chunk = malloc(sizeof(*chunk) + chunk_size);
        if (!chunk)
            return NULL;
        *chunk = (struct spvd_arena_chunk){ .previous = arena->chunk, .size = chunk_size };
        enter_chunk(arena, chunk);
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->used += bytes;
    return memory;
}

void *spvd_arena_zalloc(struct spvd_arena *arena, size_t count, size_t size)
{
    void *memory = spvd_arena_alloc(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void spvd_arena_reset(struct spvd_arena *arena)
{
    struct spvd_arena_chunk *chunk = arena->chunk;
    while (chunk && (chunk->previous || chunk->size != first_chunk_size(arena))) {
        struct spvd_arena_chunk *previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
    enter_chunk(arena, chunk);
    arena->used = 0;
    arena->allocations = 0;
}

void spvd_arena_free(struct spvd_arena *arena)
{
    spvd_arena_reset(arena);
    free(arena->chunk);
    enter_chunk(arena, NULL);
}
