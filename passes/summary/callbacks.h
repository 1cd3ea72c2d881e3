/* What an instruction of SPV_NV_cooperative_matrix2 gives to the function that it calls for each
 * element. */
#ifndef SPVD_PASSES_SUMMARY_CALLBACKS_H
#define SPVD_PASSES_SUMMARY_CALLBACKS_H

#include "passes/summary/values.h"

/* The operand that it passes on as a parameter, counted from 0; or 0 if it makes that itself. */
spvd_id spvd_callback_argument(const uint32_t *inst, uint32_t number);
/* Gives the parameter its symbols, if it is a place in the matrix or in a block. */
void spvd_callback_define(struct spvd_values *values, const uint32_t *inst, spvd_id callback,
                          uint32_t number, spvd_id parameter);

#endif
