#include "client/ctl/archive.h"

#include <errno.h>

#include "common/error.h"
#include "ipc/message.h"
#include "ipc/request.h"

#define SIGNATURE "spvd requests "
#define FIRST_LINE SIGNATURE "1\n"

static void write_frame(struct spvd_new_file *file, struct spvd_message message)
{
    struct spvd_frame frame;
    if (!spvd_frame_encode(&message, &frame))
        file->status = -ENOMEM;
    spvd_new_file_write(file, spvd_buffer_bytes(&frame.head));
    spvd_new_file_write(file, frame.tail);
    spvd_buffer_free(&frame.head);
}

void ctl_archive_begin(struct spvd_new_file *file)
{
    spvd_new_file_write(file, (struct spvd_bytes){ FIRST_LINE, strlen(FIRST_LINE) });
}

void ctl_archive_add(struct spvd_new_file *file, struct ctl_archived request)
{
    const struct spvd_hash digest = spvd_request_digest(request.parameters, request.module);
    const struct spvd_hash checksum = spvd_hash_of(request.programs);
    write_frame(file, (struct spvd_message){
                          .type = SPVD_MESSAGE_INSTRUMENT,
                          .key = spvd_hash_bytes(&digest),
                          .identity = { &checksum, request.programs.size ? sizeof(checksum) : 0 },
                          .programs = request.programs,
                          .parameters = request.parameters,
                          .body = request.module });
}

void ctl_archive_end(struct spvd_new_file *file, uint64_t count)
{
    write_frame(file, (struct spvd_message){ .type = SPVD_MESSAGE_STOP, .cursor = count });
}

static bool starts_with(struct spvd_bytes bytes, const char *text)
{
    return bytes.size >= strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

bool ctl_archive_has_signature(struct spvd_bytes start)
{
    return starts_with(start, SIGNATURE);
}

static bool holds_hash(struct spvd_bytes field, struct spvd_hash wanted)
{
    struct spvd_hash stored;
    return spvd_hash_read(field, &stored) && spvd_hash_equal(&stored, &wanted);
}

static bool is_intact(const struct spvd_message *message)
{
    return message->type == SPVD_MESSAGE_INSTRUMENT &&
           holds_hash(message->key, spvd_request_digest(message->parameters, message->body)) &&
           (message->programs.size + message->identity.size == 0 ||
            holds_hash(message->identity, spvd_hash_of(message->programs)));
}

int ctl_archive_parse(struct spvd_bytes bytes, struct spvd_buffer *requests,
                      struct spvd_error *error)
{
    if (!ctl_archive_has_signature(bytes))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "spvctl export did not write this file");
    if (!starts_with(bytes, FIRST_LINE))
        return SPVD_FAIL(error, SPVD_ERROR_UNSUPPORTED,
                         "it is from a newer spvd, or was copied as text");

    for (size_t at = strlen(FIRST_LINE), count = 0;; count++) {
        struct spvd_bytes frame = { (const uint8_t *)bytes.data + at, bytes.size - at };
        if (frame.size < SPVD_FRAME_PREFIX_SIZE || spvd_frame_size(frame.data) > frame.size)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "it is cut short after %zu requests",
                             count);
        frame.size = (size_t)spvd_frame_size(frame.data);
        struct spvd_message message;
        const bool decoded = spvd_frame_decode(frame, &message);
        if (decoded && message.type == SPVD_MESSAGE_STOP && message.cursor == count &&
            at + frame.size == bytes.size)
            return SPVD_OK;
        if (!decoded || !is_intact(&message))
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "it is damaged, in the frame at byte %zu",
                             at);
        const struct ctl_archived request = { message.parameters, message.body, message.programs };
        if (!spvd_buffer_append(requests, &request, sizeof(request)))
            return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
        at += frame.size;
    }
}
