/* This file alone is compiled for AVX2. */
#include "common/xxh3.h"

XXH128_canonical_t spvd_xxh3_with_avx2(struct spvd_bytes bytes)
{
    return xxh3_of(bytes);
}
