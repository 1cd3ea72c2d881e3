/* Borrowed bytes, and a growing byte buffer. */
#ifndef SPVD_COMMON_BUFFER_H
#define SPVD_COMMON_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct spvd_bytes {
    const void *data;
    size_t size;
};

/* Starts as zero. After one failed allocation every later one fails, so check once, at the end. */
struct spvd_buffer {
    uint8_t *data; /* aligned as by malloc */
    size_t size;
    size_t capacity;
    bool failed;
};

/* Makes room for that many more bytes and returns it, or NULL. The size stays. */
uint8_t *spvd_buffer_reserve(struct spvd_buffer *buffer, size_t more);
bool spvd_buffer_append(struct spvd_buffer *buffer, const void *data, size_t size);
/* Leaves it empty and usable. */
void spvd_buffer_free(struct spvd_buffer *buffer);

static inline struct spvd_bytes spvd_buffer_bytes(const struct spvd_buffer *buffer)
{
    return (struct spvd_bytes){ buffer->data, buffer->size };
}

#endif
