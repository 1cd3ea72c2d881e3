/* The hot map: a sealed shared-memory file of results, which the daemon appends to and clients only
 * read. Published bytes never change, so readers take no lock. */
#ifndef SPVD_IPC_HOTMAP_H
#define SPVD_IPC_HOTMAP_H

#include <stdatomic.h>

#include "common/hash.h"

#define SPVD_HOTMAP_MAGIC 0x4d485053u /* "SPHM" */
#define SPVD_HOTMAP_VERSION 1
#define SPVD_HOTMAP_MIN_SIZE ((size_t)64 << 10)
#define SPVD_HOTMAP_MAX_SIZE ((size_t)1 << 30)

/* Leases count ticks of the coarse monotonic clock. 32 bits of them last 13 years, and a 32-bit
 * client loads them atomically from memory that it cannot write. */
#define SPVD_HOTMAP_TICK_MS 100u
#define SPVD_HOTMAP_LEASE_TICKS 10u
/* By then a lease is over, whatever the coarse clock's lag. */
#define SPVD_HOTMAP_LEASE_MS ((SPVD_HOTMAP_LEASE_TICKS + 1) * SPVD_HOTMAP_TICK_MS)

/* Followed by the slots, then by the records. No layout here has implicit padding. */
struct spvd_hotmap_header {
    uint32_t magic;
    uint32_t version;
    uint64_t id;
    struct spvd_hash identity;
    uint32_t slot_count; /* a power of two */
    _Atomic uint32_t retired;
    _Atomic uint32_t lease; /* the first tick at which the map may not be used */
    uint32_t reserved[5];
};

struct spvd_hotmap_slot {
    _Atomic uint32_t offset; /* of a record; 0 while the slot is free; written last */
    uint32_t tag;            /* the second 32 bits of the key */
};

/* Starts on a multiple of 64, and is followed by the result. */
struct spvd_hotmap_record {
    struct spvd_hash key;
    uint32_t size;
    uint32_t reserved[11];
};

/* One process's view. What bounds an access is copied here, out of the other side's reach. */
struct spvd_hotmap {
    struct spvd_hotmap_header *header; /* NULL without a map */
    size_t size;
    uint32_t slot_count;
    uint64_t id;
    struct spvd_hash identity;
    /* The writer's: */
    int fd; /* -1 in a reader */
    uint32_t entries;
    size_t used;
    size_t populated;
};

uint32_t spvd_hotmap_tick(void);

/* Both return 0 or a negative errno. The reader's fd stays the caller's. */
int spvd_hotmap_create(size_t size, uint64_t id, struct spvd_hash identity,
                       struct spvd_hotmap *out);
int spvd_hotmap_open(int fd, struct spvd_hotmap *out);
/* The writer's closing retires the map. */
void spvd_hotmap_close(struct spvd_hotmap *map);

void spvd_hotmap_renew(struct spvd_hotmap *map);
/* False if the map is full. */
bool spvd_hotmap_publish(struct spvd_hotmap *map, const struct spvd_hash *key,
                         struct spvd_bytes result);

bool spvd_hotmap_is_live(const struct spvd_hotmap *map, uint32_t tick);
/* No bytes if the key is absent. They lie inside the map, whatever the map holds. */
struct spvd_bytes spvd_hotmap_find(const struct spvd_hotmap *map, const struct spvd_hash *key);

#endif
