#include "daemon/memo.h"

#include <spvd/spvd.h>
#include <stdlib.h>

#include "common/macros.h"

/* The newest entry stays, whatever its size. */
#define MAX_BYTES ((size_t)16 << 20)

void memo_init(struct memo *memo)
{
    *memo = (struct memo){ 0 };
    TAILQ_INIT(&memo->entries);
}

static size_t size_of(const struct memo_entry *entry)
{
    return sizeof(*entry) + sizeof(struct spvd_error) + entry->result.capacity;
}

static void free_entry(struct memo_entry *entry)
{
    spvd_buffer_free(&entry->result);
    free(entry->refusal);
    free(entry);
}

static void drop(struct memo *memo, struct memo_entry *entry)
{
    index_remove(&memo->index, &entry->key);
    TAILQ_REMOVE(&memo->entries, entry, link);
    memo->bytes -= size_of(entry);
    free_entry(entry);
}

static void shrink_to(struct memo *memo, size_t bytes)
{
    for (struct memo_entry *entry = TAILQ_FIRST(&memo->entries), *next;
         entry && memo->bytes > bytes; entry = next) {
        next = TAILQ_NEXT(entry, link);
        drop(memo, entry);
    }
}

void memo_clear(struct memo *memo)
{
    shrink_to(memo, 0);
}

void memo_forget(struct memo *memo, const struct spvd_hash *key)
{
    struct spvd_hash *found = index_find(&memo->index, key);
    if (found)
        drop(memo, CONTAINER_OF(found, struct memo_entry, key));
}

const struct memo_entry *memo_find(const struct memo *memo, const struct spvd_hash *key)
{
    struct spvd_hash *found = index_find(&memo->index, key);
    return found ? CONTAINER_OF(found, struct memo_entry, key) : NULL;
}

static void add(struct memo *memo, struct memo_entry *entry)
{
    memo_forget(memo, &entry->key);
    shrink_to(memo, size_of(entry) < MAX_BYTES ? MAX_BYTES - size_of(entry) : 0);
    if (!index_add(&memo->index, &entry->key)) {
        free_entry(entry);
        return;
    }
    TAILQ_INSERT_TAIL(&memo->entries, entry, link);
    memo->bytes += size_of(entry);
}

void memo_add_result(struct memo *memo, const struct spvd_hash *key, struct spvd_buffer *result)
{
    struct memo_entry *entry = malloc(sizeof(*entry));
    if (!entry)
        return;
    *entry = (struct memo_entry){ .key = *key, .result = *result };
    *result = (struct spvd_buffer){ 0 };
    add(memo, entry);
}

void memo_add_failure(struct memo *memo, const struct spvd_hash *key, int status,
                      const char *refusal)
{
    struct memo_entry *entry = malloc(sizeof(*entry));
    if (!entry)
        return;
    *entry = (struct memo_entry){ .key = *key,
                                  .refusal = refusal ? strdup(refusal) : NULL,
                                  .status = status };
    add(memo, entry);
}
