/* Public structs that begin with their struct_size. */
#ifndef SPVD_COMMON_SIZED_H
#define SPVD_COMMON_SIZED_H

#include <spvd/spvd.h>

/* Copies one from an older or a newer caller to the size bytes at out. least_size is its size in
 * the release that introduced it. */
int spvd_read_sized(const void *in, size_t least_size, void *out, size_t size,
                    struct spvd_error *error);

#endif
