#include "passes/ir/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/error.h"

struct spvd_map_entry {
    uint64_t key;
    uint32_t value;
};

void spvd_fail(struct spvd_context *context, int status, const char *format, ...)
{
    if (context->error) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(context->error->message, sizeof(context->error->message), format,
                        arguments);
        va_end(arguments);
        spvd_make_printable(context->error->message);
    }
    context->status = status;
    longjmp(context->escape, 1);
}

void *spvd_alloc_raw(struct spvd_context *context, size_t count, size_t size)
{
    void *memory = spvd_arena_alloc(context->arena, count, size);
    if (!memory)
        spvd_fail(context, SPVD_ERROR_LIMIT,
                  "the module needs more than the %zu MiB of memory allowed",
                  context->arena->limit >> 20);
    return memory;
}

void *spvd_alloc(struct spvd_context *context, size_t count, size_t size)
{
    return memset(spvd_alloc_raw(context, count, size), 0, count * size);
}

void *spvd_grow(struct spvd_context *context, void *items, uint32_t count, uint32_t *capacity,
                size_t more, size_t size)
{
    uint64_t wanted = MAX((uint64_t)count + more + 1, (uint64_t)*capacity * 2 + 512 / size);
    if (wanted > INT32_MAX)
        spvd_fail(context, SPVD_ERROR_LIMIT, "the output would be too large");
    void *larger = spvd_alloc_raw(context, (size_t)wanted, size);
    if (count)
        memcpy(larger, items, count * size);
    *capacity = (uint32_t)wanted;
    return larger;
}

static struct spvd_map_entry *probe(const struct spvd_map *map, uint64_t key)
{
    uint32_t at = (uint32_t)((key ^ key >> 29) * 0x9e3779b97f4a7c15u >> 36);
    for (;; at++) {
        struct spvd_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || entry->key == 0)
            return entry;
    }
}

uint32_t *spvd_map_at(struct spvd_context *context, struct spvd_map *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity) {
        struct spvd_map larger = { .count = map->count, .capacity = MAX(map->capacity * 4, 128) };
        larger.entries = SPVD_NEW(context, struct spvd_map_entry, larger.capacity);
        for (uint32_t i = 0; i < map->capacity; i++)
            if (map->entries[i].key)
                *probe(&larger, map->entries[i].key) = map->entries[i];
        *map = larger;
    }
    struct spvd_map_entry *entry = probe(map, key);
    map->count += entry->key == 0;
    entry->key = key;
    return &entry->value;
}

uint32_t spvd_map_get(const struct spvd_map *map, uint64_t key)
{
    return map->capacity ? probe(map, key)->value : 0;
}

uint64_t spvd_text_key(struct spvd_text text)
{
    uint64_t hash = text.length;
    size_t at = 0;
    for (uint64_t word; at + sizeof(word) <= text.length; at += sizeof(word)) {
        memcpy(&word, text.start + at, sizeof(word));
        hash = (hash ^ hash >> 31 ^ word) * 0x9e3779b97f4a7c15u;
    }
    for (; at < text.length; at++)
        hash = hash * 257 + (unsigned char)text.start[at];
    return hash << 1 | 1;
}
