#include "common/program.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/error.h"
#include "common/fd.h"

/* What the kernel appends to the path of an executable that an update has replaced. */
#define DELETED " (deleted)"
#define WINDOWS_ENDING ".exe"

struct spvd_program spvd_program_named(struct spvd_bytes text)
{
    const char *start = text.size > 0 ? text.data : "";
    const char *end = start + strnlen(start, text.size);
    for (const char *at = start; at < end; at++)
        if (*at == '/' || *at == '\\')
            start = at + 1;
    struct spvd_program program = { "" };
    memcpy(program.name, start, MIN((size_t)(end - start), sizeof(program.name) - 1));
    spvd_make_printable(program.name);
    return program;
}

static const char *in_proc(pid_t pid, const char *file, char path[PATH_MAX])
{
    if (pid == 0)
        snprintf(path, PATH_MAX, "/proc/self/%s", file);
    else
        snprintf(path, PATH_MAX, "/proc/%d/%s", pid, file);
    return path;
}

static bool ends_with(struct spvd_bytes text, const char *ending)
{
    const size_t length = strlen(ending);
    return text.size > length &&
           strncasecmp((const char *)text.data + text.size - length, ending, length) == 0;
}

static struct spvd_bytes take_string(struct spvd_bytes *list)
{
    const struct spvd_bytes first = { list->data, strnlen(list->data, list->size) };
    const size_t taken = MIN(first.size + 1, list->size);
    *list = (struct spvd_bytes){ (const char *)list->data + taken, list->size - taken };
    return first;
}

/* Wine's loader is the executable of every Windows program. It is given the program's path, and
 * later moves that to the front of its arguments. */
struct spvd_program spvd_program_of(pid_t pid)
{
    char path[PATH_MAX], text[PATH_MAX];
    ssize_t size = readlink(in_proc(pid, "exe", path), text, sizeof(text));
    struct spvd_bytes executable = { text, (size_t)MAX(size, 0) };
    if (ends_with(executable, DELETED))
        executable.size -= strlen(DELETED);
    const struct spvd_program program = spvd_program_named(executable);

    const int fd = spvd_fd_above_streams(open(in_proc(pid, "cmdline", path), O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return program;
    size = read(fd, text, sizeof(text));
    close(fd);
    const bool is_wine = strncmp(program.name, "wine", strlen("wine")) == 0;
    for (struct spvd_bytes rest = { text, (size_t)MAX(size, 0) }; rest.size > 0;) {
        const struct spvd_bytes argument = take_string(&rest);
        if (ends_with(argument, WINDOWS_ENDING))
            return spvd_program_named(argument);
        if (!is_wine)
            break;
    }
    return program;
}

bool spvd_programs_next(struct spvd_bytes *list, struct spvd_program *out)
{
    if (list->size == 0)
        return false;
    *out = spvd_program_named(take_string(list));
    return true;
}

void spvd_programs_add(struct spvd_buffer *list, const char *name)
{
    for (struct spvd_bytes rest = spvd_buffer_bytes(list); rest.size > 0;)
        if (strcmp(take_string(&rest).data, name) == 0)
            return;
    if (*name)
        spvd_buffer_append(list, name, strlen(name) + 1);
}
