/* A bump allocator with a byte limit, freed in one call. */
#ifndef SPVD_COMMON_ARENA_H
#define SPVD_COMMON_ARENA_H

#include <stddef.h>

struct spvd_arena_chunk;

/* Start from { .limit = bytes }. */
struct spvd_arena {
    size_t limit;
    size_t first_chunk; /* bytes; 0 is several megabytes, which suits one arena a process */
    size_t used;
    size_t allocations;
    size_t fail_at; /* for tests: the allocation of this number, from 1, fails */
    struct spvd_arena_chunk *chunk;
    char *next, *end;
};

/* Aligned to 8 and not cleared. NULL past the limit, on overflow, or out of memory. */
void *spvd_arena_alloc(struct spvd_arena *arena, size_t count, size_t size);
void *spvd_arena_zalloc(struct spvd_arena *arena, size_t count, size_t size);

/* Frees every allocation, but keeps a chunk so that the next request faults in no pages. */
void spvd_arena_reset(struct spvd_arena *arena);
void spvd_arena_free(struct spvd_arena *arena);

#endif
