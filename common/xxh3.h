/* xxHash, compiled into each file that includes this, for that file's instruction set. libspvd so
 * brings no second copy of its symbols into a game. */
#ifndef SPVD_COMMON_XXH3_H
#define SPVD_COMMON_XXH3_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/hash.h"

static inline struct spvd_hash xxh3_of(struct spvd_bytes bytes)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data ? bytes.data : "", bytes.size));
    struct spvd_hash hash;
    memcpy(&hash, &canonical, sizeof(hash));
    return hash;
}

/* The same value, about twice as fast. */
struct spvd_hash spvd_hash_with_avx2(struct spvd_bytes bytes);

#endif
