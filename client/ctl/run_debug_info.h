/* Functions, files and lines for addresses in executables and libraries, from libdw. */
#ifndef SPVD_CLIENT_CTL_RUN_DEBUG_INFO_H
#define SPVD_CLIENT_CTL_RUN_DEBUG_INFO_H

#include "common/buffer.h"

/* A list of the files that have been read, which starts as NULL. */
struct debug_file;

/* Appends the answer that client/run/symbol_socket.h describes. */
void debug_info_describe(struct debug_file **files, const char *path, uint64_t address,
                         struct spvd_buffer *answer);
void debug_info_close(struct debug_file *files);

#endif
