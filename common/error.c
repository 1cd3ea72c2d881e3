#include "common/error.h"

#include <stdio.h>
#include <string.h>

#include "common/utf8.h"

char *spvd_make_printable(char *text)
{
    for (char *at = text, *end = text + strlen(text); at < end;) {
        uint32_t character;
        size_t length = spvd_utf8_read(at, (size_t)(end - at), &character);
        if (length > 0 && !spvd_is_control(character)) {
            at += length;
        } else {
            *at = *at == '\n' || *at == '\r' || *at == '\t' ? ' ' : '?';
            at++;
        }
    }
    return text;
}

size_t spvd_format_line(char *line, size_t size, const char *prefix, const char *format,
                        va_list arguments)
{
    size_t length = (size_t)snprintf(line, size, "%.64s: ", prefix);
    vsnprintf(line + length, size - length, format, arguments);
    length = strlen(spvd_make_printable(line));
    line[length] = '\n';
    return length + 1;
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
