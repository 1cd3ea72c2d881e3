#include "client/lib/shim/writer.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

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

/* Returns the bytes of the first character, or 0 if they are not well-formed UTF-8. */
static size_t read_utf8(const unsigned char *bytes, size_t count, uint32_t *character)
{
    static const uint32_t least_of_length[] = { 0, 0, 0x80, 0x800, 0x10000 };
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > count)
        return 0;

    uint32_t value = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fu);
    }
    if (value < least_of_length[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 0;
    *character = value;
    return length;
}

/* Includes the Unicode separators, and the marks that reorder a line on the screen. */
static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

void shim_put_escaped_bytes(struct shim_writer *out, const char *bytes, size_t count)
{
    bool json = out->escape == SHIM_ESCAPE_JSON;
    for (size_t at = 0; at < count;) {
        uint32_t c;
        size_t length = read_utf8((const unsigned char *)bytes + at, count - at, &c);
        if (length == 0 && json)
            shim_put(out, "\\ufffd");
        else if (c == '\n')
            shim_put(out, "\\n");
        else if (c == '\t')
            shim_put(out, json ? "\\t" : " ");
        else if (length == 0 || (!json && length == 1 && is_control(c)))
            shim_put_format(out, "\\x%02x", c);
        else if (is_control(c))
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
