#include "hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    uint64_t hash = XXH3_64bits_withSeed(bytes, size, seed);
    return hash ? hash : 1;
}
