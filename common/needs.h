/* What a check needs of the guard and of the layer. Its row in <spvd/checks.def> says which. */
#ifndef SPVD_COMMON_NEEDS_H
#define SPVD_COMMON_NEEDS_H

#include <stdint.h>

enum { SPVD_GROUP_ALL = 0x1 };

enum spvd_need {
    SPVD_NEEDS_FAULTS = 0x1,      /* it records faults, so a loop that may hang must report them */
    SPVD_NEEDS_EVERY_ROUND = 0x2, /* no loop may run as a fast copy, in which nothing is checked */
    SPVD_NEEDS_DESCRIPTORS = 0x4, /* a probe has its descriptor */
    /* Only one check has each of these, and its switch in the root turns that part off. A fast
     * loop tests the first three before it starts. */
    SPVD_NEEDS_LIVENESS = 0x8, /* a dead descriptor's state fails, and a bad index is replaced */
    SPVD_NEEDS_SIZES = 0x10,   /* a live one's state has its size, and pointers have offsets */
    SPVD_NEEDS_RANGES = 0x20,  /* addresses are looked up */
    SPVD_NEEDS_MARKS = 0x40,   /* a descriptor says whether its use is still to be marked */

    SPVD_NEEDS_LOG = 0x80, /* it writes log records, for which the layer has to make room */
    SPVD_NEEDS_COMMAND_STATE = 0x100, /* it reads the root's struct spvd_command_state */
    SPVD_NEEDS_MEMBERS = 0x200, /* it tests an index into an array of fixed length in a buffer */
    SPVD_NEEDS_SLOTS = 0x400,   /* it looks each descriptor up in a table of its own, by its slot */
};
#define SPVD_NEED_COUNT 11

/* A mask of enum spvd_check. */
static inline uint32_t spvd_checks_needing(enum spvd_need need)
{
    uint32_t checks = 0;
#define SPVD_EACH_CHECK(name, enumerator, bit, groups, needs) checks |= need & (needs) ? (bit) : 0;
#include <spvd/checks.def>
    return checks;
}

#endif
