#include "rule_hits.h"

#include "common/fd.h"
#include "common/macros.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The dot sets it apart from the tallies. */
#define FILE_PREFIX ".rules-"

enum { MOST_SLOTS = 1 << 24 };

static uint32_t slots_of(const struct rule *rule)
{
    return MAX(rule->places, 1);
}

static void *map_file(const char *folder, const struct spvd_hash *identity, size_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/" FILE_PREFIX "%s", folder, spvd_hash_hex(identity).text);
    const int fd = spvd_fd_above_streams(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (fd < 0)
        return MAP_FAILED;
    void *shared = posix_fallocate(fd, 0, (off_t)size) == 0
                       ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                       : MAP_FAILED;
    close(fd);
    return shared;
}

bool rule_hits_open(struct rule_hits *hits, const struct rule_set *rules, const char *folder,
                    const struct spvd_hash *identity)
{
    size_t count = 0;
    for (size_t i = 0; i < rule_set_count(rules); i++) {
        rule_set_at(rules, i)->first_slot = count;
        count += slots_of(rule_set_at(rules, i));
        if (count > MOST_SLOTS)
            return false;
    }
    if (count == 0)
        return true;
    const size_t size = count * sizeof(*hits->slots);
    void *slots = folder ? map_file(folder, identity, size) : MAP_FAILED;
    if (slots == MAP_FAILED)
        slots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return false;
    *hits = (struct rule_hits){ slots, count };
    return true;
}

void rule_hits_close(struct rule_hits *hits)
{
    if (hits->slots)
        munmap((void *)hits->slots, hits->slot_count * sizeof(*hits->slots));
    *hits = (struct rule_hits){ 0 };
}

void rule_hits_remove(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, FILE_PREFIX, strlen(FILE_PREFIX)) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

bool rule_hits_add(const struct rule_hits *hits, const struct rule *rule, uint32_t place)
{
    const uint32_t count = slots_of(rule);
    for (uint32_t i = 0; i < count; i++) {
        _Atomic uint32_t *slot = &hits->slots[rule->first_slot + (place % count + i) % count];
        uint32_t held = *slot;
        if ((held == 0 && atomic_compare_exchange_strong(slot, &held, place)) || held == place)
            return true;
    }
    return rule->places == 0;
}

bool rule_hits_any(const struct rule_hits *hits, const struct rule *rule)
{
    for (uint32_t i = 0; i < slots_of(rule); i++)
        if (hits->slots[rule->first_slot + i] != 0)
            return true;
    return false;
}
