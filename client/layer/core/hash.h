#ifndef SPVD_LAYER_CORE_HASH_H
#define SPVD_LAYER_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH3-64, but never 0, so that it can be a table's key. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

#endif
