#include "common/hash.h"

#include "common/xxh3.h"

static XXH128_canonical_t fastest_xxh3_of(struct spvd_bytes bytes)
{
#ifdef SPVD_HASH_AVX2
    if (bytes.size > XXH3_MIDSIZE_MAX && __builtin_cpu_supports("avx2"))
        return spvd_xxh3_with_avx2(bytes);
#endif
    return xxh3_of(bytes);
}

struct spvd_hash spvd_hash_of(struct spvd_bytes bytes)
{
    const XXH128_canonical_t canonical = fastest_xxh3_of(bytes);
    struct spvd_hash hash;
    memcpy(&hash, &canonical, sizeof(hash));
    return hash;
}

struct spvd_hash spvd_hash_join(struct spvd_hash first, struct spvd_hash second)
{
    const struct spvd_hash both[] = { first, second };
    return spvd_hash_of((struct spvd_bytes){ both, sizeof(both) });
}

struct spvd_hash_text spvd_hash_hex(const void *hash)
{
    static const char digits[] = "0123456789abcdef";
    const uint8_t *bytes = hash;
    struct spvd_hash_text hex = { { 0 } };
    for (size_t i = 0; i < sizeof(struct spvd_hash); i++) {
        hex.text[2 * i] = digits[bytes[i] >> 4];
        hex.text[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    return hex;
}

bool spvd_hash_read(struct spvd_bytes bytes, struct spvd_hash *out)
{
    if (bytes.size != sizeof(*out))
        return false;
    memcpy(out, bytes.data, sizeof(*out));
    return true;
}
