#include "common/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* C0 and C1 controls, and the characters that break a line or reorder its text. */
static bool is_control(uint32_t point)
{
    return point < 0x20 || (point >= 0x7f && point < 0xa0) ||
           (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

/* The length of the printable character that text starts with, or 0. */
static size_t printable_length(const uint8_t *text)
{
    static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
    if (text[0] < 0x80)
        return is_control(text[0]) ? 0 : 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;

    size_t length = 2 + (size_t)(text[0] >= 0xe0) + (size_t)(text[0] >= 0xf0);
    uint32_t point = text[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3fu);
    }
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < least[length] || point > 0x10ffff || surrogate || is_control(point) ? 0 : length;
}

char *spvd_make_printable(char *text)
{
    for (char *at = text; *at;) {
        size_t length = printable_length((const uint8_t *)at);
        if (length > 0) {
            at += length;
        } else {
            *at = *at == '\n' || *at == '\r' || *at == '\t' ? ' ' : '?';
            at++;
        }
    }
    return text;
}

void spvd_error_format(struct spvd_error *error, const char *format, ...)
{
    if (!error)
        return;
    struct spvd_error fresh = { { 0 } };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof(fresh.message), format, arguments);
    va_end(arguments);
    spvd_make_printable(fresh.message);
    *error = fresh;
}
