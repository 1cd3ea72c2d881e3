/* What the daemon and a client read from each other: frames, the requests and results in them, and
 * the hot map. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/lib/result.h"
#include "ipc/hotmap.h"
#include "ipc/message.h"
#include "ipc/request.h"
#include "tests/fuzz/fuzz.h"

/* What is canonical stays the same when it is read and written again. */
static void read_parameters(struct spvd_bytes parameters)
{
    struct spvd_buffer storage = { 0 }, once = { 0 }, twice = { 0 };
    struct spvd_request request;
    struct spvd_error error = { "" };
    int status = spvd_parameters_decode(parameters, &storage, &request, &error);
    if (status == SPVD_OK)
        status = spvd_parameters_encode(&request, &once, &error);
    fuzz_require_explained(status, &error);
    if (status == SPVD_OK) {
        REQUIRE(spvd_parameters_decode(spvd_buffer_bytes(&once), &storage, &request, NULL) == 0);
        REQUIRE(spvd_parameters_encode(&request, &twice, NULL) == SPVD_OK);
        REQUIRE(fuzz_same(spvd_buffer_bytes(&once), spvd_buffer_bytes(&twice)));
    }
    spvd_buffer_free(&storage);
    spvd_buffer_free(&once);
    spvd_buffer_free(&twice);
}

static void read_result(struct spvd_bytes bytes)
{
    struct spvd_result *result = NULL;
    struct spvd_error error = { "" };
    int status = spvd_result_create(&(struct spvd_hash){ { 0 } }, bytes, 0, &result, &error);
    fuzz_require_explained(status, &error);
    if (status != SPVD_OK)
        return;
    REQUIRE((uintptr_t)spvd_result_code(result) % sizeof(uint32_t) == 0);
    free(fuzz_copy(spvd_result_code(result), spvd_result_code_size(result)));
    if (spvd_result_warning(result))
        fuzz_require_printable(spvd_result_warning(result));
    spvd_result_free(result);
}

static struct spvd_buffer encode(const struct spvd_message *message)
{
    struct spvd_frame frame;
    REQUIRE(spvd_frame_encode(message, &frame));
    REQUIRE(spvd_buffer_append(&frame.head, frame.tail.data, frame.tail.size));
    return frame.head;
}

static void read_frame(struct spvd_bytes frame)
{
    struct spvd_message message, again;
    if (!spvd_frame_decode(frame, &message))
        return;
    REQUIRE(fuzz_is_inside(message.key, frame) && fuzz_is_inside(message.identity, frame) &&
            fuzz_is_inside(message.text, frame) && fuzz_is_inside(message.parameters, frame) &&
            fuzz_is_inside(message.body, frame));

    struct spvd_buffer written = encode(&message);
    REQUIRE(spvd_frame_decode(spvd_buffer_bytes(&written), &again));
    REQUIRE(again.type == message.type && again.id == message.id &&
            fuzz_same(again.body, message.body) && fuzz_same(again.parameters, message.parameters));
    spvd_buffer_free(&written);

    struct spvd_error error = { "" };
    REQUIRE(spvd_reply_status(&message, &error) <= 0);
    fuzz_require_printable(error.message);
    read_parameters(message.parameters);
    read_result(message.body);
}

/* Each place where a record may start is tried as a key. */
static void read_hot_map(struct spvd_bytes bytes)
{
    int fd = fuzz_open_memory(bytes);
    REQUIRE(ftruncate(fd, SPVD_HOTMAP_MIN_SIZE) == 0 && fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0);
    struct spvd_hotmap map;
    if (spvd_hotmap_open(fd, &map) == 0) {
        const size_t step = sizeof(struct spvd_hotmap_record);
        for (size_t at = 0; at + step <= bytes.size; at += step) {
            struct spvd_hash key;
            memcpy(&key, (const char *)bytes.data + at, sizeof(key));
            struct spvd_bytes found = spvd_hotmap_find(&map, &key);
            REQUIRE(fuzz_is_inside(found, (struct spvd_bytes){ map.header, map.size }));
            if (found.size)
                read_result(found);
        }
        spvd_hotmap_close(&map);
    }
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct spvd_bytes input = { data, size };
    uint32_t prefix;
    if (size < sizeof(prefix)) {
        read_frame(input);
        return 0;
    }
    memcpy(&prefix, data, sizeof(prefix));
    if (prefix == SPVD_HOTMAP_MAGIC) {
        read_hot_map(input);
        return 0;
    }
    read_frame(input);

    /* Most mutations change the length, and would otherwise end at the prefix. */
    const uint32_t length = (uint32_t)(size - sizeof(prefix));
    if (prefix != length) {
        void *mended = memcpy(fuzz_copy(data, size), &length, sizeof(length));
        read_frame((struct spvd_bytes){ mended, size });
        free(mended);
    }
    return 0;
}
