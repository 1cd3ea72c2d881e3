#include <spvd/heaps.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/descriptor_classes.h"
#include "common/macros.h"

/* The last entry stays free, so that every search ends. */
#define LONGEST_SEARCH (SPVD_CATALOGUE_TAIL - SPVD_FIRST_ENTRY - 1)

/* The device's memory may be slow to read, so the host has a copy. */
struct entry {
    struct spvd_catalogue_key key;
    uint32_t state;
    uint32_t check; /* a second hash, or 0 once it is pinned */
};

struct spvd_catalogue {
    struct spvd_descriptor_state *states;
    struct spvd_catalogue_key *keys;
    uint32_t order, taken;
    struct entry entries[];
};

int spvd_catalogue_create(uint32_t order, void *memory, struct spvd_catalogue **out)
{
    if (!memory || !out || order < SPVD_LEAST_CATALOGUE_ORDER || order > SPVD_MOST_CATALOGUE_ORDER)
        return SPVD_ERROR_ARGUMENT;
    const size_t count = SPVD_CATALOGUE_ENTRIES(order);
    struct spvd_catalogue *catalogue = *out =
        calloc(1, sizeof(*catalogue) + count * sizeof(struct entry));
    if (!catalogue)
        return SPVD_ERROR_MEMORY;
    catalogue->states = memset(memory, 0, SPVD_CATALOGUE_SIZE(order));
    catalogue->keys = (void *)(catalogue->states + count);
    catalogue->order = order;
    catalogue->states[SPVD_ENTRY_ABSENT].state = SPVD_STATE_UNWRITTEN;
    catalogue->states[SPVD_ENTRY_UNKNOWN].state = SPVD_STATE_UNLIMITED;
    return SPVD_OK;
}

void spvd_catalogue_destroy(struct spvd_catalogue *catalogue)
{
    free(catalogue);
}

/* As spvd_mix() does in a shader. */
static uint32_t hash_words(const char *bytes, size_t size, uint32_t hash, uint32_t factor)
{
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof(word));
        hash = (hash + word) * factor;
        hash ^= hash >> 15;
    }
    return MAX(hash, 1);
}

/* The tag comes last, since running shaders may be searching. */
static void write_entry(struct spvd_catalogue *catalogue, uint32_t at, struct entry entry)
{
    catalogue->entries[at] = entry;
    catalogue->states[at].state = entry.state;
    catalogue->keys[at].classes = entry.key.classes;
    atomic_store_explicit((_Atomic uint32_t *)&catalogue->keys[at].tag, entry.key.tag,
                          memory_order_release);
}

static bool is_taken(const struct spvd_catalogue *catalogue, uint32_t at)
{
    return at < SPVD_CATALOGUE_ENTRIES(catalogue->order) && catalogue->entries[at].key.tag;
}

void spvd_catalogue_retire(struct spvd_catalogue *catalogue, uint32_t entry)
{
    if (is_taken(catalogue, entry) && catalogue->entries[entry].check)
        catalogue->states[entry].state = catalogue->entries[entry].state = SPVD_STATE_DESTROYED;
}

void spvd_catalogue_pin(struct spvd_catalogue *catalogue, uint32_t entry)
{
    if (is_taken(catalogue, entry))
        write_entry(catalogue, entry,
                    (struct entry){ { catalogue->entries[entry].key.tag, UINT32_MAX },
                                    SPVD_STATE_UNLIMITED,
                                    0 });
}

void spvd_catalogue_give_up(struct spvd_catalogue *catalogue)
{
    catalogue->states[SPVD_ENTRY_ABSENT].state = SPVD_STATE_UNLIMITED;
}

/* The entry with that tag, or else one for it, or else 0. Retired entries are kept while there is
 * room, so that a stale descriptor is reported as that. */
static uint32_t find_place(const struct spvd_catalogue *catalogue, uint32_t tag)
{
    const uint32_t first = SPVD_FIRST_ENTRY + (tag >> (32 - catalogue->order)),
                   capacity = 1u << catalogue->order;
    uint32_t at = first, retired = 0;
    for (; at - first < LONGEST_SEARCH && catalogue->entries[at].key.tag; at++) {
        if (catalogue->entries[at].key.tag == tag)
            return at;
        if (!retired && catalogue->entries[at].state == SPVD_STATE_DESTROYED)
            retired = at;
    }
    if (at - first >= LONGEST_SEARCH || (retired && catalogue->taken >= capacity / 4))
        return retired;
    return at;
}

int spvd_catalogue_add(struct spvd_catalogue *catalogue, const void *bytes, size_t size,
                       uint32_t type, uint32_t state, uint32_t *entry)
{
    const uint32_t class = spvd_descriptor_class(type);
    if (!bytes || !entry || size == 0 || size % 4 != 0 || size > SPVD_MOST_DESCRIPTOR_BYTES ||
        state <= SPVD_STATE_DESTROYED ||
        (class == SPVD_DESCRIPTOR_CLASSES && type != SPVD_DESCRIPTOR_MUTABLE))
        return SPVD_ERROR_ARGUMENT;
    struct entry wanted = {
        { hash_words(bytes, size, SPVD_CATALOGUE_SEED, 0x9e3779b1u),
          class == SPVD_DESCRIPTOR_CLASSES ? UINT32_MAX : 1u << class },
        state,
        hash_words(bytes, size, (uint32_t)size, 0x85ebca6bu),
    };
    if (!(*entry = find_place(catalogue, wanted.key.tag))) {
        spvd_catalogue_give_up(catalogue);
        return SPVD_ERROR_LIMIT;
    }
    const struct entry known = catalogue->entries[*entry];
    if (known.state <= SPVD_STATE_DESTROYED) {
        catalogue->taken += !known.key.tag;
        catalogue->states[*entry].marks = 0;
        write_entry(catalogue, *entry, wanted);
        return SPVD_CATALOGUED_NEW;
    }
    if (known.check != wanted.check) {
        spvd_catalogue_pin(catalogue, *entry);
        return SPVD_CATALOGUED_UNSURE;
    }
    wanted.key.classes |= known.key.classes;
    wanted.state = MAX(wanted.state, known.state);
    if (wanted.key.classes != known.key.classes || wanted.state != known.state)
        write_entry(catalogue, *entry, wanted);
    return SPVD_CATALOGUED_AGAIN;
}
