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

static struct memo_entry *find(const struct memo *memo, const struct spvd_hash *key)
{
    struct spvd_hash *found = index_find(&memo->index, key);
    return found ? CONTAINER_OF(found, struct memo_entry, key) : NULL;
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
    struct memo_entry *entry = find(memo, key);
    if (entry)
        drop(memo, entry);
}

void memo_forget_results(struct memo *memo)
{
    for (struct memo_entry *entry = TAILQ_FIRST(&memo->entries), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (entry->result.data)
            drop(memo, entry);
    }
}

const struct memo_entry *memo_find(const struct memo *memo, const struct spvd_hash *key)
{
    return find(memo, key);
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

static struct memo_entry *find_or_add(struct memo *memo, const struct spvd_hash *key)
{
    if (!find(memo, key))
        memo_add_result(memo, key, &(struct spvd_buffer){ 0 });
    return find(memo, key);
}

static void add_failure(struct memo *memo, const struct spvd_hash *key, int status,
                        const char *reason, bool is_told_once)
{
    struct memo_entry *entry = find_or_add(memo, key);
    if (!entry || entry->refusal)
        return;
    entry->refusal = strdup(reason);
    entry->status = status;
    entry->is_told_once = is_told_once;
}

void memo_add_refusal(struct memo *memo, const struct spvd_hash *key, int status,
                      const char *refusal)
{
    add_failure(memo, key, status, refusal, false);
}

void memo_add_passing_failure(struct memo *memo, const struct spvd_hash *key, int status,
                              const char *reason)
{
    add_failure(memo, key, status, reason, true);
}

void memo_was_told(struct memo *memo, const struct spvd_hash *key)
{
    struct memo_entry *entry = find(memo, key);
    if (entry && entry->is_told_once) {
        free(entry->refusal);
        entry->refusal = NULL;
    }
}

bool memo_add_death(struct memo *memo, const struct spvd_hash *key)
{
    struct memo_entry *entry = find_or_add(memo, key);
    const bool has_killed_before = entry && entry->killed_worker;
    if (entry)
        entry->killed_worker = true;
    return has_killed_before;
}
