#include "common/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "common/macros.h"

#define SMALLEST_CAPACITY ((size_t)256)

uint8_t *spvd_buffer_reserve(struct spvd_buffer *buffer, size_t more)
{
    if (buffer->failed || more > SIZE_MAX / 2 - buffer->size) {
        buffer->failed = true;
        return NULL;
    }
    size_t needed = buffer->size + more;
    if (!buffer->data || needed > buffer->capacity) {
        size_t grown = MAX(SMALLEST_CAPACITY, buffer->size + buffer->size / 2);
        size_t capacity = MAX(needed, grown);
        uint8_t *data = realloc(buffer->data, capacity);
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

bool spvd_buffer_append(struct spvd_buffer *buffer, const void *data, size_t size)
{
    uint8_t *room = spvd_buffer_reserve(buffer, size);
    if (!room)
        return false;
    if (size > 0)
        memcpy(room, data, size);
    buffer->size += size;
    return true;
}

void spvd_buffer_free(struct spvd_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct spvd_buffer){ 0 };
}
