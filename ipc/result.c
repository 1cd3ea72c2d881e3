#include "ipc/result.h"

#include <string.h>

/* Followed by the site table, zeros up to a multiple of 8, the code and the warning. */
struct header {
    uint32_t header_size; /* a multiple of 8; a reader skips what it does not know */
    uint32_t flags;
    uint64_t features;
    uint32_t sites_size;
    uint32_t code_size;
    uint32_t warning_size; /* with its final zero; 0 without a warning */
    uint32_t reserved;
};

static uint32_t padding_after(size_t size)
{
    return (uint32_t)(-size & 7);
}

bool spvd_result_encode(const struct spvd_result_parts *parts, struct spvd_buffer *out)
{
    static const uint8_t zeros[8];
    const struct header header = { .header_size = sizeof(header),
                                   .features = parts->features,
                                   .sites_size = (uint32_t)parts->sites.size,
                                   .code_size = (uint32_t)parts->code.size };
    spvd_buffer_reserve(out, sizeof(header) + parts->sites.size + sizeof(zeros) + parts->code.size);
    spvd_buffer_append(out, &header, sizeof(header));
    spvd_buffer_append(out, parts->sites.data, parts->sites.size);
    spvd_buffer_append(out, zeros, padding_after(parts->sites.size));
    spvd_buffer_append(out, parts->code.data, parts->code.size);
    return !out->failed &&
           spvd_result_add_verdict(out, parts->flags, parts->warning ? parts->warning : "");
}

bool spvd_result_add_verdict(struct spvd_buffer *result, uint32_t flags, const char *warning)
{
    size_t warning_size = *warning ? strlen(warning) + 1 : 0;
    if (!spvd_buffer_append(result, warning, warning_size))
        return false;
    struct header *header = (void *)result->data;
    header->flags |= flags;
    header->warning_size = (uint32_t)warning_size;
    return true;
}

bool spvd_result_decode(struct spvd_bytes bytes, struct spvd_result_parts *out)
{
    struct header header;
    if (bytes.size < sizeof(header))
        return false;
    memcpy(&header, bytes.data, sizeof(header));
    uint64_t code_at =
        (uint64_t)header.header_size + header.sites_size + padding_after(header.sites_size);
    uint64_t warning_at = code_at + header.code_size;
    if (header.header_size < sizeof(header) || header.header_size % 8 != 0 ||
        header.code_size == 0 || header.code_size % 4 != 0 ||
        warning_at + header.warning_size != bytes.size)
        return false;
    const char *start = bytes.data;
    if (header.warning_size > 0 && start[bytes.size - 1] != '\0')
        return false;

    *out = (struct spvd_result_parts){
        .flags = header.flags,
        .features = header.features,
        .sites = { start + header.header_size, header.sites_size },
        .code = { start + code_at, header.code_size },
        .warning = header.warning_size > 0 ? start + warning_at : NULL,
    };
    return true;
}

bool spvd_result_encode_refusal(const char *reason, struct spvd_buffer *out)
{
    return spvd_result_encode(&(struct spvd_result_parts){ .warning = reason }, out);
}

const char *spvd_result_refusal(struct spvd_bytes bytes)
{
    struct header header;
    if (bytes.size <= sizeof(header))
        return NULL;
    memcpy(&header, bytes.data, sizeof(header));
    const char *start = bytes.data;
    return header.code_size == 0 && start[bytes.size - 1] == '\0' ? start + sizeof(header) : NULL;
}
