/* The names by which people know a module. It need not be valid, and has this machine's byte order.
 * The names point into it. */
#ifndef SPVD_COMMON_MODULE_NAMES_H
#define SPVD_COMMON_MODULE_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first source file of its debug info that accepts() takes, or NULL. Without accepts, any. */
const char *spvd_module_source_file(const uint32_t *words, size_t word_count,
                                    bool (*accepts)(const char *user, const char *file),
                                    const char *user);
/* That of its first entry point, or NULL. */
const char *spvd_module_entry_point(const uint32_t *words, size_t word_count);

#endif
