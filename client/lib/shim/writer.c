#include "client/lib/shim/writer.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "common/utf8.h"

static size_t room(const struct shim_writer *out)
{
    return out->length < out->size ? out->size - out->length : 0;
}

void shim_put_bytes(struct shim_writer *out, const char *bytes, size_t count)
{
    if (room(out) > 0)
        memcpy(out->buffer + out->length, bytes, MIN(count, room(out)));
    out->length += count;
}

void shim_put(struct shim_writer *out, const char *text)
{
    shim_put_bytes(out, text, strlen(text));
}

void shim_put_repeated(struct shim_writer *out, char c, size_t count)
{
    if (room(out) > 0)
        memset(out->buffer + out->length, c, MIN(count, room(out)));
    out->length += count;
}

void shim_put_format(struct shim_writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length =
        vsnprintf(room(out) ? out->buffer + out->length : NULL, room(out), format, arguments);
    va_end(arguments);
    if (length > 0)
        out->length += (size_t)length;
}

void shim_put_escaped_bytes(struct shim_writer *out, const char *bytes, size_t count)
{
    bool json = out->escape == SHIM_ESCAPE_JSON;
    for (size_t at = 0; at < count;) {
        uint32_t c;
        size_t length = spvd_utf8_read(bytes + at, count - at, &c);
        if (length == 0 && json)
            shim_put(out, "\\ufffd");
        else if (c == '\n')
            shim_put(out, "\\n");
        else if (c == '\t')
            shim_put(out, json ? "\\t" : " ");
        else if (length == 0 || (!json && length == 1 && spvd_is_control(c)))
            shim_put_format(out, "\\x%02x", c);
        else if (spvd_is_control(c))
            shim_put_format(out, "\\u%04x", c);
        else if (json && (c == '"' || c == '\\'))
            shim_put_format(out, "\\%c", (char)c);
        else
            shim_put_bytes(out, bytes + at, length);
        at += MAX(length, 1);
    }
}

void shim_put_escaped(struct shim_writer *out, const char *text)
{
    if (text)
        shim_put_escaped_bytes(out, text, strlen(text));
}

size_t shim_finish(struct shim_writer *out)
{
    if (out->size > 0)
        out->buffer[MIN(out->length, out->size - 1)] = '\0';
    return out->length;
}
