#include "common/xxh3.h"

struct spvd_hash spvd_hash_with_avx2(struct spvd_bytes bytes)
{
    return xxh3_of(bytes);
}
