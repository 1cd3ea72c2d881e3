/* xxHash, compiled into each file that includes this, for that file's instruction set. libspvd so
 * brings no second copy of its symbols into a game. */
#ifndef SPVD_COMMON_XXH3_H
#define SPVD_COMMON_XXH3_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/buffer.h"

static inline XXH128_canonical_t xxh3_of(struct spvd_bytes bytes)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data ? bytes.data : "", bytes.size));
    return hash;
}

/* The same value, about twice as fast. */
XXH128_canonical_t spvd_xxh3_with_avx2(struct spvd_bytes bytes);

#endif
