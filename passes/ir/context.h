/* One run's memory and its way out. Everything lives in the arena, so a failure can jump straight
 * back to the caller and no pass needs an error branch. */
#ifndef SPVD_PASSES_IR_CONTEXT_H
#define SPVD_PASSES_IR_CONTEXT_H

#include <setjmp.h>
#include <spvd/spvd.h>
#include <stdbool.h>

#include "common/arena.h"
#include "common/macros.h"

struct spvd_context {
    struct spvd_arena *arena;
    struct spvd_error *error; /* may be NULL */
    int status;
    jmp_buf escape;
};

_Noreturn void spvd_fail(struct spvd_context *context, int status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Neither returns NULL. Only the second clears the memory. */
void *spvd_alloc_raw(struct spvd_context *context, size_t count, size_t size);
void *spvd_alloc(struct spvd_context *context, size_t count, size_t size);
#define SPVD_NEW(context, type, count) ((type *)spvd_alloc(context, count, sizeof(type)))

/* A growing array. Growth moves it, so hold indices across an append, not pointers. */
#define SPVD_LIST(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }
void *spvd_grow(struct spvd_context *context, void *items, uint32_t count, uint32_t *capacity,
                size_t more, size_t size);
#define SPVD_ITEM_SIZE(list) sizeof(*(list).items) /* NOLINT(bugprone-sizeof-expression) */
#define SPVD_RESERVE(context, list, more)                                                          \
    ((size_t)((list).capacity - (list).count) <= (size_t)(more)                                    \
         ? (void)((list).items = spvd_grow(context, (list).items, (list).count, &(list).capacity,  \
                                           more, SPVD_ITEM_SIZE(list)))                            \
         : (void)0)
/* A pointer to a new last item, which is not cleared. */
#define SPVD_APPEND(context, list) (SPVD_RESERVE(context, list, 1), &(list).items[(list).count++])

/* From a key other than zero to a word, which starts as zero. */
struct spvd_map {
    struct spvd_map_entry *entries;
    uint32_t count, capacity;
};
/* The pointer holds until the map's next use. */
uint32_t *spvd_map_at(struct spvd_context *context, struct spvd_map *map, uint64_t key);
uint32_t spvd_map_get(const struct spvd_map *map, uint64_t key);

struct spvd_text {
    const char *start;
    size_t length;
};
/* A hash that can be a key. */
uint64_t spvd_text_key(struct spvd_text text);

#endif
