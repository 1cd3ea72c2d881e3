/* Work that is put off, such as a report. Each item is a row of a batch. A site only sets its
 * row's bit in the batch's mask, and one loop later handles every row whose bit is set. So a site
 * costs a few instructions, and the driver compiles the long code once. */
#ifndef SPVD_PASSES_RUNTIME_BATCH_H
#define SPVD_PASSES_RUNTIME_BATCH_H

#include "passes/runtime/runtime.h"

#define SPVD_BATCH_ROWS 32u

struct spvd_row {
    uint32_t bit;
    uint32_t needed; /* a bit for each of the values that the handler uses */
    /* The word of a run-time value is its index in the batch's saved array. A spilled one lies in
     * the spill array, at its word plus the row's bit. */
    struct spvd_operand values[SPVD_FAULT_VALUES];
};

struct spvd_batch {
    spvd_id mask;         /* a private word, with a bit for each row that is pending */
    spvd_id saved, spill; /* private arrays of words that hold the rows' values, or 0 */
    uint32_t first_item;  /* the number, such as a site's, that bit 0 stands for */
    uint32_t row_count;
    const struct spvd_row *rows;
};

/* item is first_item plus the row's bit. */
typedef void spvd_row_handler(struct spvd_runtime *rt, spvd_id item,
                              const spvd_id values[SPVD_FAULT_VALUES]);

#define SPVD_MAX_BATCHES 4u

/* Emits the loop over the set bits of masks, one for each of at most SPVD_MAX_BATCHES batches. */
void spvd_batches_flush(struct spvd_runtime *rt, const struct spvd_batch *batches,
                        const spvd_id *masks, uint32_t count, spvd_row_handler *handle);

/* One round of that loop, where a mask has a bit. It clears that bit in its batch's own mask, and
 * returns the item. */
spvd_id spvd_batches_take(struct spvd_runtime *rt, const struct spvd_batch *batches,
                          const spvd_id *masks, uint32_t count, spvd_id values[SPVD_FAULT_VALUES]);
spvd_id spvd_any_bit_set(struct spvd_builder *b, const spvd_id *masks, uint32_t count);

/* The flush with no loop, and so with the handler's code once for each row. */
void spvd_batch_flush_unrolled(struct spvd_runtime *rt, const struct spvd_batch *batch,
                               spvd_id mask, spvd_row_handler *handle);

/* A pointer to one of a batch's saved words. */
spvd_id spvd_saved_pointer(struct spvd_builder *b, spvd_id saved, uint32_t index);

#endif
