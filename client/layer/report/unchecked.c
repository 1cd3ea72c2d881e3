#include "unchecked.h"

#include "client/layer/vk/api.h"
#include "summary.h"
#include "vk/registry.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

void count_unchecked(enum unchecked_unit unit, const char *reason, uint64_t count)
{
    tally_add_unchecked(summary_lock(), unit, reason, count);
    summary_unlock();
}

static bool is_known(uint32_t struct_type)
{
#define CASE(value) case value:
    switch (struct_type) {
        CHAINED_STRUCTS(CASE)
        return true;
    default:
        return false;
    }
}

void count_unknown_parts(const char *object, const void *chain, uint64_t unknown_flags)
{
    char reason[128];
    if (unknown_flags) {
        snprintf(reason, sizeof(reason), "%s has flags that the layer does not know (%#" PRIx64 ")",
                 object, unknown_flags);
        count_unchecked(UNCHECKED_DETAILS, reason, 1);
    }
    for (const VkBaseInStructure *link = chain; link; link = link->pNext) {
        if (is_known(link->sType))
            continue;
        snprintf(reason, sizeof(reason), "%s has a struct that the layer does not know (type %u)",
                 object, (unsigned)link->sType);
        count_unchecked(UNCHECKED_DETAILS, reason, 1);
    }
}
