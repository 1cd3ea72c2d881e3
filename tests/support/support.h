/* What tests and benchmarks of every kind need. These end the process when they fail. */
#ifndef SPVD_TESTS_SUPPORT_H
#define SPVD_TESTS_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

#include "common/macros.h"

/* Each Check program defines this, unless it has its own main(). */
struct Suite *test_suite(void);

_Noreturn void test_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* What a failure then says that it happened in, or NULL. */
void test_set_task(const char *name);
/* Prints the reason and exits with 77, which is a failure on the current stack. */
_Noreturn void test_skip(const char *format, ...) PRINTF_LIKE(1, 2);

/* The caller frees what each of these returns. */
void *test_alloc(size_t count, size_t size); /* zeroed */
char *test_format(const char *format, ...) PRINTF_LIKE(1, 2);
/* A path in the build tree, such as "bin/spvd". It follows the tree when that is copied. */
char *test_build_path(const char *relative);
/* A zero byte follows the contents. size may be NULL. */
void *test_read_file(const char *path, size_t *size);
/* The module that spvd_add_shaders() made of a file such as "a.comp". Skips if it made none. */
uint32_t *test_read_shader(const char *name, size_t *size);
/* A new private folder, whose path is short enough to hold a socket. */
char *test_make_folder(void);

void test_write_file(const char *path, const void *bytes, size_t size);
void test_remove_folder(const char *path);
double test_seconds(void);
/* Of this thread: a process's clock turns coarse under a limit on CPU time. */
double test_cpu_seconds(void);
/* Runs a program from PATH and returns its exit status. The arguments end with NULL. */
int test_run(const char *const *arguments);

/* The *.spv files under $SPVD_CORPUS, else the project's own shaders, sorted. Ends with NULL. */
char **test_corpus_paths(size_t *count);
void test_free_paths(char **paths);

#endif
