#include "client/lib/result.h"

#include <spvd/sites.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "common/error.h"
#include "ipc/result.h"

struct spvd_result {
    struct spvd_result_parts parts;
    struct spvd_hash key;
    atomic_uint owners;
    _Alignas(8) uint8_t bytes[];
};

int spvd_result_create(const struct spvd_hash *key, struct spvd_bytes bytes, uint32_t flags,
                       struct spvd_result **out, struct spvd_error *error)
{
    struct spvd_result *result = malloc(sizeof(*result) + bytes.size);
    if (!result)
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    if (bytes.size > 0)
        memcpy(result->bytes, bytes.data, bytes.size);

    struct spvd_result_parts *parts = &result->parts;
    if (!spvd_result_decode((struct spvd_bytes){ result->bytes, bytes.size }, parts) ||
        spvd_site_table_check(parts->sites.data, parts->sites.size) < 0) {
        free(result);
        return SPVD_FAIL(error, SPVD_ERROR_CONNECTION, "the daemon's result is malformed");
    }
    if (parts->warning)
        spvd_make_printable((char *)parts->warning);
    parts->flags |= flags;
    result->key = *key;
    atomic_init(&result->owners, 1);
    *out = result;
    return SPVD_OK;
}

const uint32_t *spvd_result_code(const struct spvd_result *result)
{
    return result->parts.code.data;
}

size_t spvd_result_code_size(const struct spvd_result *result)
{
    return result->parts.code.size;
}

const struct spvd_site_table *spvd_result_sites(const struct spvd_result *result)
{
    return result->parts.sites.data;
}

uint32_t spvd_result_flags(const struct spvd_result *result)
{
    return result->parts.flags;
}

uint64_t spvd_result_features(const struct spvd_result *result)
{
    return result->parts.features;
}

const uint8_t *spvd_result_key(const struct spvd_result *result)
{
    return result->key.bytes;
}

const char *spvd_result_warning(const struct spvd_result *result)
{
    return result->parts.warning;
}

struct spvd_result *spvd_result_share(struct spvd_result *result)
{
    result->owners++;
    return result;
}

void spvd_result_free(struct spvd_result *result)
{
    if (result && --result->owners == 0)
        free(result);
}
