/* Reads the struct spvd_command_state that the root points to. Without one it is all zeros. */
#ifndef SPVD_PASSES_RUNTIME_COMMAND_STATE_H
#define SPVD_PASSES_RUNTIME_COMMAND_STATE_H

#include "passes/runtime/memory.h"

/* The word at that byte, which is read when the invocation starts. */
spvd_id spvd_command_word(struct spvd_runtime *rt, size_t byte);
#define SPVD_COMMAND_WORD(rt, field, index)                                                        \
    spvd_command_word(rt, offsetof(struct spvd_command_state, field) + 4 * (size_t)(index))

static inline struct spvd_address spvd_command_address(struct spvd_runtime *rt, size_t byte)
{
    spvd_id low = spvd_command_word(rt, byte);
    return (struct spvd_address){ low, spvd_command_word(rt, byte + 4) };
}
#define SPVD_COMMAND_ADDRESS(rt, field)                                                            \
    spvd_command_address(rt, offsetof(struct spvd_command_state, field))

/* Loads at the cursor the two words from that byte on of its struct spvd_command_limits. */
spvd_id spvd_load_limits(struct spvd_runtime *rt, size_t byte);
#define SPVD_LIMITS(rt, field) spvd_load_limits(rt, offsetof(struct spvd_command_limits, field))

#endif
