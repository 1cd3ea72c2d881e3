/* The order of a layout's bindings. */
#ifndef SPVD_COMMON_BINDING_H
#define SPVD_COMMON_BINDING_H

#include <spvd/spvd.h>

/* For qsort: by set, and then by binding. */
static inline int spvd_compare_bindings(const void *left, const void *right)
{
    const struct spvd_binding *a = left, *b = right;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

#endif
