#include "tests/support/support.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/clock.h"

#define EXIT_SKIP 77

static void say(const char *prefix, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
static void say(const char *prefix, const char *format, va_list arguments)
{
    fflush(stdout);
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

static const char *task;

void test_set_task(const char *name)
{
    task = name;
}

void test_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("FAIL: ", format, arguments);
    va_end(arguments);
    if (task)
        fprintf(stderr, "in %s\n", task);
    quick_exit(EXIT_FAILURE);
}

void test_skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("SKIP: ", format, arguments);
    va_end(arguments);
    quick_exit(EXIT_SKIP);
}

void *test_alloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        test_fail("out of memory");
    return memory;
}

char *test_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        test_fail("out of memory");
    return text;
}

char *test_build_path(const char *relative)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
        test_fail("cannot find this program: %s", strerror(errno));
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(program, '/');
        if (slash)
            *slash = '\0';
    }
    return test_format("%s/%s", program, relative);
}

void *test_read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    struct stat status;
    if (!file || fstat(fileno(file), &status) < 0)
        test_fail("cannot read %s: %s", path, strerror(errno));
    size_t length = (size_t)status.st_size;
    char *bytes = test_alloc(length + 1, 1);
    if (fread(bytes, 1, length, file) != length)
        test_fail("cannot read all of %s", path);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

uint32_t *test_read_shader(const char *name, size_t *size)
{
    char *folder = test_build_path("shaders");
    char *refusal = test_format("%s/%s.skip", folder, name);
    if (access(refusal, F_OK) == 0)
        test_skip("%s", (char *)test_read_file(refusal, NULL));
    char *path = test_format("%s/%s.spv", folder, name);
    uint32_t *code = test_read_file(path, size);
    free(path);
    free(refusal);
    free(folder);
    return code;
}

void test_write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        test_fail("cannot write %s: %s", path, strerror(errno));
}

char *test_make_folder(void)
{
    char *path = test_format("/tmp/spvd-test-XXXXXX");
    if (!mkdtemp(path))
        test_fail("cannot make %s: %s", path, strerror(errno));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void test_remove_folder(const char *path)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0)
        test_fail("cannot remove %s: %s", path, strerror(errno));
}

int test_run(const char *const *arguments)
{
    pid_t child;
    int status;
    if (posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ) != 0)
        test_fail("cannot run %s", arguments[0]);
    if (waitpid(child, &status, 0) != child || !WIFEXITED(status))
        test_fail("%s did not exit", arguments[0]);
    return WEXITSTATUS(status);
}

double test_seconds(void)
{
    return (double)spvd_clock_ns(CLOCK_MONOTONIC) * 1e-9;
}

double test_cpu_seconds(void)
{
    return (double)spvd_clock_ns(CLOCK_THREAD_CPUTIME_ID) * 1e-9;
}

struct path_list {
    char **items;
    size_t count;
};

static void append_path(struct path_list *list, char *path)
{
    char **items = reallocarray(list->items, list->count + 1, sizeof(*items));
    if (!items)
        test_fail("out of memory");
    items[list->count++] = path;
    list->items = items;
}

static void list_folder(const char *path, struct path_list *folders, struct path_list *modules)
{
    DIR *folder = opendir(path);
    if (!folder)
        test_fail("cannot list %s: %s", path, strerror(errno));
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        char *child = test_format("%s/%s", path, entry->d_name);
        const char *suffix = strrchr(entry->d_name, '.');
        struct stat status;
        if (stat(child, &status) == 0 && S_ISDIR(status.st_mode))
            append_path(folders, child);
        else if (suffix && strcmp(suffix, ".spv") == 0)
            append_path(modules, child);
        else
            free(child);
    }
    closedir(folder);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **test_corpus_paths(size_t *count)
{
    const char *corpus = getenv("SPVD_CORPUS");
    struct path_list folders = { 0 }, modules = { 0 };
    append_path(&folders,
                corpus && *corpus ? test_format("%s", corpus) : test_build_path("shaders"));
    for (size_t i = 0; i < folders.count; i++)
        list_folder(folders.items[i], &folders, &modules);
    if (modules.count == 0)
        test_fail("%s holds no *.spv file", folders.items[0]);
    append_path(&folders, NULL);
    test_free_paths(folders.items);

    qsort(modules.items, modules.count, sizeof(*modules.items), compare_paths);
    *count = modules.count;
    append_path(&modules, NULL);
    return modules.items;
}

void test_free_paths(char **paths)
{
    for (char **path = paths; *path; path++)
        free(*path);
    free(paths);
}
