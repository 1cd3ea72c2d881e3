#include "client/ctl/report/memory.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/command.h"

void out_of_memory(void)
{
    exit(spvd_complain("out of memory"));
}

void *must_allocate(size_t size)
{
    void *room = malloc(MAX(size, 1));
    if (!room)
        out_of_memory();
    return room;
}

void must_append(struct spvd_buffer *buffer, const void *data, size_t size)
{
    if (!spvd_buffer_append(buffer, data, size))
        out_of_memory();
}

char *must_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory();
    return text;
}
