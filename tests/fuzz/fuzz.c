#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/error.h"

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stdout, "%s:%d: this does not hold: %s\n", file, line, condition);
    fflush(stdout);
    abort();
}

void *fuzz_copy(const void *data, size_t size)
{
    void *copy = malloc(MAX(size, 1));
    REQUIRE(copy);
    return size ? memcpy(copy, data, size) : copy;
}

bool fuzz_same(struct spvd_bytes a, struct spvd_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool fuzz_is_inside(struct spvd_bytes part, struct spvd_bytes whole)
{
    const uintptr_t offset = (uintptr_t)part.data - (uintptr_t)whole.data;
    return part.size == 0 || (offset <= whole.size && part.size <= whole.size - offset);
}

void fuzz_require_printable(const char *text)
{
    char *cleaned = spvd_make_printable(fuzz_copy(text, strlen(text) + 1));
    for (size_t i = 0; text[i]; i++)
        REQUIRE(cleaned[i] == text[i] || text[i] == '\n' || text[i] == '\t');
    free(cleaned);
}

void fuzz_require_explained(int status, const struct spvd_error *error)
{
    REQUIRE(status == SPVD_OK || (status < 0 && error->message[0]));
    fuzz_require_printable(error->message);
}

int fuzz_open_memory(struct spvd_bytes bytes)
{
    int fd = memfd_create("fuzz", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    REQUIRE(fd >= 0 && write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size);
    return fd;
}
