/* Whether bytes at a device address lie in the live buffer that their pointer belongs to. */
#ifndef SPVD_PASSES_RUNTIME_RANGES_H
#define SPVD_PASSES_RUNTIME_RANGES_H

#include "passes/runtime/memory.h"

/* base is the value of the pointer that the address was indexed from. If that lies in a buffer, one
 * buffer must hold the bytes, and hold base or end there. True also where the check is off. It
 * tries the range that was last found for pointers like this one, and searches if that fails. */
spvd_id spvd_in_live_range(struct spvd_runtime *rt, uint32_t check, spvd_id pointer,
                           struct spvd_address base, struct spvd_address address,
                           struct spvd_operand size);
/* The same for at least one byte, where the check is on. */
spvd_id spvd_search_ranges(struct spvd_runtime *rt, spvd_id pointer, struct spvd_address base,
                           struct spvd_address address, spvd_id size, bool tries_window);
/* The same in far less code, where it is known whether base lies in a buffer. It keeps nothing. */
spvd_id spvd_search_after_lookup(struct spvd_runtime *rt, spvd_id has_buffer,
                                 struct spvd_address base, struct spvd_address address,
                                 spvd_id size);

/* Bytes that lie in one live buffer. */
struct spvd_window {
    struct spvd_address start;
    spvd_id span;
};
/* Those that were last found for pointers like this one. At first there are none. */
struct spvd_window spvd_window_of(struct spvd_runtime *rt, spvd_id pointer);
/* Makes them those around base, the pointer's value, and returns how many lie from there on. It may
 * return 0 where the check is off. */
spvd_id spvd_room_after(struct spvd_runtime *rt, uint32_t check, spvd_id pointer,
                        struct spvd_address base, bool runs_once);

/* Directly after a test, SPVD_VALUE_RANGE for its fault: it stands for the pointer's buffer, or
 * else for the last that starts before the bytes. */
spvd_id spvd_found_range(struct spvd_runtime *rt, spvd_id is_inside);
/* The verdict on bytes in no buffer, which were reached from that pointer. */
spvd_id spvd_range_verdict(struct spvd_builder *b, struct spvd_address pointer);

#endif
