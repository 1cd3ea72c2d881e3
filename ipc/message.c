#include "ipc/message.h"

#include "common/error.h"
#include "ipc/fields.h"

#define MAX_FAILURE 0xffff

#define FIELD(tag, kind, name)                                                                     \
    {                                                                                              \
        tag, SPVD_FIELD_##kind, offsetof(struct spvd_message, name)                                \
    }

/* The body stays last, to be the frame's tail. */
static const struct spvd_field fields[] = {
    FIELD(1, U32, type),          FIELD(2, U64, id),
    FIELD(3, U32, version),       FIELD(4, U32, failure),
    FIELD(5, U32, flags),         FIELD(6, U64, map),
    FIELD(7, U64, cursor),        FIELD(8, BYTES, key),
    FIELD(9, BYTES, identity),    FIELD(10, BYTES, text),
    FIELD(11, BYTES, parameters), FIELD(13, U32, patience_ms),
    FIELD(14, BYTES, programs),   FIELD(15, U64, used_us),
    FIELD(12, BYTES, body),
};

bool spvd_frame_encode(const struct spvd_message *message, struct spvd_frame *out)
{
    uint32_t length = 0;
    *out = (struct spvd_frame){ 0 };
    spvd_buffer_append(&out->head, &length, sizeof(length));
    spvd_fields_pack(fields, ARRAY_LEN(fields), message, &out->head, &out->tail);
    if (out->head.failed)
        return false;
    length = (uint32_t)(out->head.size - sizeof(length) + out->tail.size);
    memcpy(out->head.data, &length, sizeof(length));
    return true;
}

uint64_t spvd_frame_size(const void *prefix)
{
    uint32_t length;
    memcpy(&length, prefix, sizeof(length));
    return (uint64_t)length + sizeof(length);
}

bool spvd_frame_decode(struct spvd_bytes frame, struct spvd_message *out)
{
    if (frame.size < SPVD_FRAME_PREFIX_SIZE || spvd_frame_size(frame.data) != frame.size)
        return false;
    struct spvd_bytes packed = { (const uint8_t *)frame.data + SPVD_FRAME_PREFIX_SIZE,
                                 frame.size - SPVD_FRAME_PREFIX_SIZE };
    *out = (struct spvd_message){ 0 };
    return spvd_fields_unpack(fields, ARRAY_LEN(fields), packed, out) >= 0 && out->type != 0 &&
           out->failure <= MAX_FAILURE;
}

bool spvd_module_is_probe(struct spvd_bytes module)
{
    return module.size == strlen(SPVD_PROBE) && memcmp(module.data, SPVD_PROBE, module.size) == 0;
}

int spvd_reply_status(const struct spvd_message *reply, struct spvd_error *error)
{
    if (reply->failure == 0)
        return SPVD_OK;
    int length = (int)MIN(reply->text.size, sizeof(error->message));
    return SPVD_FAIL(error, -(int)reply->failure, "%.*s", length,
                     length > 0 ? (const char *)reply->text.data : "");
}

struct spvd_message spvd_reply_failure(int status, const char *reason)
{
    return (struct spvd_message){ .type = SPVD_MESSAGE_REPLY,
                                  .failure = (uint32_t)-status,
                                  .text = { reason, strlen(reason) } };
}
