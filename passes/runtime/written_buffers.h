/* Reads and marks a buffer's shadow, byte by byte. Each function works at the cursor, by a call.
 * Offsets count from the view's first byte, and are below 2^31. */
#ifndef SPVD_PASSES_RUNTIME_WRITTEN_BUFFERS_H
#define SPVD_PASSES_RUNTIME_WRITTEN_BUFFERS_H

#include "passes/runtime/written.h"

#define SPVD_MOST_BYTES_AT_ONCE 16u

/* A bit for each of that many bytes that nothing wrote. is_aligned: they start on a word. */
spvd_id spvd_unwritten_bytes(struct spvd_runtime *rt, spvd_id view, spvd_id offset, uint32_t size,
                             bool is_aligned);
/* Marks whole words as written; or as not, each that has its bit in undefined. */
void spvd_mark_words(struct spvd_runtime *rt, spvd_id view, spvd_id offset, uint32_t count,
                     spvd_id undefined);
void spvd_mark_bytes(struct spvd_runtime *rt, spvd_id view, spvd_id offset, spvd_id size);

#endif
