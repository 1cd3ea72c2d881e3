/* XXH3-128. It guards against accidents only: every party is the same user. */
#ifndef SPVD_COMMON_HASH_H
#define SPVD_COMMON_HASH_H

#include <string.h>

#include "common/buffer.h"

struct spvd_hash {
    uint8_t bytes[16];
};

struct spvd_hash_text {
    char text[2 * sizeof(struct spvd_hash) + 1];
};

struct spvd_hash spvd_hash_of(struct spvd_bytes bytes);
/* The hash of two hashes, in this order. */
struct spvd_hash spvd_hash_join(struct spvd_hash first, struct spvd_hash second);
struct spvd_hash_text spvd_hash_hex(const void *hash);
/* False unless bytes has a hash's size. */
bool spvd_hash_read(struct spvd_bytes bytes, struct spvd_hash *out);

static inline bool spvd_hash_equal(const struct spvd_hash *a, const struct spvd_hash *b)
{
    return memcmp(a, b, sizeof(*a)) == 0;
}

static inline struct spvd_bytes spvd_hash_bytes(const struct spvd_hash *hash)
{
    return (struct spvd_bytes){ hash, sizeof(*hash) };
}

/* The first 64 bits, which are as well mixed as any. */
static inline uint64_t spvd_hash_prefix(const struct spvd_hash *hash)
{
    uint64_t prefix;
    memcpy(&prefix, hash, sizeof(prefix));
    return prefix;
}

#endif
