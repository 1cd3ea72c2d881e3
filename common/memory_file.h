/* Files in memory that one process makes and passes to another. Their size is sealed, as a file
 * that shrinks turns the next read of its mapping into SIGBUS. */
#ifndef SPVD_COMMON_MEMORY_FILE_H
#define SPVD_COMMON_MEMORY_FILE_H

#include <stddef.h>

/* Returns a descriptor of that many zeros, above the standard streams, or -1. */
int spvd_memory_file_create(const char *name, size_t size);
/* Of a file from another process. 0 unless it is such a file. */
size_t spvd_memory_file_size(int fd);

#endif
