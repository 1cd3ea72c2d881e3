#include <spvd/shim.h>
#include <stdlib.h>

#include "common/macros.h"

size_t spvd_range_table_size(size_t range_count)
{
    return sizeof(struct spvd_range_table) + (range_count + 1) * sizeof(struct spvd_range_entry);
}

static int compare_addresses(const void *a, const void *b)
{
    const struct spvd_range *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

void spvd_range_table_write(struct spvd_range *ranges, size_t range_count, void *memory)
{
    if (range_count > 1)
        qsort(ranges, range_count, sizeof(*ranges), compare_addresses);

    struct spvd_range_table *table = memory;
    struct spvd_range_entry *entries = (struct spvd_range_entry *)(table + 1);
    *table = (struct spvd_range_table){ .count = (uint32_t)range_count + 1 };
    entries[0] = (struct spvd_range_entry){ 0 };

    uint64_t reach = 0;
    for (size_t i = 0; i < range_count; i++) {
        uint64_t end = ranges[i].address + MIN(ranges[i].size, UINT64_MAX - ranges[i].address);
        reach = MAX(reach, end);
        entries[i + 1] = (struct spvd_range_entry){ ranges[i].address, reach };
    }
}
