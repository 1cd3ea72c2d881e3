/* A result as one block of bytes: the same in a frame, in the store and in the hot map. */
#ifndef SPVD_IPC_RESULT_H
#define SPVD_IPC_RESULT_H

#include "common/buffer.h"

struct spvd_result_parts {
    uint32_t flags;    /* enum spvd_result_flag, but none that says how it was delivered */
    uint64_t features; /* enum spvd_feature */
    struct spvd_bytes sites;
    struct spvd_bytes code;
    const char *warning; /* or NULL */
};

/* Both return false if memory ran out. out must be empty. */
bool spvd_result_encode(const struct spvd_result_parts *parts, struct spvd_buffer *out);
/* Adds the validator's verdict to a decodable result that has none. An empty warning is none. */
bool spvd_result_add_verdict(struct spvd_buffer *result, uint32_t flags, const char *warning);

/* The parts point into bytes, and are aligned if bytes is aligned to 8. It does not look inside the
 * site table. */
bool spvd_result_decode(struct spvd_bytes bytes, struct spvd_result_parts *out);

/* In the store only: what stands in the place of a result that proved invalid. It has no code, and
 * so does not decode. out must be empty. */
bool spvd_result_encode_refusal(const char *reason, struct spvd_buffer *out);
/* Its reason, or NULL for any other bytes. */
const char *spvd_result_refusal(struct spvd_bytes bytes);

#endif
