#include "client/ctl/report/paths.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/ctl/report/memory.h"

bool path_is_absolute(const char *path)
{
    if (isalpha((unsigned char)path[0]) && path[1] == ':')
        path += 2;
    return *path == '/' || *path == '\\';
}

const char *path_below_here(const char *path)
{
    char here[PATH_MAX];
    const size_t length = getcwd(here, sizeof(here)) ? strlen(here) : 0;
    return length > 1 && strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1
                                                                                 : NULL;
}

static void tidy(char *path)
{
    char *start = path + (*path == '/'), *end = start;
    size_t removable = 0;
    for (const char *part = start; *part;) {
        const size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        const bool goes_up = length == 2 && strncmp(part, "..", 2) == 0;
        if (goes_up && removable > 0) {
            char *slash = memrchr(start, '/', (size_t)(end - start));
            end = slash ? slash : start;
            removable--;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            if (end > start)
                *end++ = '/';
            end = (char *)memmove(end, part, length) + length;
            removable += !goes_up;
        }
        part = next;
    }
    *end = '\0';
}

char *path_from_here(const char *folder, const char *name)
{
    char *path = folder && *folder && !path_is_absolute(name) ? must_format("%s/%s", folder, name)
                                                              : must_format("%s", name);
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    tidy(path);
    const char *below = path_below_here(path);
    return below ? memmove(path, below, strlen(below) + 1) : path;
}
