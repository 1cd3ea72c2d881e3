/* Work that is owed: a bit for each row, set where it falls due, and one loop that pays them all.
 * A site then costs a few instructions, and the driver compiles the long code once. */
#ifndef SPVD_PASSES_RUNTIME_LEDGER_H
#define SPVD_PASSES_RUNTIME_LEDGER_H

#include "passes/runtime/runtime.h"

#define SPVD_LEDGER_ROWS 32u

struct spvd_row {
    uint32_t bit;
    uint32_t needed; /* a bit for each value that matters */
    /* A run-time value's word is its place in the ledger's kept values. A shelved one lies in the
     * shelf at its word plus the row's bit. */
    struct spvd_operand values[SPVD_FAULT_VALUES];
};

struct spvd_ledger {
    spvd_id mask;        /* a private word */
    spvd_id kept, shelf; /* private arrays of words, or 0 */
    uint32_t first_item;
    uint32_t row_count;
    const struct spvd_row *rows;
};

/* item is first_item plus the row's bit. */
typedef void spvd_payment(struct spvd_runtime *rt, spvd_id item,
                          const spvd_id values[SPVD_FAULT_VALUES]);

#define SPVD_MAX_LEDGERS 4u

/* Emits the loop over the set bits of masks, one for each of at most SPVD_MAX_LEDGERS ledgers. */
void spvd_ledgers_pay(struct spvd_runtime *rt, const struct spvd_ledger *ledgers,
                      const spvd_id *masks, uint32_t count, spvd_payment *pay);

/* A pointer to a kept value. */
spvd_id spvd_ledger_place(struct spvd_builder *b, spvd_id kept, uint32_t place);

#endif
