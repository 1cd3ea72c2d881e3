#include "ipc/hotmap.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/macros.h"
#include "common/memory_file.h"

#define BYTES_PER_SLOT 512
#define MAX_PROBES 128
#define POPULATE_STEP ((size_t)512 << 10)
#define RECORD_ALIGNMENT sizeof(struct spvd_hotmap_record)

_Static_assert(sizeof(struct spvd_hotmap_header) == 64 && sizeof(struct spvd_hotmap_slot) == 8 &&
                   sizeof(struct spvd_hotmap_record) == 64,
               "32-bit and 64-bit processes share the map");

uint32_t spvd_hotmap_tick(void)
{
    return (uint32_t)(spvd_clock_ns(CLOCK_MONOTONIC_COARSE) / (SPVD_HOTMAP_TICK_MS * 1000000ull));
}

static uint64_t records_start(uint32_t slot_count)
{
    return sizeof(struct spvd_hotmap_header) +
           (uint64_t)slot_count * sizeof(struct spvd_hotmap_slot);
}

static struct spvd_hotmap_slot *probe_slot(const struct spvd_hotmap *map,
                                           const struct spvd_hash *key, uint32_t probe)
{
    struct spvd_hotmap_slot *slots = (void *)(map->header + 1);
    return &slots[((uint32_t)spvd_hash_prefix(key) + probe) & (map->slot_count - 1)];
}

static uint32_t tag_of(const struct spvd_hash *key)
{
    return (uint32_t)(spvd_hash_prefix(key) >> 32);
}

int spvd_hotmap_create(size_t size, uint64_t id, struct spvd_hash identity, struct spvd_hotmap *out)
{
    if (size < SPVD_HOTMAP_MIN_SIZE || size > SPVD_HOTMAP_MAX_SIZE)
        return -EINVAL;
    int fd = memfd_create("spvd-hot-map", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return -errno;
    void *memory = ftruncate(fd, (off_t)size) < 0
                       ? MAP_FAILED
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    /* From here on this mapping is the only way to write. Workers must not inherit it. */
    if (memory == MAP_FAILED || madvise(memory, size, MADV_DONTFORK) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) <
            0) {
        int r = -errno;
        if (memory != MAP_FAILED)
            munmap(memory, size);
        close(fd);
        return r;
    }

    uint32_t slot_count = 1;
    while ((size_t)slot_count * BYTES_PER_SLOT < size)
        slot_count *= 2;
    *out = (struct spvd_hotmap){ .header = memory,
                                 .size = size,
                                 .slot_count = slot_count,
                                 .id = id,
                                 .identity = identity,
                                 .fd = fd,
                                 .used = (size_t)records_start(slot_count) };
    *out->header = (struct spvd_hotmap_header){ .magic = SPVD_HOTMAP_MAGIC,
                                                .version = SPVD_HOTMAP_VERSION,
                                                .id = id,
                                                .identity = identity,
                                                .slot_count = slot_count };
    spvd_hotmap_renew(out);
    return 0;
}

int spvd_hotmap_open(int fd, struct spvd_hotmap *out)
{
    const size_t size = spvd_memory_file_size(fd);
    if (size < SPVD_HOTMAP_MIN_SIZE || size > SPVD_HOTMAP_MAX_SIZE)
        return -EINVAL;
    struct spvd_hotmap_header *header = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (header == MAP_FAILED)
        return -errno;

    struct spvd_hotmap map = { .header = header,
                               .size = size,
                               .slot_count = header->slot_count,
                               .id = header->id,
                               .identity = header->identity,
                               .fd = -1 };
    if (header->magic != SPVD_HOTMAP_MAGIC || header->version != SPVD_HOTMAP_VERSION ||
        map.slot_count == 0 || records_start(map.slot_count) > map.size) {
        spvd_hotmap_close(&map);
        return -EINVAL;
    }
    *out = map;
    return 0;
}

void spvd_hotmap_close(struct spvd_hotmap *map)
{
    if (!map->header)
        return;
    if (map->fd >= 0) {
        atomic_store(&map->header->retired, 1);
        close(map->fd);
    }
    munmap(map->header, map->size);
    map->header = NULL;
}

void spvd_hotmap_renew(struct spvd_hotmap *map)
{
    /* A store of the same value would still take the line from every reader's cache. */
    uint32_t lease = spvd_hotmap_tick() + SPVD_HOTMAP_LEASE_TICKS;
    if (atomic_load_explicit(&map->header->lease, memory_order_relaxed) != lease)
        atomic_store(&map->header->lease, lease);
}

/* One call for many pages costs far less than a fault for each. Before Linux 5.14 it fails. */
static void populate(struct spvd_hotmap *map, size_t end)
{
    if (end <= map->populated)
        return;
    end = MIN((end + POPULATE_STEP - 1) / POPULATE_STEP * POPULATE_STEP, map->size);
    madvise((char *)map->header + map->populated, end - map->populated, MADV_POPULATE_WRITE);
    map->populated = end;
}

bool spvd_hotmap_publish(struct spvd_hotmap *map, const struct spvd_hash *key,
                         struct spvd_bytes result)
{
    size_t size = (sizeof(struct spvd_hotmap_record) + result.size + RECORD_ALIGNMENT - 1) &
                  ~(RECORD_ALIGNMENT - 1);
    if (size > map->size - map->used || map->entries >= map->slot_count / 2)
        return false;
    populate(map, map->used + size);
    for (uint32_t probe = 0; probe < MAX_PROBES; probe++) {
        struct spvd_hotmap_slot *slot = probe_slot(map, key, probe);
        if (atomic_load_explicit(&slot->offset, memory_order_relaxed) != 0)
            continue;
        struct spvd_hotmap_record *record = (void *)((char *)map->header + map->used);
        *record = (struct spvd_hotmap_record){ .key = *key, .size = (uint32_t)result.size };
        memcpy(record + 1, result.data, result.size);
        slot->tag = tag_of(key);
        atomic_store_explicit(&slot->offset, (uint32_t)map->used, memory_order_release);
        map->used += size;
        map->entries++;
        return true;
    }
    return false;
}

bool spvd_hotmap_is_live(const struct spvd_hotmap *map, uint32_t tick)
{
    /* A lease can be a tick longer if it was renewed since tick was read. Beyond that it is on
     * another clock, and promises nothing. */
    uint32_t left = atomic_load(&map->header->lease) - tick;
    return left > 0 && left <= SPVD_HOTMAP_LEASE_TICKS + 1 && !atomic_load(&map->header->retired);
}

struct spvd_bytes spvd_hotmap_find(const struct spvd_hotmap *map, const struct spvd_hash *key)
{
    const size_t last_record = map->size - sizeof(struct spvd_hotmap_record);
    for (uint32_t probe = 0; probe < MAX_PROBES; probe++) {
        struct spvd_hotmap_slot *slot = probe_slot(map, key, probe);
        uint32_t offset = atomic_load_explicit(&slot->offset, memory_order_acquire);
        if (offset == 0 || offset > last_record || offset % RECORD_ALIGNMENT != 0)
            break;
        const struct spvd_hotmap_record *record = (const void *)((char *)map->header + offset);
        if (slot->tag != tag_of(key) || !spvd_hash_equal(&record->key, key))
            continue;
        uint32_t size = *(const volatile uint32_t *)&record->size;
        if (size > last_record - offset)
            break;
        return (struct spvd_bytes){ record + 1, size };
    }
    return (struct spvd_bytes){ 0 };
}
