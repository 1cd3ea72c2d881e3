/* Allocation for `spvctl report`. A baseline or a page that silently lacked a fault would mislead,
 * so when memory runs out the command ends. */
#ifndef SPVD_CTL_REPORT_MEMORY_H
#define SPVD_CTL_REPORT_MEMORY_H

#include "common/buffer.h"
#include "common/macros.h"

_Noreturn void out_of_memory(void);
void *must_allocate(size_t size);
void must_append(struct spvd_buffer *buffer, const void *data, size_t size);
/* The caller frees it. */
char *must_format(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
